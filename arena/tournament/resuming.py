"""Which changes a stored tournament can take."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import asdict, replace

from arena.entrants.sources import Source, as_begun, earlier_version
from arena.entrants.workspace import Entrant
from arena.errors import InputError
from arena.game.finding import game_difference
from arena.store.records import BotRecord, Settings
from arena.store.writer import Entry
from arena.tournament.schedulers.catalogue import FORMATS
from arena.units import show_duration, show_size

_TOO_LATE = "it was refused when this tournament began, and the pairings cannot take it in now"

log = logging.getLogger(__name__)


def with_stored_house_bots(sources: Sequence[Source], bots: Sequence[BotRecord]) -> tuple[Source, ...]:
    """A house bot that has had a new version since goes on as the version that these stored bots played."""
    stored = {(bot.source, bot.version) for bot in bots if bot.active}
    kept = tuple(as_begun(source, stored) for source in sources)
    for source, begun in zip(sources, kept, strict=True):
        if begun != source:
            log.warning("%s plays as %s here, as it did at the start", source.default_name, earlier_version(begun))
    return kept


def as_stored(
    entrants: Sequence[Entrant], sources: Sequence[Source], bots: Sequence[BotRecord], *, is_adaptive: bool
) -> list[Entrant]:
    """Keep the stored name and version of each entry that has not changed, though this release reads it otherwise.

    An entry that was refused and is now accepted joins in as a new bot, unless the format allows no new ones.
    """
    by_version = defaultdict(list)
    for bot in bots:
        if bot.active:
            by_version[bot.version].append(bot)
    names = {entrant.name for entrant in entrants}
    kept = []
    for entrant, source in zip(entrants, sources, strict=True):
        refused = [bot for version in entrant.refused_versions for bot in by_version[version]]
        # Failing its name, an entry is known by its file: a release may have read the name from it otherwise.
        stored = next((bot for bot in refused if bot.name == entrant.name), None) or next(
            (bot for bot in refused if bot.name not in names and _is_same_file(bot, source)), None
        )
        if stored and (entrant.defect or is_adaptive):
            names.add(stored.name)
            defect = entrant.defect or _TOO_LATE
            entrant = replace(entrant, name=stored.name, version=stored.version, defect=defect)
        elif not source.name and entrant.name not in (known := {bot.name for bot in by_version[entrant.version]}):
            name = min(known & {source.default_name, source.path.name} - names, default=entrant.name)
            names.add(name)
            entrant = replace(entrant, name=name)
        kept.append(entrant)
    return kept


def _is_same_file(bot: BotRecord, source: Source) -> bool:
    """The whole contest may have been moved, so only the path's last part has to agree."""
    return Path(bot.source).name == Path(source.origin).name


def check_conditions(stored: Settings, wanted: Settings, folder: Path) -> None:
    """Refuse, by name, any change that would mix matches played under different conditions."""
    if differences := list(_differences(stored, wanted)):
        raise InputError(
            f"{folder} holds a tournament with other settings: {'; '.join(differences)}. "
            "Use the same settings to resume it, or another --out to start a new one"
        )


def check_resumable(
    stored: Settings, bots: Sequence[BotRecord], wanted: Settings, entries: Sequence[Entry], folder: Path
) -> None:
    """Refuse other conditions, and any change of the field that the format cannot take."""
    check_conditions(stored, wanted, folder)
    if not FORMATS[stored.format].is_adaptive:
        return
    changes = list(field_changes(bots, entries))
    if not changes and stored.seeding != wanted.seeding:
        changes.append("the bots are listed in another order")
    if stored.matches != wanted.matches:
        changes.append(f"matches was {stored.matches}, not {wanted.matches}")
    if (wanted.rounds or 0) < (stored.rounds or 0):
        changes.append(f"rounds was {stored.rounds}, not {wanted.rounds}")
    if changes:
        raise InputError(
            f"a {stored.format} tournament cannot change once it has begun, because each round's pairings follow from "
            f"the results so far: {'; '.join(changes)}. Undo that to resume {folder}, or choose another --out"
        )


def check_retry(settings: Settings, folder: Path, *, is_last_round_drawn: bool) -> None:
    """A benched bot can come back only where pairings are still to be made."""
    if settings.format == "knockout":
        raise InputError(f"a bot that was benched in a knockout is out of {folder}: play it again with another --out")
    if is_last_round_drawn:
        raise InputError(f"every round of {folder} is drawn: to give benched bots another try, raise `rounds` too")


def needs_new_schedule(
    stored: Settings, bots: Sequence[BotRecord], wanted: Settings, entries: Sequence[Entry], *, has_retries: bool
) -> bool:
    """Whether the stored rotations have lost their places. More matches only lengthen a schedule of rounds."""
    is_in_rounds = wanted.partners == "same" and not wanted.one_challenger_at_a_time and wanted.game.side_count <= 2
    return (
        any(field_changes(bots, entries))
        or (has_retries and not FORMATS[stored.format].is_adaptive)
        or stored.challengers != wanted.challengers
        or stored.one_challenger_at_a_time != wanted.one_challenger_at_a_time
        or (not is_in_rounds and stored.matches != wanted.matches)
    )


def _differences(stored: Settings, wanted: Settings) -> Iterator[str]:
    if stored.seed != wanted.seed:
        yield "the seed is another"
    if stored.protection != wanted.protection:
        yield (
            f"its protection is '{stored.protection}', not '{wanted.protection}' "
            "(--trust-bots plays without the sandbox)"
        )
    if difference := game_difference(stored.game, wanted.game):
        yield difference
        return
    before, now = _conditions(stored), _conditions(wanted)
    is_same_preset = before["rules"] == now["rules"]  # another preset's options would only repeat that
    for key in before | now:
        if before.get(key) != now.get(key) and (is_same_preset or not key.startswith("rules.")):
            yield f"{key} is {before.get(key, 'not set')}, not {now.get(key, 'left out')}"


def _conditions(settings: Settings) -> dict[str, str]:
    game = settings.stored_game()
    options = game.options
    conditions = {"format": settings.format, "partners": settings.partners, "rules": game.display.label()}
    conditions["opening"] = str(settings.opening)
    conditions |= {f"rules.{option}": str(value).lower() for option, value in options.items()}
    for name, value in asdict(settings.limits).items():
        shown = show_duration(value) if "time" in name else str(value) if name == "threads" else show_size(value)
        conditions[f"limits.{name}"] = shown
    return conditions


def field_changes(bots: Sequence[BotRecord], entries: Sequence[Entry]) -> Iterator[str]:
    before = {bot.name: bot.version for bot in bots if bot.active}
    now = {entry.name: entry.version for entry in entries}
    for name in sorted(before.keys() | now.keys()):
        if before.get(name) != now.get(name):
            yield f"{name} {'is new' if name not in before else 'was removed' if name not in now else 'has changed'}"
