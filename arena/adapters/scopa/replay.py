"""A stored match as text: one screen for each play, or a transcript of them all."""

from collections.abc import Iterator, Mapping

from arena.adapters.scopa.packing import unpack_deals
from arena.adapters.scopa.steps import Position, steps_of
from arena.adapters.scopa.words import deal_summary, play_words, short_names
from arena.errors import InputError
from arena.game.records import PlayedMatch
from arena.scopa import Rules
from arena.text import count, short_name


class DealReplay:
    def __init__(self, match: PlayedMatch, rules: Rules) -> None:
        self._match = match
        self._rules = rules
        self._is_forfeit = bool(match.fault_seats)
        self._steps, end = steps_of(unpack_deals(match.packed, rules), rules)
        self.positions = [*(step.before for step in self._steps), end]
        self.last_frame = len(self._steps)
        self.starts = [frame for frame, position in enumerate(self.positions) if position.play == 1]
        self._teams = [short_name(" + ".join(dict.fromkeys(match.names[team::2])), 30) for team in (0, 1)]
        self._seats = [f"{seat} {short_name(name, 20)}" for seat, name in enumerate(match.names)]
        self._width = max(map(len, self._seats))

    def find(self, deal: int, play: int) -> int:
        for frame, position in enumerate(self.positions):
            if (position.deal, position.play) == (deal, play):
                return frame
        last = self.positions[-1 if self._is_forfeit else -2]
        raise InputError(
            f"match {self._match.id} has no play {play} in deal {deal}: it ends at deal {last.deal}, play {last.play}"
        )

    def screen(self, frame: int, viewer: int | None) -> str:
        position = self.positions[frame]
        if frame == len(self._steps):
            return self._hands(position, viewer) if self._is_forfeit else self._summary(frame - 1)
        step = self._steps[frame]
        piles = [
            f"{team}: {count(len(pile), 'card')}, {count(scope, 'scopa', 'scope')}"
            for team, pile, scope in zip(self._teams, position.captured, position.scope, strict=True)
        ]
        parts = [
            f"{self._deal_title(position)}. Play {position.play} of {self._rules.plays_per_deal}"
            + (f", with {position.stock} in the stock" if self._rules.has_stock else ""),
            self._hands(position, viewer),
            f"Taken: {'; '.join(piles)}\nTable: {position.table or 'empty'}",
            f"Seat {self._seats[position.seat]} {play_words(step, short_names)}",
        ]
        return "\n\n".join([*parts, self._summary(frame)] if step.points else parts)

    def transcript(self, start: int, viewer: int | None, remarks: Mapping[int, str]) -> Iterator[str]:
        for frame, position in enumerate(self.positions[start:], start):
            if position.play == 1 or frame == start:
                yield f"\n{self._deal_title(position)}\n{self._hands(position, viewer)}"
                yield f"  Table: {position.table or 'empty'}"
            elif position.stock < self.positions[frame - 1].stock:
                yield f"  From the stock, which now holds {position.stock}:\n{self._hands(position, viewer)}"
            if frame < len(self._steps):
                step = self._steps[frame]
                play = f"{position.play:4}. seat {self._seats[position.seat]:{self._width}} "
                play += play_words(step, short_names)
                table = f"{play:{self._width + 46}} table: {step.after.table or 'empty'}"
                remark = remarks.get(frame, "")
                yield f"{play}{remark}\n{self._summary(frame)}" if step.points else table + remark
            elif frame in remarks:  # on the reply that forfeited
                yield remarks[frame].removeprefix("\n")

    def _deal_title(self, position: Position) -> str:
        return f"Deal {position.deal}, dealt by seat {position.dealer}, at {position.score[0]}-{position.score[1]}"

    def _hands(self, position: Position, viewer: int | None) -> str:
        return "\n".join(
            f"{'>' if seat == position.seat else ' '} seat {self._seats[seat]:{self._width}}  "
            + (str(hand) if viewer in (None, seat) else " ".join(["##"] * len(hand)))
            for seat, hand in enumerate(position.hands)
        )

    def _summary(self, frame: int) -> str:
        return deal_summary(self._steps[frame], self._teams, self._rules, short_names)
