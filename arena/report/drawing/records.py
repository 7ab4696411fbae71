"""Who beat whom, and where each bot's points came from."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from arena.ratings.matchups import Floats
from arena.report.chart_data import RatedBot, percent
from arena.report.drawing.history import LOOKS
from arena.report.drawing.page import ACCENT, INK, MARGIN, MUTED, Page, row_height, text_width
from arena.text import common_format

LOSS_TO_WIN = LinearSegmentedColormap.from_list("wins", ["#a84a00", "#f2b06b", "#f1efe9", "#8dbde0", "#14558f"])
MAX_BOTS_WITH_NUMBERS = 24
_KEYS_IN_A_ROW = 3


class Measure(NamedTuple):
    """What the cells of a heat map hold."""

    heading: str
    low: float = 0
    high: float = 1
    text: Callable[[float], str] = percent
    marks: str = "△ ahead in most of their matches, ▽ behind in most; the larger the mark, the larger the share."

    @classmethod
    def of_scores(cls, scores: Collection[float]) -> Measure:
        form, low, high = common_format(scores), min(scores, default=0), max(scores, default=0)
        marks = "△ in the upper half of the range, ▽ in the lower; the larger the mark, the further out."
        if low == high:
            low, high = low - 1, high + 1
        return cls("Mean score of the row against the column", low, high, lambda score: format(score, form), marks)


def draw_head_to_head(
    page: Page, bots: Sequence[RatedBot], cells: Mapping[tuple[str, str], float], measure: Measure
) -> None:
    """A heat map of each bot against each other.

    On a narrow page the columns have numbers in place of names, and figures need no key.
    """
    values = np.array([[cells.get((bot.name, other.name), np.nan) for other in bots] for bot in bots])
    rates = (values - measure.low) / (measure.high - measure.low)
    numbered = len(bots) <= MAX_BOTS_WITH_NUMBERS
    cell, size = (min(0.8, max(0.36, 4.4 / len(bots))), 9) if numbered else (0.165, 8)
    labels = [f"{bot.label} ({place})" if page.is_narrow else bot.label for place, bot in enumerate(bots, 1)]
    names = text_width(labels, size)
    left, top = MARGIN + names + 0.1, page.top + (0.2 if page.is_narrow else 0.87 * names + 0.15)
    width = height = cell * len(bots)
    if page.is_narrow and numbered:
        width, height = max(page.across(width), 0.28 * len(bots)), page.down(height, 0.17 * len(bots))
    page.heading(MARGIN, measure.heading)
    axes = page.panel(left, top, width, height)
    axes.set(xlim=(0, len(bots)), ylim=(len(bots), 0))
    axes.set_axis_off()
    extent = (0, len(bots), len(bots), 0)
    axes.imshow(rates, LOSS_TO_WIN, vmin=0, vmax=1, extent=extent, interpolation="none", aspect="auto")
    edges = range(len(bots) + 1)
    for rule in (axes.hlines, axes.vlines):
        rule(edges, 0, len(bots), color="white", linewidth=2 if numbered else 0.7)
    for place, label in enumerate(labels):
        middle = (place + 0.5) / len(bots)
        page.text(left - 0.08, top + middle * height, label, size=size, ha="right")
        if page.is_narrow:
            page.text(left + middle * width, top - 0.1, str(place + 1), size=size, ha="center")
        else:
            page.text(left + middle * width, top - 0.06, label, size=size, rotation=60, rotation_mode="anchor")
    if numbered:
        _write_cells(axes, rates, values, measure, has_room=len(bots) <= 10 and width / len(bots) > 0.4)
    else:
        _mark_rates(axes, rates)
        page.note(measure.marks)
    if not page.is_narrow:
        _draw_key(page, left, top + height + 0.2, min(width, 3), measure)
        page.reach(left + width + names / 2, top + height + 0.6)
        page.note("The bots are in the order of their ranks.")
    if np.isnan(rates).sum() > len(bots):
        page.note("A blank cell means that the two have not met.")


def _write_cells(axes: Axes, rates: Floats, values: Floats, measure: Measure, *, has_room: bool) -> None:
    for row, column in np.argwhere(~np.isnan(rates)):
        colour = "white" if abs(rates[row, column] - 0.5) > 0.39 else INK
        text = measure.text(values[row, column]).removesuffix("" if has_room else "%")
        axes.text(column + 0.5, row + 0.5, text, color=colour, ha="center", va="center_baseline")


def _mark_rates(axes: Axes, rates: Floats) -> None:
    for cells, marker in ((rates > 0.5, "^"), (rates < 0.5, "v")):
        rows, columns = np.nonzero(cells)
        sizes = 70 * abs(rates[cells] - 0.5)
        axes.scatter(columns + 0.5, rows + 0.5, sizes, "white", marker=marker, edgecolors=INK, linewidths=0.3)


def _draw_key(page: Page, left: float, top: float, width: float, measure: Measure) -> None:
    key = page.panel(left, top, width, 0.1)
    key.imshow(np.linspace(0, 1, 64)[None], LOSS_TO_WIN, aspect="auto")
    key.set_axis_off()
    for share, align in ((0, "left"), (0.5, "center"), (1, "right")):
        label = measure.text(measure.low + share * (measure.high - measure.low))
        page.text(left + share * width, top + 0.22, label, size=8, color=MUTED, ha=align)


def draw_points(page: Page, bots: Sequence[RatedBot], points: Mapping[str, Any], items: Sequence[str]) -> None:
    """A column of bars for each item, all on one scale."""
    rows = {bot.label: points[bot.name] for bot in bots if bot.name in points}
    if page.is_narrow:
        _draw_stacked_points(page, rows, items)
        return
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


def _draw_stacked_points(page: Page, rows: Mapping[str, Any], items: Sequence[str]) -> None:
    """One bar for each bot, in the order of the key above them."""
    page.heading(MARGIN, "Points per deal")
    key_width = text_width(item.capitalize() for item in items) + 0.35
    left, top = MARGIN + text_width(rows) + 0.1, page.top + 0.2 * -(-len(items) // _KEYS_IN_A_ROW) + 0.05
    width, height = page.across(4.2), page.down(row_height(len(rows)) * len(rows), 0.17 * len(rows))
    axes = page.panel(left, top, width, height)
    axes.set(xlim=(0, max(row.total for row in rows.values()) or 1), ylim=(len(rows) - 0.5, -0.5))
    axes.set_axis_off()
    starts = np.zeros(len(rows))
    for place, (item, (colour, _)) in enumerate(zip(items, cycle(LOOKS))):
        values = [getattr(row, item) for row in rows.values()]
        axes.barh(range(len(rows)), values, 0.7, starts, color=colour, edgecolor="white", linewidth=0.5)
        starts = starts + values
        line, column = divmod(place, _KEYS_IN_A_ROW)
        key_left, key_top = MARGIN + column * key_width, page.top + 0.1 + 0.2 * line
        page.text(key_left, key_top, "■", color=colour)
        page.text(key_left + 0.16, key_top, item.capitalize())
        page.reach(key_left + key_width - 0.15, key_top)
    for place, (label, row) in enumerate(rows.items()):
        middle = top + (place + 0.5) * height / len(rows)
        page.text(MARGIN, middle, label)
        page.text(left + width + 0.48, middle, f"{row.total:.2f}", weight="bold", ha="right")
    page.reach(left + width + 0.48, top + height)
