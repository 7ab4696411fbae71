"""Everyone meets everyone. Each round is one mirrored pair for every pairing."""

from collections.abc import Iterator
from itertools import chain, islice

from arena.tournament.schedulers.field import Field, Pairing, Stage, circle_rounds

GROUP = 8
"""How many bots a worker keeps running while the others come and go."""
_OPENING_ROUNDS = 3


def stages(field: Field) -> Iterator[Stage]:
    bots = field.by_name
    rounds = circle_rounds(range(len(bots)))
    opening = list(chain.from_iterable(islice(rounds, _OPENING_ROUNDS)))  # enough to rank everyone early on
    rest = list(chain.from_iterable(rounds))
    first, later = opening + _by_group(rest), _by_group(opening + rest)
    yield (
        Pairing(field.lineup(bots[one], bots[other]), number, number + 1)
        for number in range(field.rotations)
        for one, other in (later if number else first)
    )


def _by_group(meetings: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Let each bot meet a whole group in a row, since starting it costs several times as much as a match."""

    def place(meeting: tuple[int, int]) -> tuple[int, int]:
        one, other = meeting
        return one // GROUP, other if other // GROUP > one // GROUP else 0

    return sorted(meetings, key=place)


def size(field: Field) -> int:
    playing = len(field.playing)
    return playing * (playing - 1) // 2 * field.rotations
