"""A stored match at the terminal: whole, or a play at a time under the keyboard."""

import os
import shlex

import click

from arena.errors import InputError
from arena.game.hosted import HostedGame
from arena.report.faults import fault_details
from arena.report.matches import score_words, team_name
from arena.store.reader import Database
from arena.text import one_line, printable

_ARROWS = {f"\x1b{mode}{letter}": key for mode in "[O" for letter, key in zip("CDBA", "np][", strict=True)}


def show(text: str, game: HostedGame) -> None:
    """A pipe gets no colour."""
    click.echo(game.display.coloured(printable(text)), color=False if os.environ.get("NO_COLOR") else None)


def check_seat(seat: int | None, game: HostedGame) -> None:
    if seat is not None and seat >= len(game.sides):
        raise InputError(f"there is no seat {seat}: {game.description()} has seats 0 to {len(game.sides) - 1}")


class Screen:
    """`viewer` is the seat whose view to show, or None for everything."""

    def __init__(self, database: Database, game: HostedGame, match: str, viewer: int | None) -> None:
        check_seat(viewer, game)
        self._match = database.match(match)
        self._game = game
        self._folder = database.folder
        self._flag = database.settings.game.flag(database.folder)
        self._viewer = viewer
        self.replay = game.display.replay_of(self._match, database.key_of(self._match.fixture))

    def print_from(self, frame: int) -> None:
        for text in (self._title(), *self.replay.transcript(frame, self._viewer), f"\n{self._ending()}"):
            show(text, self._game)

    def step_from(self, frame: int) -> None:
        seats, deals = "".join(map(str, range(len(self._game.sides)))), "↓↑ deal   " * (len(self.replay.starts) > 1)
        keys = f"→ next   ← back   {deals}e end   0-{seats[-1]} one seat's view   a everything   q quit"
        while True:
            click.clear()
            ending = [self._ending()] if frame == self.replay.last_frame else []
            show("\n\n".join([self._title(), self.replay.screen(frame, self._viewer), *ending, keys]), self._game)
            try:
                typed = click.getchar()
            except EOFError:
                return
            for arrow, key in _ARROWS.items():
                typed = typed.replace(arrow, key)
            for key in typed.lower():  # a held key arrives several at a time
                if key in "q\x1b":
                    return
                self._viewer = int(key) if key in seats else None if key == "a" else self._viewer
                frame = self._move(frame, key)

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
        return last if key == "e" else frame

    def _team(self, side: int) -> str:
        return one_line(team_name(self._match, side, self._game), 30)

    def _title(self) -> str:
        def described(side: int) -> str:
            seats = [str(seat) for seat, own in enumerate(self._game.sides) if own == side]
            return f"{self._team(side)} (seat{'s' * (len(seats) > 1)} {', '.join(seats)})"

        return f"Match #{self._match.id}: {described(0)} against {described(1)}"

    def _ending(self) -> str:
        match, fault = self._match, self._match.fault
        if not fault:
            result = "A draw" if match.winner is None else f"{self._team(match.winner)} wins"
            reason = "" if match.reason == self._game.storage.usual_reason else f" ({match.reason.capitalize()})"
            return f"{result} {score_words(match, self._game)}".rstrip() + f"{reason}."
        lines = [f"Seat {fault.seat} ({match.names[fault.seat]}) forfeits ({fault.kind})"]
        if self._viewer in (None, fault.seat):  # the evidence shows its view
            lines = [f"{lines[0]}: {fault.message}", fault_details(fault, self._game)]
        lines.append(f"{self._team(match.winner or 0)} wins by forfeit.")
        lines.append(f"Reproduce it: arena rerun {shlex.quote(str(self._folder))} {match.id}{self._flag}")
        return "\n".join(filter(None, lines))
