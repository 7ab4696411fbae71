"""Tables and sentences on stdout, in which a name is never markup or an escape sequence."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.text import printable

_NARROWEST = 80  # below this, wrapped lines are better than figures with their digits cut off
_READABLE = 20  # letters of a name, which come before any lesser column
_GAP = 2


class _Stdout(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with status 1, which means that a check failed


def say(text: str = "", style: str = "") -> None:
    """Print a paragraph. In a pipe it stays on one line, for grep."""
    _Stdout().print(Text(printable(text), style), soft_wrap=not sys.stdout.isatty())


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, text: Sequence[str] = ("Bot",)) -> None:
    """Print a table. If even the names' first letters do not fit, the lines are longer than the terminal is wide."""
    body = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(headings, *body, strict=True)]
    if sum(widths) + _GAP * (len(widths) - 1) > _table_width():
        needed = _least_width(zip(headings, *body, strict=True), text, _READABLE // 2)
        _Stdout(width=max(_table_width(), needed)).print(table_of(headings, body, text=text), crop=False)
        return
    # Nothing has to fold, and rich would take a millisecond for each row of a large field.
    head, is_text = table_of(headings, (), text=text), [heading in text for heading in headings]
    for column, width in zip(head.columns, widths, strict=True):
        column.width = width
    _Stdout(width=_table_width()).print(head, crop=False)
    for row in body:
        print((" " * _GAP).join(map(_padded, row, widths, is_text)))


def _padded(cell: str, width: int, is_text: bool) -> str:
    room = " " * (width - cell_len(cell))
    return cell + room if is_text else room + cell


def _table_width() -> int:
    return max(_Stdout().width, _NARROWEST)


def _least_width(columns: Iterable[Sequence[object]], text: Sequence[str], letters: int) -> int:
    """Of a table whose `text` columns fold after so many letters. Each column starts with its heading."""
    widths = []
    for column in columns:
        widest = max(cell_len(printable(str(cell))) for cell in column)
        widths.append(min(widest, letters) if column[0] in text else widest)
    return sum(widths) + _GAP * (len(widths) - 1)


def table_of(headings: Sequence[str], rows: Iterable[Sequence[object]], *, text: Sequence[str] = ("Bot",)) -> Table:
    """The `text` columns fold when space runs short, so that no name is cut; the others are figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in headings:
        words = heading in text
        table.add_column(Text(heading), justify="left" if words else "right", no_wrap=not words, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    return table


class Printer:
    """Where the standings and statistics go. This one is the terminal; `markup.py` has others."""

    def say(self, text: str = "", style: str = "") -> None:
        say(text, style)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]], text: Sequence[str] = ("Bot",)) -> None:
        show_table(headings, rows, text=text)

    def fits(self, columns: Mapping[str, Sequence[object]], text: Sequence[str] = ("Bot",)) -> bool:
        """Whether there is room for this table, with readable names."""
        headed = ([heading, *cells] for heading, cells in columns.items())
        return _least_width(headed, text, _READABLE) <= _table_width()

    def columns(
        self, columns: Mapping[str, Sequence[object]], text: Sequence[str] = ("Bot",), lesser: Sequence[str] = ()
    ) -> None:
        """A table by its columns, without those that hold only blanks or zeros.

        The `lesser` columns go, in that order, for as long as the table does not fit.
        """
        shown = {heading: cells for heading, cells in columns.items() if any(cells)}
        for heading in lesser:
            if not self.fits(shown, text):
                shown.pop(heading, None)
        self.table(list(shown), zip(*shown.values(), strict=True), text)


TERMINAL = Printer()
