"""Each challenger meets each bot of the field; neither side meets its own."""

from collections.abc import Iterator

from arena.tournament.schedulers.field import Field, Pairing, Stage


def stages(field: Field) -> Iterator[Stage]:
    meetings = _meetings(field)
    groups: dict[int | None, list[tuple[int, int]]] = {}
    for meeting in meetings:
        groups.setdefault(meeting[0] if field.settings.one_challenger_at_a_time else None, []).append(meeting)
    yield (
        Pairing(field.lineup(*meeting), number, number + 1)
        for group in groups.values()
        for number in range(field.pairs)
        for meeting in group
    )


def _meetings(field: Field) -> list[tuple[int, int]]:
    challengers = [bot for bot in field.by_name if field.bots[bot].name in field.settings.challengers]
    return [(challenger, bot) for bot in field.by_name if bot not in challengers for challenger in challengers]


def size(field: Field) -> int:
    return sum(field.benched.isdisjoint(meeting) for meeting in _meetings(field)) * field.pairs
