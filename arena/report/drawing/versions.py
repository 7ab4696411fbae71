"""A bot's rating from version to version, above a table of what each version was."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from arena.report.chart_data import RatedBot, Scale
from arena.report.drawing.history import apart, ticks_for
from arena.report.drawing.page import ACCENT, FAINT, MARGIN, MUTED, RULE, Page, text_width
from arena.report.estimates import Estimate
from arena.report.version_data import ChosenVersions, Progress, ShownVersion
from arena.text import count

_WIDTH = 7.6
_AXIS = 0.45
"""The room for the figures of the scale."""
_GAP = 0.22
_TYPE = 8
_LINE = 0.15
_LINES = 3
"""Of a note, at most."""
_ARGUMENTS_WIDTH = 2.0
_ROWS_TO_AN_INCH = 1.2
"""A page of a given size has no table if more would leave too little of it for the chart."""


def draw_versions(page: Page, chosen: ChosenVersions) -> None:
    width, top = page.across(_WIDTH), page.top
    rows = sum(len(bot.versions) for bot in chosen.bots)
    has_room_for_tables = page.size is None or (not page.is_narrow and rows <= _ROWS_TO_AN_INCH * page.size[1])
    for bot in chosen.bots:
        ratings = [version.rating for version in bot.versions if version.rating]
        heading = f"{bot.label}: {ratings[0].name} by version, with 95% intervals" if ratings else bot.label
        if page.has_headings or len(chosen.bots) > 1:
            top += 0 if page.has_headings else 0.35
            page.text(MARGIN, top - 0.27, heading, size=10, weight="bold")
        if ratings:
            top = _draw_panel(page, top, width, page.down(3.0 if len(chosen.bots) == 1 else 2.0, 0.9), bot, ratings)
        else:
            page.text(MARGIN, top + 0.1, "None of its versions has a rating yet.")
            top += 0.4
        if any(each.date or each.arguments or each.note for each in bot.versions) and has_room_for_tables:
            top = _draw_table(page, top + 0.1, width, bot.versions)
        page.reach(MARGIN + width, top)
        top += 0.6 if page.has_headings else 0
        if bot.left_out:
            page.note(f"The chart leaves out the first {count(bot.left_out, 'version')} of {bot.label}.")
    if chosen.left_out:
        page.note(f"It leaves out {count(chosen.left_out, 'other bot')} with several versions: choose with --bot.")


def _draw_panel(page: Page, top: float, width: float, height: float, bot: Progress, ratings: list[Estimate]) -> float:
    """Returns its bottom edge."""
    own = Scale.around(ratings)
    span = own.end - own.start
    # A bot that is far away would squeeze the versions together.
    landmarks = [each for each in bot.landmarks if own.start - span < each.rating.value < own.end + span]
    levels = [each.rating._replace(low=each.rating.value, high=each.rating.value) for each in landmarks]
    scale, pitch = Scale.around([*ratings, *levels]), (width - _AXIS) / len(bot.versions)
    scale = scale._replace(end=scale.end + 0.12 / height * (scale.end - scale.start))  # for the highest figure
    axes = page.panel(MARGIN + _AXIS, top, width - _AXIS, height)
    axes.set(xlim=(-0.5, len(bot.versions) - 0.5), ylim=scale)
    axes.yaxis.set_major_locator(ticks_for(ratings[0], min(7, max(int(height / 0.35), 2))))
    axes.grid(axis="y")
    labels = [version.label for version in bot.versions]
    step = int((text_width(labels) + 0.08) / pitch) + 1
    ticks = range((len(labels) - 1) % step, len(labels), step)
    axes.set_xticks(ticks, [labels[place] for place in ticks])
    axes.set_xlabel("Version" if page.has_headings else f"{ratings[0].name} by version, with 95% intervals")
    known = {
        place: each.rating.value for place, each in enumerate(bot.versions) if each.rating and each.rating.is_known
    }
    axes.plot(list(known), list(known.values()), color=ACCENT, linewidth=1.4, zorder=3)
    has_room = text_width([rating.text for rating in ratings], weight="bold") + 0.08 < pitch
    for place, version in enumerate(bot.versions):
        _draw_version(axes, place, version, scale, pitch, has_room=has_room)
    _draw_landmarks(page, axes, (MARGIN + width, top, height), landmarks, scale)
    return top + height + 0.5


def _draw_version(axes: Axes, place: int, version: ShownVersion, scale: Scale, pitch: float, *, has_room: bool) -> None:
    """A dot in its interval, an arrow that starts at a bound, or why there is neither."""
    rating = version.rating
    if rating is None:
        middle = (scale.start + scale.end) / 2
        axes.text(place, middle, version.remark, size=_TYPE, color=MUTED, rotation=90, ha="center", va="center")
        return
    low, high = scale.ends(rating)
    if rating.is_known:
        thickness = min(7, 30 * pitch)
        axes.plot((place, place), (low, high), color=ACCENT, linewidth=thickness, alpha=0.3, solid_capstyle="butt")
        axes.plot(place, rating.value, "o", color=ACCENT, markersize=min(6.5, 28 * pitch), zorder=4)
    else:
        level, edge, arrow = (high, low, "v") if rating.low is None else (low, high, "^")
        axes.plot((place, place), (low, high), color=ACCENT, linewidth=1.4, linestyle=(0, (3, 1.5)))
        axes.plot(place, level, "_", color=ACCENT, markersize=10, markeredgewidth=2.2)
        axes.plot(place, edge, arrow, color=ACCENT, markersize=6, clip_on=False)
    if has_room:
        at, offset = (low, -9) if rating.high is None else (high, 8)
        style: dict[str, Any] = {"ha": "center", "va": "center", "weight": "bold"}
        axes.annotate(rating.text, (place, at), (0, offset), textcoords="offset points", **style)


def _draw_landmarks(
    page: Page, axes: Axes, edge: tuple[float, float, float], landmarks: Sequence[RatedBot], scale: Scale
) -> None:
    """A level line for each, named beyond the panel's right `edge`, which is given with its top and its height."""
    right, top, height = edge
    ends = [top + height * (1 - scale.percent(bot.rating.value) / 100) for bot in landmarks]
    for bot, end, label_top in zip(landmarks, ends, apart(ends, top + height), strict=True):
        label = f"{bot.label} {bot.rating.text}"
        axes.axhline(bot.rating.value, color=MUTED, linewidth=0.8, linestyle=(0, (1, 2)))
        page.line((right + 0.03, right + 0.14), (end, label_top), FAINT)
        page.text(right + 0.18, label_top, label, color=MUTED)
        page.reach(right + 0.18 + text_width([label]), top)


def _draw_table(page: Page, top: float, width: float, versions: Sequence[ShownVersion]) -> float:
    """Returns its bottom edge."""
    name = next((version.rating.name for version in versions if version.rating), "Rating")
    columns = {
        "Version": [[each.label] for each in versions],
        name: [[each.rating.text if each.rating else each.remark] for each in versions],
        "95% interval": [[each.rating.interval_text] if each.rating else [] for each in versions],
        "Date": [[each.date] if each.date else [] for each in versions],
        "Arguments": [_wrapped(each.arguments, _ARGUMENTS_WIDTH) for each in versions],
    }
    lefts, left = {}, MARGIN
    for heading, cells in columns.items():
        if any(cells):
            lefts[heading] = left
            left += text_width([heading, *(line for cell in cells for line in cell)], _TYPE) * 1.1 + _GAP
    right = max(MARGIN + width, left + 3) if any(each.note for each in versions) else MARGIN + width
    columns["Note"] = [_wrapped(each.note, right - left) for each in versions]
    if any(columns["Note"]):
        lefts["Note"] = left
    for heading, left in lefts.items():
        page.text(left, top, heading, size=_TYPE, color=MUTED, weight="bold")
    top += 0.13
    for row in range(len(versions)):
        page.line((MARGIN, right), (top, top), RULE if row else FAINT)
        for heading, left in lefts.items():
            for number, line in enumerate(columns[heading][row]):
                weight = "bold" if heading == name and versions[row].rating else "normal"
                page.text(left, top + 0.115 + number * _LINE, line, size=_TYPE, weight=weight)
        top += 0.07 + _LINE * max(len(cells[row]) for cells in columns.values())
    page.reach(right, top)
    return top + 0.05


def _wrapped(text: str, width: float) -> list[str]:
    """As a few lines that fit, however wide its letters are."""
    letters = int(len(text) * width / text_width([text], _TYPE)) if text else 1
    while True:
        lines = textwrap.wrap(text, max(letters, 2), max_lines=_LINES, placeholder="…", break_on_hyphens=False)
        if not lines or letters <= 2 or text_width(lines, _TYPE) <= width:
            return lines
        letters -= 1 + letters // 20
