"""A stored match as text: one screen for each play, or a transcript of them all."""

import shlex
from pathlib import Path

from arena.errors import InputError
from arena.games.scopa.steps import Position, steps_of
from arena.games.scopa.words import deal_summary, play_words, short_names, show
from arena.report.faults import fault_details
from arena.report.matches import team_name
from arena.scopa import Rules
from arena.store.records import StoredMatch
from arena.text import count, one_line


class Replay:
    """Frame N shows the position of the match's play N, and the last frame its end. `viewer` is a seat, or None."""

    def __init__(self, match: StoredMatch, rules: Rules, folder: Path) -> None:
        self._match = match
        self._rules = rules
        self._folder = folder
        self._steps, end = steps_of(match.deals, rules)
        self.positions = [*(step.before for step in self._steps), end]
        self._teams = [one_line(team_name(match, team), 30) for team in (0, 1)]
        self._seats = [f"{seat} {one_line(bot.name, 20)}" for seat, bot in enumerate(match.seats)]
        self._width = max(map(len, self._seats))

    def find(self, deal: int, play: int) -> int:
        for frame, position in enumerate(self.positions):
            if (position.deal, position.play) == (deal, play):
                return frame
        last = self.positions[-1 if self._match.fault else -2]
        raise InputError(
            f"match {self._match.id} has no play {play} in deal {deal}: it ends at deal {last.deal}, play {last.play}"
        )

    def screen(self, frame: int, viewer: int | None) -> str:
        position = self.positions[frame]
        if frame == len(self._steps):
            last = "" if self._match.fault else self._summary(frame - 1)
            return f"{self._title()}\n\n{last or self._hands(position, viewer)}\n\n{self._ending(viewer)}"
        step = self._steps[frame]
        piles = [
            f"{team}: {count(len(pile), 'card')}, {count(scope, 'scopa', 'scope')}"
            for team, pile, scope in zip(self._teams, position.captured, position.scope, strict=True)
        ]
        parts = [
            f"{self._title()}\n{self._deal_title(position)}. Play {position.play} of {self._rules.plays_per_deal}",
            self._hands(position, viewer),
            f"Taken: {'; '.join(piles)}\nTable: {position.table or 'empty'}",
            f"Seat {self._seats[position.seat]} {play_words(step, short_names)}",
        ]
        return "\n\n".join([*parts, self._summary(frame)] if step.points else parts)

    def print(self, viewer: int | None, start: int) -> None:
        show(self._title())
        for frame, position in enumerate(self.positions[start:], start):
            if position.play == 1 or frame == start:
                show(f"\n{self._deal_title(position)}\n{self._hands(position, viewer)}")
                show(f"  Table: {position.table or 'empty'}")
            if frame < len(self._steps):
                step = self._steps[frame]
                play = f"{position.play:4}. seat {self._seats[position.seat]:{self._width}} "
                play += play_words(step, short_names)
                table = f"{play:{self._width + 46}} table: {step.after.table or 'empty'}"
                show(f"{play}\n{self._summary(frame)}" if step.points else table)
        show(f"\n{self._ending(viewer)}")

    def _title(self) -> str:
        return f"Match #{self._match.id}: {self._teams[0]} (seats 0, 2) against {self._teams[1]} (seats 1, 3)"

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

    def _ending(self, viewer: int | None) -> str:
        match, fault = self._match, self._match.fault
        how = {"forfeit": " by forfeit, at", "napoleone": " by a Napoleone, at"}.get(match.reason, "")
        result = f"{self._teams[match.winner]} wins{how} {match.score[match.winner]}-{match.score[1 - match.winner]}."
        if not fault:
            return result
        lines = [f"Seat {self._seats[fault.seat]} forfeits ({fault.kind})"]
        if viewer in (None, fault.seat):  # the evidence shows its hand
            lines = [f"{lines[0]}: {fault.message}", fault_details(fault)]
        rerun = f"Reproduce it: arena rerun {shlex.quote(str(self._folder))} {match.id}"
        return "\n".join(filter(None, (*lines, result, rerun)))
