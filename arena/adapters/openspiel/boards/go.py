"""Go and hex, the games of stones."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import product
from string import ascii_lowercase
from typing import Any

from arena.adapters.openspiel.boards.board import FEWER_REPLAYS, DrawnBoard, Made
from arena.adapters.openspiel.boards.squares import cells_in
from arena.game.drawing import Grid
from arena.game.drawing.grid import Cell
from arena.game.game import Play

_GO_COLUMNS = "ABCDEFGHJKLMNOPQRST"
_SQUARE_STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1))
_HEXAGON_STEPS = (*_SQUARE_STEPS, (1, -1), (-1, 1))


class Go(DrawnBoard):
    replays = FEWER_REPLAYS

    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        size = self.parameters["board_size"]
        board = Grid(size, size, "lines", column_labels=_GO_COLUMNS[:size], row_labels=range(size, 0, -1))
        for cell in _star_points(size):
            board.mark(cell, "#4a3320")
        for cell, mark in self._stones(state).items():
            board.put(cell, "stone", "black" if mark == "X" else "white")
        for cell in self._cells_of(last.action) if last else ():
            board.mark(cell)
        return board.svg()

    def _stones(self, state: Any) -> dict[Cell, str]:
        return cells_in((line[3:] for line in str(state).splitlines()[2 : 2 + self.parameters["board_size"]]), "+")

    def _cells_of(self, action: int) -> list[Cell]:
        """A pass has none."""
        size = self.parameters["board_size"]
        return [(action % size, size - 1 - action // size)] if action < size * size else []

    def taps(self, state: Any, play: Play) -> list[Hashable]:
        return list(self._cells_of(play["action"]))

    def play_name(self, state: Any, play: Play) -> str | None:
        return str(play["name"][2:].capitalize())

    def move_words(self, made: Made) -> str:
        return made.name[2:].capitalize()

    def commentary(self, state: Any, last: Made, seat: int | None) -> str | None:
        words = super().commentary(state, last, seat)
        if not state.is_terminal() or not any(state.returns()):
            return words
        black, white = self.points(state)
        return f"{words}\nBy area, Black has {black:g} and White {white:g}, with komi."

    def points(self, state: Any) -> tuple[float, float]:
        """As Tromp and Taylor count: a side's stones, and the empty points that reach only those."""
        stones, size = self._stones(state), self.parameters["board_size"]
        empty = set(product(range(size), range(size))) - stones.keys()
        black, white = (
            _reached([cell for cell, mark in stones.items() if mark == own], empty, _SQUARE_STEPS).keys()
            for own in "XO"
        )
        handicap = self.parameters["handicap"] if self.parameters["handicap"] >= 2 else 0
        return len(black - white), len(white - black) + self.parameters["komi"] + handicap

    def reason(self, state: Any) -> str | None:
        if not any(map(self._cells_of, state.history()[-2:])):
            return "counted after two passes"
        is_at_limit = state.move_number() >= state.get_game().max_game_length()
        return "counted at the limit of moves" if is_at_limit else "a position was repeated"


def _star_points(size: int) -> list[Cell]:
    if size < 9 or size % 2 == 0:
        return []
    near, middle = 2 if size < 13 else 3, size // 2
    if size < 15:
        return [(middle, middle), *product((near, size - 1 - near), (near, size - 1 - near))]
    lines = (near, middle, size - 1 - near)
    return list(product(lines, lines))


def _reached(starts: Iterable[Cell], through: set[Cell], steps: Iterable[Cell]) -> dict[Cell, list[Cell]]:
    """Each cell that can be reached, with a shortest way to it. The nearest come first."""
    ways = {start: [start] for start in starts}
    waiting = list(ways)
    for x, y in waiting:
        for cell in ((x + dx, y + dy) for dx, dy in steps):
            if cell in through and cell not in ways:
                ways[cell] = [*ways[x, y], cell]
                waiting.append(cell)
    return ways


class Hex(DrawnBoard):
    """Black joins the top to the bottom, and White the left to the right."""

    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        rows = [line.split() for line in str(state).splitlines()]
        width, height = len(rows[0]), len(rows)
        board = Grid(width, height, "hexagons", column_labels=ascii_lowercase[:width], row_labels=range(1, height + 1))
        self._draw_edges(board)
        # With string_rep=explicit, a stone's letter also tells which edge it is joined to.
        stones = {cell: "black" if mark in "xXyz" else "white" for cell, mark in cells_in(rows, ".").items()}
        for cell, colour in stones.items():
            board.put(cell, "stone", colour)
        if last and state.is_terminal():
            axis, colour, far = (1, "black", height - 1) if last.seat == 0 else (0, "white", width - 1)
            own = {cell for cell in stones if stones[cell] == colour}
            ways = _reached(sorted(cell for cell in own if cell[axis] == 0), own, _HEXAGON_STEPS)
            board.line(next((way for cell, way in ways.items() if cell[axis] == far), []), "orange")
        for cell in self._cells_of(last.action, width, height) if last else ():
            board.mark(cell)
        return board.svg()

    def _draw_edges(self, board: Grid) -> None:
        """In the colour of the side that must reach them."""
        right, bottom = board.columns - 1, board.rows - 1
        for row in (-0.8, bottom + 0.8):
            board.line([(0, row), (right, row)], "black", 16)
        for column in (-0.72, right + 0.72):
            board.line([(column, 0), (column, bottom)], "white", 16)

    def _cells_of(self, action: int, width: int, height: int) -> list[Cell]:
        """The swap has none."""
        return [(action % width, action // width)] if action < width * height else []

    def taps(self, state: Any, play: Play) -> list[Hashable]:
        return list(self._cells_of(play["action"], self.parameters["num_cols"], self.parameters["num_rows"]))

    def reason(self, state: Any) -> str | None:
        return "its two edges are joined"
