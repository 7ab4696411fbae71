"""Each challenger meets each bot of the field; neither side meets its own.

With more than two sides, copies of the field's bot fill the table. In a solo task everyone plays alone.
"""

from collections.abc import Iterator

from arena.tournament.schedulers import tables
from arena.tournament.schedulers.field import Field, Pairing, Stage


def stages(field: Field) -> Iterator[Stage]:
    if field.sides != 2:
        yield tables.pairings(field, _tables(field), by_table=field.settings.one_challenger_at_a_time)
        return
    meetings = _meetings(field)
    groups: dict[int | None, list[tuple[int, int]]] = {}
    for meeting in meetings:
        groups.setdefault(meeting[0] if field.settings.one_challenger_at_a_time else None, []).append(meeting)
    yield (
        Pairing(field.lineup(*meeting), number, number + 1)
        for group in groups.values()
        for number in range(field.rotations)
        for meeting in group
    )


def _meetings(field: Field) -> list[tuple[int, int]]:
    names = set(field.settings.challengers)
    challengers = dict.fromkeys(bot for bot in field.by_name if field.bots[bot].name in names)
    return [(challenger, bot) for bot in field.by_name if bot not in challengers for challenger in challengers]


def _tables(field: Field) -> list[tables.Table]:
    if field.sides == 1:
        return [(bot,) for bot in field.by_name]
    places = {bot: place for place, bot in enumerate(field.by_name)}
    meetings = sorted(_meetings(field), key=lambda meeting: places[meeting[0]])
    return [(challenger, *[bot] * (field.sides - 1)) for challenger, bot in meetings]


def size(field: Field) -> int:
    return tables.count_playable(field, _tables(field))
