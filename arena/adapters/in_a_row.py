"""Drawing the games that are won with pieces in a row. OpenSpiel and Kaggle both have connect four."""

from arena.game.drawing import Grid
from arena.game.drawing.grid import Cell


def runs_through(cells: dict[Cell, str], cell: Cell, length: int) -> list[list[Cell]]:
    """The straight lines of at least that many equal pieces, of which the one on `cell` is one."""
    runs = []
    for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
        run = [cell]
        while cells.get(before := (run[0][0] - dx, run[0][1] - dy)) == cells[cell]:
            run.insert(0, before)
        while cells.get(after := (run[-1][0] + dx, run[-1][1] + dy)) == cells[cell]:
            run.append(after)
        runs.append(run)
    return [run for run in runs if len(run) >= length]


def connect_four(columns: range, rows: int, discs: dict[Cell, str], last_column: int | None, length: int) -> str:
    """`columns` are their labels, and `discs` the cells' colours. It marks the last disc, and a row of `length`."""
    board = Grid(len(columns), rows, "holes", column_labels=columns)
    for cell, colour in discs.items():
        board.put(cell, "disc", colour)
    if last_column is not None:
        top = min(cell for cell in discs if cell[0] == last_column)
        for run in runs_through(discs, top, length):
            board.line(run, "white")
        board.mark(top, "black")
    return board.svg()
