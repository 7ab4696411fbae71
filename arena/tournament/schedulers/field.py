"""What a scheduler is given, and what it gives back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from arena.store.records import BotRecord, Lineup, Settings
from arena.store.writer import Writer

T = TypeVar("T")


class Pairing(NamedTuple):
    """One mirrored pair to play."""

    lineup: Lineup
    number: int
    round: int


Stage = Iterable[Pairing]
"""Pairings that depend on none of each other's results. A stage is finished before the next is asked for."""


class Field:
    """A tournament's bots and its results so far."""

    def __init__(self, settings: Settings, bots: Sequence[BotRecord], store: Writer) -> None:
        self.settings = settings
        self.store = store
        self.listed = [bot.id for bot in bots]
        self.names = {bot.id: bot.name for bot in (*store.bots(), *bots)}
        self.by_name = sorted(self.listed, key=self.names.__getitem__)
        self.pairs = settings.matches // 2
        self.benched = self.names.keys() - self.listed
        """As far as the schedule has been settled, and every stored bot that is no longer listed."""

    @property
    def playing(self) -> list[int]:
        return [bot for bot in self.listed if bot not in self.benched]

    def lineup(self, one: int, other: int) -> Lineup:
        """Seats go by name, so that the deals do not depend on the order in which bots are listed."""
        first, second = sorted((one, other), key=self.names.__getitem__)
        return first, second, first, second


def circle_rounds(players: Sequence[T]) -> Iterator[list[tuple[T, T]]]:
    """Rounds in which everyone meets everyone once; with an odd number, one sits out each round."""
    places = len(players) + len(players) % 2
    for turn in range(places - 1):
        ring = [places - 1, *((turn + step) % (places - 1) for step in range(places - 1))]
        meetings = [sorted((ring[seat], ring[-1 - seat])) for seat in range(places // 2)]
        yield [(players[one], players[other]) for one, other in meetings if other < len(players)]
