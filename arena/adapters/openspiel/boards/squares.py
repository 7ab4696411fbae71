"""Tic-tac-toe, connect four, othello and checkers."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from string import ascii_lowercase
from typing import Any

from arena.adapters.in_a_row import connect_four, runs_through
from arena.adapters.openspiel.boards.board import DrawnBoard, Made
from arena.game.drawing import Grid
from arena.game.drawing.grid import Cell
from arena.game.game import Play

_OTHELLO_PASS = 64
_QUIET_MOVES_TO_DRAW = 40
_CHECKERS = {"o": ("disc", "white"), "8": ("crowned", "white"), "+": ("disc", "black"), "*": ("crowned", "black")}


def cells_in(rows: Iterable[Iterable[str]], empty: str) -> dict[Cell, str]:
    """What stands on each cell that is not empty."""
    return {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != empty}


class TicTacToe(DrawnBoard):
    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        board = Grid(3, 3, column_labels="abc", row_labels="123")
        cells = cells_in(str(state).split(), ".")
        if last:
            board.shade(self._cell(last.action), "#ffd34d60")
        for cell, mark in cells.items():
            board.put(cell, *(("cross", "#b3261e") if mark == "x" else ("ring", "#1f5597")))
        for run in runs_through(cells, self._cell(last.action), 3) if last else ():
            board.line(run, "#2b2a29", 7)
        return board.svg()

    def _cell(self, action: int) -> Cell:
        return action % 3, action // 3

    def taps(self, state: Any, play: Play) -> list[Hashable]:
        return [self._cell(play["action"])]

    def move_words(self, made: Made) -> str:
        column, row = self._cell(made.action)
        return f"{'abc'[column]}{row + 1}"

    def reason(self, state: Any) -> str | None:
        return "three in a row" if any(state.returns()) else "the board is full"


class ConnectFour(DrawnBoard):
    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        rows = str(state).split()
        discs = {cell: "red" if mark == "x" else "yellow" for cell, mark in cells_in(rows, ".").items()}
        columns = range(1, len(rows[0]) + 1)
        return connect_four(columns, len(rows), discs, last.action if last else None, self.parameters["x_in_row"])

    def taps(self, state: Any, play: Play) -> list[Hashable]:
        return [play["action"]]

    def play_name(self, state: Any, play: Play) -> str | None:
        return f"column {play['action'] + 1}"

    def move_words(self, made: Made) -> str:
        return f"column {made.action + 1}"

    def reason(self, state: Any) -> str | None:
        length = self.parameters["x_in_row"]
        return f"{'four' if length == 4 else length} in a row" if any(state.returns()) else "the board is full"


class Othello(DrawnBoard):
    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        board = Grid(8, 8, colour="#27795a", column_labels="abcdefgh", row_labels=range(1, 9), footer=60)
        cells = self._discs(state)
        for cell, mark in cells.items():
            board.put(cell, "disc", "black" if mark == "x" else "white")
        if last and last.action != _OTHELLO_PASS:
            board.mark((last.action % 8, last.action // 8))
        marks = list(cells.values())
        board.text(board.width / 2, board.height - 36, f"Black {marks.count('x')} · White {marks.count('o')}", 36)
        return board.svg()

    def _discs(self, state: Any) -> dict[Cell, str]:
        return cells_in((line.split()[1:-1] for line in str(state).splitlines() if line[:1].isdigit()), "-")

    def taps(self, state: Any, play: Play) -> list[Hashable]:
        return [] if play["action"] == _OTHELLO_PASS else [(play["action"] % 8, play["action"] // 8)]

    def reason(self, state: Any) -> str | None:
        return "more discs" if any(state.returns()) else "equal numbers of discs"


class Checkers(DrawnBoard):
    """Each jump of several is a play of its own."""

    def viewpoint(self, seat: int | None) -> int | None:
        return seat or None

    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        columns, rows = self.parameters["columns"], self.parameters["rows"]
        files, ranks = ascii_lowercase[:columns], range(rows, 0, -1)
        board = Grid(columns, rows, "chequered", column_labels=files, row_labels=ranks, flipped=seat == 1)
        for cell in self._cells_of(last.name) if last else ():
            board.shade(cell)
        for cell, mark in cells_in((line[-columns:] for line in str(state).splitlines()[:rows]), ".").items():
            board.put(cell, *_CHECKERS[mark])
        return board.svg()

    def _cells_of(self, name: str) -> list[Cell]:
        squares = re.findall(r"([a-z])(\d+)", name)
        return [(ascii_lowercase.index(file), self.parameters["rows"] - int(rank)) for file, rank in squares]

    def taps(self, state: Any, play: Play) -> list[Hashable]:
        return list(self._cells_of(play["name"]))

    def move_words(self, made: Made) -> str:
        start, end = self._cells_of(made.name)
        return ("x" if abs(start[0] - end[0]) == 2 else "-").join(re.findall(r"[a-z]\d+", made.name))

    def reason(self, state: Any) -> str | None:
        return (
            "the other side cannot move" if any(state.returns()) else f"{_QUIET_MOVES_TO_DRAW} moves without a capture"
        )
