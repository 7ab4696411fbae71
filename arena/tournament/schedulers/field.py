"""What a scheduler is given, and what it gives back."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from arena.store.records import BotRecord, History, Lineup, Meeting, Rotation, Settings

T = TypeVar("T")


class Pairing(NamedTuple):
    """One rotation to play."""

    lineup: Lineup
    number: int
    round: int


Stage = Iterable[Pairing]
"""Pairings that depend on none of each other's results. A stage is finished before the next is asked for."""


class Field:
    """A tournament's bots and its results so far. Bots go by id, so several may be versions of one name."""

    def __init__(self, settings: Settings, bots: Sequence[BotRecord], history: History) -> None:
        self.settings, self.game = settings, settings.stored_game()
        self.sides, self.rotations = settings.game.side_count, settings.rotations
        self._seeds = {name: place for place, name in enumerate(settings.seeding)}
        self.earlier_lineups = list(history.earlier_lineups)
        self.next_numbers = dict(history.next_numbers)
        self.meetings: dict[int, list[Meeting]] = {}
        """By round."""
        for meeting in history.meetings:
            self.meetings.setdefault(meeting.round, []).append(meeting)
        self.unsaved: list[Meeting] = []
        self.results: dict[Pairing, Rotation] = {}
        """Of the present round."""
        self.bots = {bot.id: bot for bot in (*history.bots, *bots)}
        self.listed = [bot.id for bot in bots]
        self.by_name = sorted(self.listed, key=self._name)
        self.benched = self.bots.keys() - self.listed
        """As far as the schedule has been settled, and every bot that is no longer listed."""
        sat_out = {bot for bot, at in history.benched_at.items() if at < history.first_rotation}
        self.starters = [bot for bot in self.by_name if bot not in sat_out]
        """Those that were not benched when the schedule began, by name."""

    @property
    def playing(self) -> list[int]:
        return [bot for bot in self.listed if bot not in self.benched]

    def lineup(self, one: int, other: int) -> Lineup:
        """Seats go by name, so that the deals do not depend on the order in which bots are listed."""
        return tuple(sorted((one, other), key=self._name))

    def is_among(self, lineup: Lineup, bots: Container[int]) -> bool:
        """Whether these bots make two different teams of the lineup, or the one team of a solo task."""
        if self.sides <= 2:
            return all(bot in bots for bot in lineup)
        return len({bot for bot in lineup if bot in bots}) >= 2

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
