"""Boards that are made of cells."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import product

from arena.game.drawing.canvas import GOLD, Canvas, Spot, check_choice, paint, tag

Cell = tuple[int, int]
"""A column and a row, counted from 0 at the top left."""
Point = tuple[float, float]
"""The same, but it may lie between cells or beyond them."""
Shape = tuple[int, int, bool, bool]
"""The columns, the rows, whether the rows are slanted, and whether the board is flipped."""

CELL = 100
_HEXAGON_ROW = 87
# The colour of each style's frame, and of its cells or lines.
_STYLES = {
    "squares": ("#4a3320", "#f3e6c8"),
    "chequered": ("#4a3320", "#efdcb7"),
    "lines": ("#e2b866", "#4a3320"),
    "hexagons": ("#8a6a45", "#e2c58f"),
    "holes": ("#1f5fbf", "#0f2447"),
}


class Grid(Canvas):
    """A board whose cells are 100 wide. Each cell is a spot, named `(column, row)`, and so is each column, by number.

    >>> board = Grid(8, 8, "chequered", column_labels="abcdefgh", row_labels="87654321")
    >>> board.put((4, 7), "king", "white")
    >>> board.svg().spots[4, 7].label
    'e1'
    """

    def __init__(
        self,
        columns: int,
        rows: int,
        style: str = "squares",
        *,
        colour: str | None = None,
        column_labels: Iterable[object] = (),
        row_labels: Iterable[object] = (),
        flipped: bool = False,
        footer: float = 0,
    ) -> None:
        check_choice("style", style, _STYLES)
        self.columns, self.rows, self._style = columns, rows, style
        labels = tuple(map(str, column_labels)), tuple(map(str, row_labels))
        self._shape = columns, rows, style == "hexagons", flipped
        self._label_size = 10 + 2.1 * max(columns, rows)
        self._margin = round(self._label_size * 1.6 if any(labels) else 3 * max(columns, rows) + 4)
        if style == "hexagons":
            self._margin += 44
        far_x, far_y = _offset((columns - 1, rows - 1), *self._shape[:3], False)
        frame, usual = _STYLES[style]
        super().__init__(far_x + CELL + 2 * self._margin, far_y + CELL + 2 * self._margin + footer, frame)
        self._draw_cells(paint(colour or usual))
        self._draw_labels(*labels)
        self._spots |= _spots_of(self._shape, self._margin, labels)

    def centre(self, cell: Point) -> tuple[float, float]:
        """Its x and y."""
        x, y = _offset(cell, *self._shape)
        return x + self._margin + CELL / 2, y + self._margin + CELL / 2

    def put(self, cell: Cell, piece: str, colour: str = "white") -> None:
        self.piece(*self.centre(cell), piece, colour, 84 if self._style == "hexagons" else CELL)

    def shade(self, cell: Cell, colour: str = f"{GOLD}90") -> None:
        """Colour a cell, as for the last move. Do it before a piece is put there."""
        x, y = self.centre(cell)
        if self._style == "hexagons":
            self._use("hexagon", x=x, y=y, fill=paint(colour))
        else:
            self.box(x, y, CELL, CELL, colour)

    def mark(self, cell: Cell, colour: str = "red") -> None:
        """A dot, as on the piece that was played last."""
        x, y = self.centre(cell)
        self.add(tag("circle", cx=x, cy=y, r=14, fill=paint(colour)))

    def line(self, cells: Iterable[Point], colour: str = GOLD, width: float = 14) -> None:
        """Through the centres of these cells, as for a winning row."""
        points = " ".join("{:g},{:g}".format(*self.centre(cell)) for cell in cells)
        pen: dict[str, str | float] = {"stroke_linecap": "round", "stroke_linejoin": "round", "stroke_width": width}
        self.add(tag("polyline", points=points, fill="none", stroke=paint(colour), **pen))

    def _draw_cells(self, colour: str) -> None:
        start, width, height = self._margin, CELL * self.columns, CELL * self.rows
        if self._style == "lines":
            self._draw_lines(start + CELL // 2, self.columns - 1, self.rows - 1, colour)
        elif self._style == "hexagons":
            self._shapes.add("hexagon")
            row = "".join(tag("use", href="#hexagon", x=CELL * column) for column in range(self.columns))
            self.add(f'<defs><g id="row" fill="{colour}">{row}</g></defs>')
            for number in range(self.rows):
                self.add(
                    tag("use", href="#row", x=start + CELL / 2 * (number + 1), y=start + 50 + _HEXAGON_ROW * number)
                )
        elif self._style == "holes":
            for cell in product(range(self.columns), range(self.rows)):
                x, y = self.centre(cell)
                self.add(tag("circle", cx=x, cy=y, r=43, fill=colour))
        else:
            self.box(start + width / 2, start + height / 2, width, height, colour)
        if self._style == "squares":
            self._draw_lines(start, self.columns, self.rows, "#0005")
        elif self._style == "chequered":
            self.add(tag("path", d=_dark_squares(self._shape, start), fill="#b3855a"))

    def _draw_lines(self, start: int, across: int, down: int, colour: str) -> None:
        upright = (f"M{start + CELL * column} {start}v{CELL * down}" for column in range(across + 1))
        level = (f"M{start} {start + CELL * row}h{CELL * across}" for row in range(down + 1))
        thickness = 2 + max(across, down) / 8
        self.add(tag("path", d="".join([*upright, *level]), stroke=colour, stroke_width=thickness))

    def _draw_labels(self, of_columns: Sequence[str], of_rows: Sequence[str]) -> None:
        """Under the board, and to its left."""
        ink = "#4a3320" if self._style == "lines" else "#f3e6c8"
        is_flipped, reach = self._shape[3], CELL / 2 + self._margin - self._label_size * 0.8
        slant = 40 if self._style == "hexagons" else 0
        for column, label in enumerate(of_columns):
            x, y = self.centre((column, 0 if is_flipped else self.rows - 1))
            self.text(x + slant, y + reach, label, self._label_size, ink)
        for row, label in enumerate(of_rows):
            x, y = self.centre((self.columns - 1 if is_flipped else 0, row))
            self.text(x - reach, y, label, self._label_size, ink)


def _offset(cell: Point, columns: int, rows: int, is_slanted: bool, is_flipped: bool) -> Point:
    """From the cell at the top left."""
    column, row = (columns - 1 - cell[0], rows - 1 - cell[1]) if is_flipped else cell
    return (CELL * column + CELL // 2 * row, _HEXAGON_ROW * row) if is_slanted else (CELL * column, CELL * row)


@lru_cache(maxsize=8)
def _dark_squares(shape: Shape, margin: int) -> str:
    corners = (_offset(cell, *shape) for cell in product(range(shape[0]), range(shape[1])) if sum(cell) % 2)
    return "".join(f"M{margin + x} {margin + y}h{CELL}v{CELL}h-{CELL}z" for x, y in corners)


@lru_cache(maxsize=8)  # they are the same in each frame, and a large board has hundreds
def _spots_of(shape: Shape, margin: int, labels: tuple[Sequence[str], Sequence[str]]) -> dict[Hashable, Spot]:
    columns, rows, is_slanted, _ = shape
    height = _HEXAGON_ROW if is_slanted else CELL
    of_columns, of_rows = (dict(enumerate(each)) for each in labels)
    spots: dict[Hashable, Spot] = {}
    for column, row in product(range(columns), range(rows)):
        x, y = _offset((column, row), *shape)
        is_labelled = column in of_columns and row in of_rows
        label = of_columns[column] + of_rows[row] if is_labelled else f"column {column + 1}, row {row + 1}"
        spots[column, row] = Spot(margin + x, margin + y + (CELL - height) / 2, CELL, height, label)
        if row == 0 and not is_slanted:
            spots[column] = Spot(margin + x, margin, CELL, CELL * rows, f"column {of_columns.get(column, column + 1)}")
    return spots
