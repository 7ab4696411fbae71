"""Tables and sentences as Markdown or LaTeX, in which a name is never markup."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping, Sequence

from arena.report.terminal import TERMINAL, Printer
from arena.text import printable

# With these go whatever would make a link of bare text, an emoji of :word:, or a list of a line.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$#@^{}]|:(?=\S)|(?<=www)\.|^[-+](?!\d)|(?<=\d)[.)](?= \S)", re.I)
_LATEX = str.maketrans(
    {char: rf"\{char}" for char in "#$%&_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # first in a row, these would be arguments of the \\ before it
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        '"': r"\texttt{\char34}",
    }
)


class _Document(Printer):
    def fits(self, columns: Mapping[str, Sequence[object]], text: Sequence[str] = ("Bot",)) -> bool:
        return True


class Markdown(_Document):
    def say(self, text: str = "", style: str = "") -> None:
        for line in filter(None, map(markdown_text, text.split("\n"))):
            _write(f"**{line}**" if style == "bold" else line, "")

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]], text: Sequence[str] = ("Bot",)) -> None:
        head, *body = ([markdown_text(str(cell)) for cell in row] for row in (headings, *rows))
        rule = [":---" if heading in text else "---:" for heading in headings]
        _write(*(f"| {' | '.join(cells)} |" for cells in (head, rule, *body)), "")


class Latex(_Document):
    """Plain `tabular`, which needs no package. Sentences become comments, since a paper has captions of its own."""

    def say(self, text: str = "", style: str = "") -> None:
        _write(*(f"% {latex_text(line)}" for line in text.split("\n") if line))

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]], text: Sequence[str] = ("Bot",)) -> None:
        kinds = "".join("l" if heading in text else "r" for heading in headings)

        def line(cells: Sequence[object]) -> str:
            return " & ".join(map(_latex_cell, cells, kinds)) + r" \\"

        rule = r"\hline"
        _write(rf"\begin{{tabular}}{{{kinds}}}", rule, line(headings), rule, *map(line, rows), rule)
        _write(r"\end{tabular}", "")


PRINTERS = {"table": TERMINAL, "markdown": Markdown(), "latex": Latex()}


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(" ".join(text.split())))


def latex_text(text: str) -> str:
    """The text with LaTeX's signs escaped. Hyphens in a row are kept apart, or they would join into a dash."""
    return re.sub("-(?=-)", "-{}", printable(" ".join(text.split())).translate(_LATEX))


def _latex_cell(cell: object, kind: str) -> str:
    text = latex_text(str(cell))
    return re.sub(r"-(?=\d)", "$-$", text) if kind == "r" else text


def _write(*lines: str) -> None:
    """Write to stdout as UTF-8, since a file's encoding must not depend on the terminal's."""
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stdout.buffer.flush()
