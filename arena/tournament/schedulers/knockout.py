"""Single elimination, seeded in the order listed. Level wins go to the points scored, then to the better seed."""

from collections.abc import Iterator

from arena.store.records import Meeting
from arena.tournament.schedulers.field import Field, Stage
from arena.tournament.schedulers.meetings import play_round


def stages(field: Field) -> Iterator[Stage]:
    bots = field.listed
    places = [bots[seed] if seed < len(bots) else None for seed in _bracket(len(bots))]
    round_number = 1
    while len(places) > 1:
        meetings = enumerate(zip(places[::2], places[1::2], strict=True))
        drawn = [Meeting(round_number, slot, first, second) for slot, (first, second) in meetings if first is not None]
        decided = yield from play_round(field, drawn, (), must_have_winner=True)
        places = [meeting.winner for meeting in decided]
        round_number += 1


def _bracket(bots: int) -> list[int]:
    """Seeds from top to bottom, so that the best meet last and get the byes."""
    seeds = [0]
    while len(seeds) < bots:
        seeds = [place for seed in seeds for place in (seed, 2 * len(seeds) - 1 - seed)]
    return seeds


def size(field: Field) -> int:
    return max(len(field.playing) - 1, 0) * field.rotations
