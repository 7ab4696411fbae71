"""Which changes a stored tournament can take."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import asdict

from arena.errors import InputError
from arena.store.records import BotRecord, Settings
from arena.store.writer import Entry
from arena.tournament.formats.catalogue import FORMATS
from arena.units import show_duration, show_size


def check_resumable(
    stored: Settings, bots: Sequence[BotRecord], wanted: Settings, entries: Sequence[Entry], folder: Path
) -> None:
    """Refuse, by name, any change that would mix matches played under different conditions."""
    if differences := list(_differences(stored, wanted)):
        raise InputError(
            f"{folder} holds a tournament with other settings: {'; '.join(differences)}. "
            "Use the same settings to resume it, or another --out to start a new one"
        )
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


def needs_new_schedule(stored: Settings, bots: Sequence[BotRecord], wanted: Settings, entries: Sequence[Entry]) -> bool:
    """Whether the stored pairs have lost their places. More matches only lengthen a schedule of sweeps."""
    return (
        any(field_changes(bots, entries))
        or stored.challengers != wanted.challengers
        or (wanted.partners == "mixed" and stored.matches != wanted.matches)
    )


def _differences(stored: Settings, wanted: Settings) -> Iterator[str]:
    if stored.seed != wanted.seed:
        yield "the seed is another"
    if stored.protection != wanted.protection:
        yield (
            f"its protection is '{stored.protection}', not '{wanted.protection}' "
            "(--trust-bots plays without the sandbox)"
        )
    before, now = _conditions(stored), _conditions(wanted)
    if before["rules"] != now["rules"]:  # another preset's options would only repeat that
        before = {key: value for key, value in before.items() if not key.startswith("rules.")}
    yield from (f"{key} is {value}, not {now[key]}" for key, value in before.items() if value != now[key])


def _conditions(settings: Settings) -> dict[str, str]:
    options = settings.rules._asdict()
    conditions = {"format": settings.format, "partners": settings.partners, "rules": options.pop("name")}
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
