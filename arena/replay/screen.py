"""A stored match at the terminal: whole, or a play at a time under the keyboard."""

import os
import shlex
import string
from collections import defaultdict

import click

from arena.errors import InputError
from arena.game.captions import own_seat_names
from arena.game.finish import FORFEIT
from arena.game.hosted import HostedGame
from arena.referee.faults import Fault
from arena.report.endings import points_in
from arena.report.faults import fault_details
from arena.report.matches import place_words, score_words, team_name
from arena.results.notes import note_remarks
from arena.review.mistakes import kept_mistakes
from arena.store.reader import Database
from arena.text import printable, short_name

_ARROWS = {"\x1b[C": "n", "\x1b[D": "p", "\x1b[B": "]", "\x1b[A": "["}
"""What a terminal sends for right, left, down and up, and the key that does the same."""


def show(text: str, game: HostedGame) -> None:
    """Print a game's text, in its colours if this is a terminal."""
    click.echo(game.display.coloured(printable(text)), color=False if os.environ.get("NO_COLOR") else None)


def check_seat(seat: int | None, game: HostedGame) -> None:
    if seat is not None and seat >= len(game.sides):
        raise InputError(f"there is no seat {seat}: {game.description()} has seats 0 to {len(game.sides) - 1}")


class Screen:
    """Shows one match. `viewer` is the seat whose view to show, or None for everything."""

    def __init__(self, database: Database, game: HostedGame, match: str, viewer: int | None) -> None:
        self._match = database.match(match)
        self._game = game
        self._folder = database.folder
        self._flag = database.settings.game.flag(database.folder)
        self._viewer = viewer
        self.replay = game.display.replay_of(self._match, database.key_of(self._match.fixture))
        remarks = [mistake.remark() for mistake in kept_mistakes(database, self._match)]
        remarks += note_remarks(database, self._match)
        self._remarks = [(self.replay.find(remark.place.deal or 1, remark.place.play), remark) for remark in remarks]

    def print_from(self, frame: int) -> None:
        plays = self.replay.transcript(frame, self._viewer, self._remarks_in_view())
        for text in (self._title(), *plays, f"\n{self._ending()}"):
            show(text, self._game)

    def step_from(self, frame: int) -> None:
        while True:
            click.clear()
            ending = [self._ending()] if frame == self.replay.last_frame else []
            position = self.replay.screen(frame, self._viewer) + self._remarks_in_view().get(frame, "")
            show("\n\n".join([self._title(), position, *ending, self._keys()]), self._game)
            try:
                typed = click.getchar()
            except EOFError:
                return
            typed = typed.replace("\x1bO", "\x1b[")  # some terminals begin an arrow so
            for arrow, key in _ARROWS.items():
                typed = typed.replace(arrow, key)
            for key in typed.lower():  # a held key arrives several at a time
                if key in "q\x1b":
                    return
                self._viewer = self._viewer_after(key)
                frame = self._move(frame, key)

    def _keys(self) -> str:
        """The line that lists the keys which do something in this view."""
        keys, seats = ["→ next", "← back"], len(self._game.sides)
        if len(self.replay.starts) > 1:
            keys.append("↓↑ deal")
        if self._frames_with_mistakes():
            keys.append("m mistake")
        keys.append("e end")
        if seats == 1:
            keys.append("0 its view")
        elif seats <= 10:
            keys.append(f"0-{seats - 1} one seat's view")
        else:
            keys.append("0-9, v next seat")
        return "   ".join([*keys, "a everything", "q quit"])

    def _remarks_in_view(self) -> dict[int, str]:
        """By frame. Each keeps to one line, so that its text cannot pass for a play."""
        lines: defaultdict[int, str] = defaultdict(str)
        for frame, remark in self._remarks:
            if self._viewer in (None, remark.seat):
                lines[frame] += f"\n      ^ Seat {remark.seat}'s {remark.kind}: {' '.join(remark.text.split())}"
        return lines

    def _frames_with_mistakes(self) -> list[int]:
        mistakes = ((frame, remark) for frame, remark in self._remarks if remark.kind == "mistake")
        return sorted(frame for frame, remark in mistakes if self._viewer in (None, remark.seat))

    def _viewer_after(self, key: str) -> int | None:
        seats = len(self._game.sides)
        if key in string.digits[:seats]:
            return int(key)
        if key == "v":
            return 0 if self._viewer is None else (self._viewer + 1) % seats
        return None if key == "a" else self._viewer

    def _move(self, frame: int, key: str) -> int:
        last, starts = self.replay.last_frame, self.replay.starts
        if key in "n \r\n":
            return min(frame + 1, last)
        if key in "pb\x7f":
            return max(frame - 1, 0)
        if key == "]":
            return min((start for start in starts if start > frame), default=last)
        if key == "[":
            return max((start for start in starts if start < frame), default=0)
        if key == "m" and (mistakes := self._frames_with_mistakes()):
            return next((each for each in mistakes if each > frame), mistakes[0])
        return last if key == "e" else frame

    def _team(self, side: int) -> str:
        return short_name(team_name(self._match, side, self._game), 30)

    def _title(self) -> str:
        def described(side: int) -> str:
            seats = [seat for seat, own in enumerate(self._game.sides) if own == side]
            names = [f"{name}, " for seat, name in enumerate(own_seat_names(self._game.rules)) if seat in seats]
            noun = "seats" if len(seats) > 1 else "seat"
            return f"{self._team(side)} ({''.join(names)}{noun} {', '.join(map(str, seats))})"

        sides = [described(side) for side in range(self._game.side_count)]
        title = f"Match #{self._match.id}: {(' against ' if len(sides) == 2 else ', ').join(sides)}"
        return title if self._viewer is None else f"{title}\nAs seat {self._viewer} sees it"

    def _ending(self) -> str:
        match = self._match
        lines = [*map(self._forfeit, match.faults), self._result()]
        rerun = f"arena rerun {shlex.quote(str(self._folder))} {match.id}"
        for fault in match.faults:
            seat = f" --seat {fault.seat}" if len(match.faults) > 1 else ""
            lines.append(f"Reproduce it: {rerun}{seat}{self._flag}")
        return "\n".join(lines)

    def _forfeit(self, fault: Fault) -> str:
        line = f"Seat {fault.seat} ({self._match.names[fault.seat]}) forfeits ({fault.kind})"
        if self._viewer not in (None, fault.seat):  # the evidence shows its view
            return line
        return "\n".join(filter(None, [f"{line}: {fault.message}", fault_details(fault, self._game)]))

    def _result(self) -> str:
        match, game = self._match, self._game
        reason = "" if match.reason in (game.storage.usual_reason, FORFEIT) else f" ({match.reason.capitalize()})"
        if game.side_count == 1:
            return f"{place_words(match, game)[0]}{reason}."
        if game.side_count > 2:
            return "\n  ".join([f"The places{reason}:", *place_words(match, game)])
        result = "A draw" if match.winner is None else f"{self._team(match.winner)} wins"
        if match.reason == FORFEIT and match.winner is not None:
            return f"{result} by forfeit."
        return f"{result} {score_words(match)}{reason}." if points_in(match.score, game) else f"{result}{reason}."
