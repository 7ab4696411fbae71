"""The page that a chart is drawn on, and the look that all charts share.

Everything is placed in inches from the top left corner, and the page grows to fit: a layout engine would
draw each chart twice.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox

INK, MUTED, FAINT, WASH, ACCENT = "#22261f", "#62665c", "#b9bdb4", "#f6f6f2", "#17644a"
MARGIN = 0.3
TOP = 1.35
"""Where the panels start, below the title and their own headings."""

STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # a `$` in a name is text
    "text.usetex": False,
    "axes.axisbelow": True,
    "axes.edgecolor": FAINT,
    "axes.formatter.useoffset": False,
    "axes.labelcolor": MUTED,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": "#e6e6e0",
    "xtick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "ytick.major.size": 0,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
    "svg.fonttype": "none",  # the viewer's fonts then supply the scripts that DejaVu lacks
    "svg.hashsalt": "arena",
}


def text_width(lines: Iterable[str], size: float = 9, weight: str = "normal") -> float:
    """The widest line, in inches."""
    font = FontProperties(size=size, weight=weight)
    return max(text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] for line in lines) / 72


def row_height(rows: int) -> float:
    return 0.36 if rows <= 12 else 0.26 if rows <= 30 else 0.19


class Page:
    def __init__(self, title: str, subtitle: str) -> None:
        self.figure = Figure()
        self._from_corner = Affine2D()
        self._inches = self._from_corner + self.figure.transFigure
        self._width = MARGIN + max(text_width([title], 15, "bold"), text_width([subtitle]))
        self._height = TOP
        self._panels: list[tuple[Axes, Bbox]] = []
        self._notes: list[str] = []
        self.text(MARGIN, 0.38, title, size=15, weight="bold")
        self.text(MARGIN, 0.66, subtitle, color=MUTED)

    def text(self, left: float, top: float, text: str, **style: Any) -> None:
        self.figure.text(left, top, text, transform=self._inches, va="center_baseline", **style)

    def line(self, lefts: Sequence[float], tops: Sequence[float], colour: str) -> None:
        self.figure.add_artist(Line2D(lefts, tops, color=colour, linewidth=0.7, transform=self._inches))

    def heading(self, left: float, text: str) -> None:
        self.text(left, TOP - 0.27, text, size=10, weight="bold")
        self.reach(left + text_width([text], 10, "bold"), TOP)

    def say(self, text: str) -> None:
        """A sentence in place of a chart."""
        self.text(MARGIN, TOP + 0.2, text, size=11)
        self.reach(7, TOP + 0.7)

    def note(self, text: str) -> None:
        """A line of small print below everything else."""
        if text not in self._notes:
            self._notes.append(text)

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._panels.append((axes, Bbox([[left, top + height], [left + width, top]])))
        self.reach(left + width, top + height)
        return axes

    def reach(self, right: float, bottom: float) -> None:
        """Make the page at least this large."""
        self._width, self._height = max(self._width, right), max(self._height, bottom)

    def finish(self) -> Figure:
        for note in self._notes:
            self.text(MARGIN, self._height + 0.12, note, size=8, color=MUTED)
            self.reach(MARGIN + text_width([note], 8), self._height + 0.18)
        width, height = self._width + MARGIN, self._height + MARGIN / 2
        self.figure.set_size_inches(width, height)
        self._from_corner.scale(1 / width, -1 / height).translate(0, 1)
        for axes, place in self._panels:
            axes.set_position(place.transformed(self._from_corner))
        return self.figure
