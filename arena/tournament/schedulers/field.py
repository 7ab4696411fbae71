"""What a scheduler is given, and what it gives back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from arena.store.records import BotRecord, History, Lineup, Meeting, Settings

T = TypeVar("T")


class Pairing(NamedTuple):
    """One mirrored pair to play."""

    lineup: Lineup
    number: int
    round: int


Stage = Iterable[Pairing]
"""Pairings that depend on none of each other's results. A stage is finished before the next is asked for."""


class Field:
    """A tournament's bots and its results so far. Bots go by id, so several may be versions of one name."""

    def __init__(self, settings: Settings, bots: Sequence[BotRecord], history: History) -> None:
        self.settings = settings
        self.pairs = settings.matches // 2
        self._seeds = {name: place for place, name in enumerate(settings.seeding)}
        self.earlier_lineups = list(history.earlier_lineups)
        self.next_numbers = dict(history.next_numbers)
        self.meetings: dict[int, list[Meeting]] = {}
        """By round."""
        for meeting in history.meetings:
            self.meetings.setdefault(meeting.round, []).append(meeting)
        self.unsaved: list[Meeting] = []
        self.results: dict[Pairing, tuple[float, float]] = {}
        """The first team's wins and lead in each pair of the present round."""
        self.bots = {bot.id: bot for bot in history.bots}
        self.benched: set[int] = set()
        """As far as the schedule has been settled, and every bot that is no longer listed."""
        self.listed: list[int] = []
        self.change(bots)

    def change(self, bots: Sequence[BotRecord]) -> None:
        still_benched = self.benched.intersection(self.listed)
        self.bots |= {bot.id: bot for bot in bots}
        self.listed = [bot.id for bot in bots]
        self.by_name = sorted(self.listed, key=self._name)
        self.benched = still_benched | (self.bots.keys() - self.listed)

    @property
    def playing(self) -> list[int]:
        return [bot for bot in self.listed if bot not in self.benched]

    def lineup(self, one: int, other: int) -> Lineup:
        """Seats go by name, so that the deals do not depend on the order in which bots are listed."""
        first, second = sorted((one, other), key=self._name)
        return first, second, first, second

    def seed(self, bot: int) -> tuple[int, int]:
        """Lower is better. A bot that joined late comes after all the others."""
        return self._seeds.get(self.bots[bot].name, len(self._seeds)), bot

    def _name(self, bot: int) -> tuple[str, int]:
        return self.bots[bot].name, self.bots[bot].generation


def circle_rounds(players: Sequence[T]) -> Iterator[list[tuple[T, T]]]:
    """Rounds in which everyone meets everyone once; with an odd number, one sits out each round."""
    places = len(players) + len(players) % 2
    for turn in range(places - 1):
        ring = [places - 1, *((turn + step) % (places - 1) for step in range(places - 1))]
        meetings = [sorted((ring[seat], ring[-1 - seat])) for seat in range(places // 2)]
        yield [(players[one], players[other]) for one, other in meetings if other < len(players)]
