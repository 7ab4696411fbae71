"""Which changes a stored tournament can take."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import asdict

from arena.errors import InputError
from arena.game.reloading import game_difference
from arena.referee.limits import ADMISSION, show_limit
from arena.store.records import BotRecord, Settings
from arena.store.writer import Entry
from arena.tournament.schedulers.catalogue import FORMATS
from arena.units import show_size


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
            f"the results so far: {'; '.join(changes)}. Undo that to resume {folder}, or choose another --out. "
            "If an upgrade changed a bot, finish the tournament with the release that began it"
        )


def check_retry(settings: Settings, folder: Path, *, is_last_round_drawn: bool) -> None:
    """Refuse to bring benched bots back where no pairings are still to be made."""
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
    if stored.limits.entry_size > wanted.limits.entry_size:  # that would shut out bots that have played
        yield f"limits.entry_size is {show_size(stored.limits.entry_size)}, and can only be raised"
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
        if name in ADMISSION:
            continue
        conditions[f"limits.{name}"] = show_limit(name, value)
    return conditions


def field_changes(bots: Sequence[BotRecord], entries: Sequence[Entry]) -> Iterator[str]:
    """How the entries differ from the stored bots, in words."""
    before = {bot.name: bot for bot in bots if bot.active}
    now = {entry.name: entry for entry in entries}
    for name in sorted(before.keys() | now.keys()):
        if name not in before or name not in now:
            yield f"{name} {'is new' if name in now else 'was removed'}"
        elif before[name].version != now[name].version:
            yield f"{name} has changed"
        elif not before[name].grant.plays_like(now[name].grant):
            yield f"{name} has another `trusted`, `env` or `limits`, so it starts afresh"
