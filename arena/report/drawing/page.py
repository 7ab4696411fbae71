"""The page that a chart is drawn on, and the look that all charts share.

Everything is placed in inches from the top left corner, and the page grows to fit: a layout engine would
draw each chart twice. Only a chart that must have a given size is laid out a second time.
"""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox

INK, MUTED, FAINT, WASH, ACCENT = "#22261f", "#62665c", "#b9bdb4", "#f6f6f2", "#17644a"
RULE = "#e6e6e0"
MARGIN = 0.3
_BARE_MARGIN = 0.06
_LOW_PAGE = 3.5
"""Inches. A page that is lower has no room for its panels' headings."""
_NARROW_PAGE = 5.5
"""Inches. A page that is narrower has room for one panel."""
_SMALLEST_TYPE = 0.8
"""To meet a size, panels shrink before the type falls below this share of its usual size."""
_SMALLEST_PANEL = 0.25

Size = tuple[float, float]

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
    "grid.color": RULE,
    "xtick.color": FAINT,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "ytick.major.size": 0,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "pdf.fonttype": 42,  # publishers reject the default, Type 3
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
    """One chart's figure, which grows as it is drawn on.

    Without a title it is a figure for a paper, whose caption says the rest, and all its space goes to the plot.

    `size` is the size in inches that it must have, if any.
    """

    def __init__(self, title: str, subtitle: str, size: Size | None = None, panel_scale: Size = (1, 1)) -> None:
        self.size = size
        self.has_headings = bool(title) and (size is None or size[1] >= _LOW_PAGE)
        self.is_narrow = size is not None and size[0] < _NARROW_PAGE
        self.top = 1.3 if self.has_headings else 0.85 if title else _BARE_MARGIN
        """Where the panels start."""
        self._margin = MARGIN if title else _BARE_MARGIN
        self.figure = Figure()
        self._from_corner = Affine2D()
        self._inches = self._from_corner + self.figure.transFigure
        self._title, self._subtitle, self._panel_scale = title, subtitle, panel_scale
        self._width, self._height = MARGIN, self.top
        self._flexible = [0.0, 0.0]
        self._panels: list[tuple[Axes, Bbox]] = []
        self._notes: list[str] = []

    def across(self, width: float) -> float:
        """A panel's width, which may change to meet a size."""
        self._flexible[0] += width
        return width * self._panel_scale[0]

    def down(self, height: float, least: float) -> float:
        self._flexible[1] += height
        return max(height * self._panel_scale[1], least)

    def resized(self) -> Page:
        """A blank page, on which the same chart comes out close to the shape that it must have."""
        assert self.size
        size, room = self.size, self.size[0] / _SMALLEST_TYPE - 2 * self._margin
        note_lines = sum(math.ceil(text_width([note], 8) / (0.9 * room)) for note in self._notes)
        natural = self._outer_size(0.18 * note_lines)
        zoom = max(min(size[0] / natural[0], size[1] / natural[1]), _SMALLEST_TYPE)
        across, down = (
            max(1 + (wanted / zoom - now) / (flexible or 1), _SMALLEST_PANEL)
            for wanted, now, flexible in zip(size, natural, self._flexible, strict=True)
        )
        return Page(self._title, self._subtitle, size, (across, down))

    def _outer_size(self, more_height: float = 0) -> Size:
        """Everything is placed from `MARGIN` on, so a narrower margin is cut off the left."""
        return self._width - MARGIN + 2 * self._margin, self._height + more_height + self._margin / 2

    def text(self, left: float, top: float, text: str, **style: Any) -> None:
        self.figure.text(left, top, text, transform=self._inches, va="center_baseline", **style)

    def line(self, lefts: Sequence[float], tops: Sequence[float], colour: str) -> None:
        self.figure.add_artist(Line2D(lefts, tops, color=colour, linewidth=0.7, transform=self._inches))

    def heading(self, left: float, text: str) -> None:
        if self.has_headings:
            self.text(left, self.top - 0.27, text, size=10, weight="bold")
            self.reach(left + text_width([text], 10, "bold"), self.top)

    def say(self, text: str) -> None:
        """A sentence in place of a chart."""
        self.text(MARGIN, self.top + 0.2, text, size=11)
        self.reach(7, self.top + 0.7)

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
        """With a size, the page is scaled to fit it, and then spread out in the direction that has room."""
        size = self.size
        if self._title:
            self._write_across(0.36, self._title, 15, weight="bold")
            self._write_across(0.64, self._subtitle, 9, color=MUTED)
        for note in self._notes:
            letters = int(0.95 * len(note) * (self._width - MARGIN) / text_width([note], 8))
            for line in textwrap.wrap(note, letters) if size else [note]:
                self.text(MARGIN, self._height + 0.12, line, size=8, color=MUTED)
                self.reach(MARGIN + text_width([line], 8), self._height + 0.18)
        width, height = self._outer_size()
        self.figure.set_size_inches(size or (width, height))
        self._from_corner.translate(self._margin - MARGIN, 0).scale(1 / width, -1 / height).translate(0, 1)
        for axes, place in self._panels:
            axes.set_position(place.transformed(self._from_corner))
        if size:
            self._zoom(min(size[0] / width, size[1] / height))
        return self.figure

    def _write_across(self, top: float, text: str, type_size: float, weight: str = "normal", color: str = INK) -> None:
        """A long line gets smaller type before it widens a page that has a size."""
        width = text_width([text], type_size, weight)
        shrink = min(max((self._width - MARGIN) / width, 0.65), 1) if self.size else 1
        self.text(MARGIN, top, text, size=type_size * shrink, weight=weight, color=color)
        self.reach(MARGIN + width * shrink, self.top)

    def _zoom(self, factor: float) -> None:
        """Scale what is measured in points, and so does not follow the page."""
        for artist in set(self.figure.findobj()):
            if isinstance(artist, Text):
                artist.set_fontsize(factor * artist.get_fontproperties().get_size_in_points())
            elif isinstance(artist, Line2D):
                artist.set(linewidth=factor * artist.get_linewidth(), markersize=factor * artist.get_markersize())
            elif isinstance(artist, Collection):
                artist.set_linewidth(factor * np.asarray(artist.get_linewidth()))
                if isinstance(artist, PathCollection):
                    artist.set_sizes(factor**2 * artist.get_sizes())
        for axes, _ in self._panels:
            axes.tick_params(labelsize=factor * STYLE["font.size"], pad=factor * 2)
            axes.xaxis.labelpad *= factor
