"""Everyone meets everyone. Each round is one mirrored pair for every pairing."""

from collections.abc import Iterator
from itertools import chain, islice

from arena.tournament.schedulers.field import Field, Pairing, Stage, circle_rounds

GROUP = 8
"""How many bots a worker keeps running while the others come and go."""
_OPENING_ROUNDS = 3


def stages(field: Field) -> Iterator[Stage]:
    bots = field.by_name
    # These are enough to rank everyone early on.
    opening = dict.fromkeys(chain.from_iterable(islice(circle_rounds(range(len(bots))), _OPENING_ROUNDS)))
    first = chain(opening, (meeting for meeting in _by_group(len(bots)) if meeting not in opening))
    yield (
        Pairing(field.lineup(bots[one], bots[other]), number, number + 1)
        for number in range(field.rotations)
        for one, other in (_by_group(len(bots)) if number else first)
    )


def _by_group(bots: int) -> Iterator[tuple[int, int]]:
    """Let each bot meet a whole group in a row, since starting it costs several times as much as a match.

    Within that, the meetings keep the order of `circle_rounds`. A large field has too many to list them all.
    """
    ring = bots + bots % 2 - 1

    def place(meeting: tuple[int, int]) -> tuple[int, int, int]:
        one, other = meeting
        centre = one if other == ring else (one + other) * (ring + 1) // 2 % ring
        distance = min((one - centre) % ring, (centre - one) % ring)
        return other if other // GROUP > one // GROUP else 0, (centre + 1) % ring, distance

    for start in range(0, bots, GROUP):
        group = range(start, min(start + GROUP, bots))
        yield from sorted(((one, other) for one in group for other in range(one + 1, bots)), key=place)


def size(field: Field) -> int:
    playing = len(field.playing)
    return playing * (playing - 1) // 2 * field.rotations
