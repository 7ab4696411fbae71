"""Who beat whom, and where each bot's points came from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from arena.report.chart_data import RatedBot, percent
from arena.report.drawing.page import ACCENT, INK, MARGIN, MUTED, Page, row_height, text_width

LOSS_TO_WIN = LinearSegmentedColormap.from_list("wins", ["#a84a00", "#f2b06b", "#f1efe9", "#8dbde0", "#14558f"])
MAX_BOTS_WITH_NUMBERS = 24


def draw_head_to_head(page: Page, bots: Sequence[RatedBot], win_rates: Mapping[tuple[str, str], float]) -> None:
    rates = np.array([[win_rates.get((bot.name, other.name), np.nan) for other in bots] for bot in bots])
    numbered = len(bots) <= MAX_BOTS_WITH_NUMBERS
    cell, size = (min(0.8, max(0.36, 4.4 / len(bots))), 9) if numbered else (0.165, 8)
    names = text_width((bot.label for bot in bots), size)
    left, top, side = MARGIN + names + 0.1, page.top + 0.87 * names + 0.15, cell * len(bots)
    page.heading(MARGIN, "Share of matches that the row won against the column")
    axes = page.panel(left, top, side, side)
    axes.set(xlim=(0, len(bots)), ylim=(len(bots), 0))
    axes.set_axis_off()
    extent = (0, len(bots), len(bots), 0)
    axes.imshow(rates, LOSS_TO_WIN, vmin=0, vmax=1, extent=extent, interpolation="none", aspect="auto")
    edges = range(len(bots) + 1)
    for rule in (axes.hlines, axes.vlines):
        rule(edges, 0, len(bots), color="white", linewidth=2 if numbered else 0.7)
    for place, bot in enumerate(bots):
        middle = (place + 0.5) * cell
        page.text(left - 0.08, top + middle, bot.label, size=size, ha="right")
        page.text(left + middle, top - 0.06, bot.label, size=size, rotation=60, rotation_mode="anchor")
    (_write_rates if numbered else _mark_rates)(axes, rates)
    _draw_key(page, left, top + side + 0.2, min(side, 3))
    page.reach(left + side + names / 2, top + side + 0.6)
    if not numbered:
        page.note("△ won most of their matches, ▽ lost most; the larger the mark, the larger the share.")
    page.note("The bots are in the order of their ratings. A blank cell means that the two have not met.")


def _write_rates(axes: Axes, rates: np.typing.NDArray[np.float64]) -> None:
    for row, column in np.argwhere(~np.isnan(rates)):
        rate = rates[row, column]
        colour = "white" if abs(rate - 0.5) > 0.39 else INK
        text = percent(rate) if len(rates) <= 10 else percent(rate).removesuffix("%")
        axes.text(column + 0.5, row + 0.5, text, color=colour, ha="center", va="center_baseline")


def _mark_rates(axes: Axes, rates: np.typing.NDArray[np.float64]) -> None:
    for cells, marker in ((rates > 0.5, "^"), (rates < 0.5, "v")):
        rows, columns = np.nonzero(cells)
        sizes = 70 * abs(rates[cells] - 0.5)
        axes.scatter(columns + 0.5, rows + 0.5, sizes, "white", marker=marker, edgecolors=INK, linewidths=0.3)


def _draw_key(page: Page, left: float, top: float, width: float) -> None:
    key = page.panel(left, top, width, 0.1)
    key.imshow(np.linspace(0, 1, 64)[None], LOSS_TO_WIN, aspect="auto")
    key.set_axis_off()
    for share, align in ((0, "left"), (0.5, "center"), (1, "right")):
        page.text(left + share * width, top + 0.22, f"{share:.0%}", size=8, color=MUTED, ha=align)


def draw_points(page: Page, bots: Sequence[RatedBot], points: Mapping[str, Any], items: Sequence[str]) -> None:
    """A column of bars for each item, all on one scale."""
    rows = {bot.label: points[bot.name] for bot in bots if bot.name in points}
    pitch, top = row_height(len(rows)), page.top + 0.3
    columns = {item: [getattr(row, item) for row in rows.values()] for item in items}
    inches_per_point = 4.2 / max(sum(map(max, columns.values())), 1)
    left = MARGIN + text_width(rows) + 0.2
    page.heading(MARGIN, "Points per deal, by where they came from")
    for item, values in columns.items():
        width = max(max(values) * inches_per_point + 0.55, 0.95)
        axes = page.panel(left, top, width, pitch * len(rows))
        axes.set(xlim=(0, width / inches_per_point), ylim=(len(rows) - 0.5, -0.5))
        axes.set_axis_off()
        axes.barh(range(len(rows)), values, 0.62, color=ACCENT, alpha=0.8)
        page.text(left, top - 0.12, item.capitalize(), color=MUTED, weight="bold")
        for place, value in enumerate(values):
            page.text(left + value * inches_per_point + 0.05, top + (place + 0.5) * pitch, f"{value:.2f}", size=8)
        left += width
    page.text(left + 0.4, top - 0.12, "Total", color=MUTED, weight="bold", ha="right")
    for place, (label, row) in enumerate(rows.items()):
        page.text(MARGIN, top + (place + 0.5) * pitch, label)
        page.text(left + 0.4, top + (place + 0.5) * pitch, f"{row.total:.2f}", weight="bold", ha="right")
    page.reach(left + 0.4, top + pitch * len(rows) + 0.1)
