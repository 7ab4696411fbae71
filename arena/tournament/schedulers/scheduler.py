"""Handing out a format's pairings one at a time, to a field that may change."""

from collections.abc import Iterator, Sequence

from arena.store.records import BotRecord, History, Lineup, Meeting, Settings
from arena.tournament.schedulers.catalogue import Format, format_of
from arena.tournament.schedulers.field import Field, Pairing


class Scheduler:
    """Every pairing that it hands out must come back through `settle`, played or not.

    >>> settings = Settings(name="cup", seed="1", protection="none", matches=2)
    >>> ann, bob, new_bob = (BotRecord(n, name, "", n, "", (), True, None) for n, name in enumerate("abb", 1))
    >>> scheduler = Scheduler(settings, [ann, bob])
    >>> scheduler.next_pairing().lineup, scheduler.next_pairing()
    ((1, 2, 1, 2), None)
    >>> scheduler.change_field([ann, new_bob])
    >>> scheduler.next_pairing().lineup
    (1, 3, 1, 3)
    """

    def __init__(
        self, settings: Settings, bots: Sequence[BotRecord], history: History | None = None, form: Format | None = None
    ) -> None:
        self._field = Field(settings, bots, history or History())
        self._format = form or format_of(settings)
        self._stages = self._format.stages(self._field)
        self._stage: Iterator[Pairing] = iter(())
        self._handed_out: dict[Lineup, int] = {}
        self._unsettled = 0

    def next_pairing(self) -> Pairing | None:
        """None if more results are needed first, or the schedule is at its end."""
        while True:
            for pairing in self._stage:
                if self._format.is_adaptive or pairing.number >= self._handed_out.get(pairing.lineup, 0):
                    self._handed_out[pairing.lineup] = pairing.number + 1
                    self._unsettled += 1
                    return pairing
            if (self._format.is_adaptive and self._unsettled) or (stage := next(self._stages, None)) is None:
                return None
            self._stage = iter(stage)

    def settle(self, pairing: Pairing, result: tuple[float, float] | None) -> None:
        """`result` is the first team's wins and lead, or None if the pair was not played."""
        self._unsettled -= 1
        if result and self._format.is_adaptive:
            self._field.results[pairing] = result

    def is_playable(self, lineup: Lineup) -> bool:
        """Pairings of benched bots are still handed out, so that the others keep their places in the schedule."""
        return self._field.benched.isdisjoint(lineup)

    def bench(self, bot: int) -> None:
        self._field.benched.add(bot)

    def change_field(self, bots: Sequence[BotRecord]) -> None:
        """A Swiss takes new bots in at its next round, and a knockout takes none. A bot that leaves is as benched."""
        field = self._field
        field.change(bots)
        if not self._format.is_adaptive:
            field.earlier_lineups += self._handed_out
            self._stages, self._stage = self._format.stages(field), iter(())

    def take_meetings(self) -> list[Meeting]:
        """Those that were drawn or decided since the last call."""
        meetings, self._field.unsaved = self._field.unsaved, []
        return meetings

    def size(self) -> int:
        """How many pairs the bots that are not benched play in all."""
        return self._format.size(self._field)
