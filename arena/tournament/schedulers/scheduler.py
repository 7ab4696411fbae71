"""Handing out a format's pairings one at a time."""

from collections.abc import Container, Iterator, Sequence

from arena.store.records import BotRecord, History, Lineup, Meeting, Rotation, Settings
from arena.tournament.schedulers.catalogue import format_of
from arena.tournament.schedulers.field import Field, Pairing


class Scheduler:
    """Hands out a tournament's pairings. Every one must come back through `settle`, played or not.

    >>> settings = Settings(name="cup", seed="1", protection="none", matches=2)
    >>> ann, bob = (BotRecord(n, name, "", 0, "", (), True, None) for n, name in enumerate("ab", 1))
    >>> scheduler = Scheduler(settings, [ann, bob])
    >>> scheduler.next_pairing().lineup, scheduler.next_pairing()
    ((1, 2), None)
    """

    def __init__(self, settings: Settings, bots: Sequence[BotRecord], history: History | None = None) -> None:
        self._field = Field(settings, bots, history or History())
        self._format = format_of(settings)
        self._stages = self._format.stages(self._field)
        self._stage: Iterator[Pairing] = iter(())
        self._unsettled = 0
        self._playing = set(self._field.listed)
        self.benched = self._field.benched

    def next_pairing(self) -> Pairing | None:
        """The next rotation to play. None if more results are needed first, or the schedule is at its end."""
        while True:
            for pairing in self._stage:
                self._unsettled += 1
                return pairing
            if (self._format.is_adaptive and self._unsettled) or (stage := next(self._stages, None)) is None:
                return None
            self._stage = iter(stage)

    def settle(self, pairing: Pairing, rotation: Rotation | None) -> None:
        """Take in a pairing's result. `rotation` is None if it was not played."""
        self._unsettled -= 1
        if rotation and self._format.is_adaptive:
            self._field.results[pairing] = rotation

    def is_playable(self, lineup: Lineup) -> bool:
        """Whether to play a lineup. Benched bots' pairings are still handed out, so that the rest keep their places."""
        return self.is_among(lineup, self._playing)

    def is_among(self, lineup: Lineup, bots: Container[int]) -> bool:
        return self._field.is_among(lineup, bots)

    def bench(self, bot: int) -> None:
        self.benched.add(bot)
        self._playing.discard(bot)

    def take_meetings(self) -> list[Meeting]:
        """The meetings that were drawn or decided since the last call."""
        meetings, self._field.unsaved = self._field.unsaved, []
        return meetings

    def size(self) -> int:
        """How many rotations the bots that are not benched play in all."""
        return self._format.size(self._field)
