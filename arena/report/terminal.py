"""Tables and sentences on stdout, in which a name is never markup or an escape sequence."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from arena.text import printable

_NARROWEST = 80  # below this, wrapped lines are better than figures with their digits cut off


class _Stdout(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with status 1, which means that a check failed


def say(text: str = "", style: str = "") -> None:
    """Print a paragraph. In a pipe it stays on one line, for grep."""
    _Stdout().print(Text(printable(text), style), soft_wrap=not sys.stdout.isatty())


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, text: Sequence[str] = ("Bot",)) -> None:
    _Stdout(width=max(_Stdout().width, _NARROWEST)).print(table_of(headings, rows, text=text), crop=False)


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

    def columns(self, columns: Mapping[str, Sequence[object]], text: Sequence[str] = ("Bot",)) -> None:
        """A table by its columns, without those that hold only blanks or zeros."""
        shown = {heading: cells for heading, cells in columns.items() if any(cells)}
        self.table(list(shown), zip(*shown.values(), strict=True), text)


TERMINAL = Printer()
