"""Ratings over the course of a tournament, with their intervals as bands."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from arena.report.chart_data import (
    LARGE_FIELD,
    Course,
    Estimate,
    RatedBot,
    Scale,
    by_group,
    field_spread,
    history_scale,
)
from arena.report.drawing.page import ACCENT, FAINT, MARGIN, MUTED, TOP, WASH, Page, text_width

# Okabe and Ito's colours, which colour-blind readers can tell apart, each with a shape of its own.
LOOKS = [("#0072b2", "o"), ("#d55e00", "s"), ("#009e73", "D"), ("#cc79a7", "^"), ("#e69f00", "v"), ("#4d4d4d", "P")]
LINE_HEIGHT = 0.17
SMALL_HEIGHT = 0.85
OPEN_BAND = "A band that fills its side of the chart has no limit there."
SEPARATE_GROUPS = "No results link these groups, so ratings compare only within a group."


def draw_history(
    page: Page, bots: Sequence[RatedBot], field: Sequence[RatedBot], courses: Mapping[str, Course]
) -> None:
    """`bots` are those of the `field` that may be named."""
    page.heading(MARGIN, "Elo as the matches were played, with 95% bands")
    is_one_group, top = len(by_group(bots)) == 1, TOP
    if is_one_group and (len(bots) <= len(LOOKS) or len(field) > LARGE_FIELD):
        height = page.down(3.8, 1.1)
        draw_together(page, MARGIN, page.across(7.2), height, bots, field, courses)
        top += height + 0.65
    if not is_one_group or len(bots) > len(LOOKS):
        _draw_apart(page, top, bots, courses)


def draw_together(
    page: Page,
    left: float,
    width: float,
    height: float,
    bots: Sequence[RatedBot],
    field: Sequence[RatedBot],
    courses: Mapping[str, Course],
) -> None:
    """One panel: the first few bots in colour and named at the end of their lines, the others in grey."""
    shown = [courses[bot.name] for bot in bots]
    linked = [courses[bot.name] for bot in field if bot.group == bots[0].group]
    spread = field_spread(linked) if len(field) > LARGE_FIELD else {}
    ends_of_field = [{matches: Estimate(elos[2], elos[0], elos[-1]) for matches, elos in spread.items()}] * bool(spread)
    scale, last = history_scale(shown + ends_of_field), max(shown[0])
    axes = page.panel(left + 0.45, TOP, width - 0.45, height)
    axes.set(xlim=(0, last), ylim=scale, xlabel="Matches played")
    axes.xaxis.set_major_locator(MaxNLocator(min(5, max(int(width / 0.8), 1)), integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(axis="y")
    others = [[(matches, rating.elo) for matches, rating in course.items()] for course in shown[len(LOOKS) :]]
    if spread:
        _draw_spread(page, axes, spread)
    else:
        axes.add_collection(LineCollection(others, colors=FAINT, linewidths=0.7), autolim=False)
    leaders = bots[: len(LOOKS)]
    ends = [TOP + height * (1 - scale.percent(bot.rating.elo) / 100) for bot in leaders]
    opacity = 0.06 if others else 0.14  # the leaders of a large field are close, and their bands pile up
    for bot, (colour, marker), end, top in zip(leaders, LOOKS, ends, _apart(ends, TOP + height), strict=False):
        _draw_course(page, axes, courses[bot.name], scale, colour, opacity)
        axes.plot(last, bot.rating.elo, marker, color=colour, markersize=5.5, clip_on=False, zorder=4)
        page.line((left + width + 0.08, left + width + 0.26), (end, top), colour)
        page.text(left + width + 0.3, top, bot.label)
    page.reach(left + width + 0.3 + text_width(bot.label for bot in leaders), TOP + height + 0.55)


def _draw_spread(page: Page, axes: Axes, spread: Mapping[int, Sequence[float]]) -> None:
    lowest, lower, median, upper, highest = zip(*spread.values(), strict=True)
    axes.fill_between(list(spread), lowest, highest, color=FAINT, alpha=0.2, linewidth=0)
    axes.fill_between(list(spread), lower, upper, color=FAINT, alpha=0.5, linewidth=0)
    axes.plot(list(spread), median, color=MUTED, linewidth=0.8)
    page.note(
        "The grey line is the median of the whole field, the darker band its middle half, and the lighter all of it."
    )


def _apart(tops: Sequence[float], bottom: float) -> list[float]:
    """Move labels, listed from the top, just far enough apart to be read."""
    spread: list[float] = []
    for top in tops:
        spread.append(max(top, spread[-1] + LINE_HEIGHT) if spread else top)
    return [min(top, bottom - LINE_HEIGHT * (len(spread) - 1 - place)) for place, top in enumerate(spread)]


def _draw_course(page: Page, axes: Axes, course: Course, scale: Scale, colour: str, opacity: float) -> None:
    lows, highs = zip(*map(scale.ends, course.values()), strict=True)
    if len(course) == 1:
        axes.vlines(list(course), lows, highs, color=colour, alpha=0.25, linewidth=14)
    axes.fill_between(list(course), lows, highs, color=colour, alpha=opacity, linewidth=0)
    axes.plot(list(course), [rating.elo for rating in course.values()], color=colour, linewidth=1.5, zorder=3)
    if any(None in rating for rating in course.values()):
        page.note(OPEN_BAND)


def _draw_apart(page: Page, start: float, bots: Sequence[RatedBot], courses: Mapping[str, Course]) -> None:
    """A small panel for each bot."""
    grouped = len(by_group(bots)) > 1
    titles = [f"{bot.rank}. {bot.label}" + (f" (group {bot.group})" if grouped else "") for bot in bots]
    columns = 3 if len(bots) <= 12 else 4 if len(bots) <= 24 else 5
    width = max(1.7, text_width(titles, 8) + 0.5)
    for place, (bot, title) in enumerate(zip(bots, titles, strict=True)):
        row, column = divmod(place, columns)
        left, top = MARGIN + 0.35 + column * (width + 0.5), start + 0.2 + row * (SMALL_HEIGHT + 0.36)
        page.text(left, top - 0.1, title, size=8)
        page.text(left + width, top - 0.1, bot.rating.text, size=8, weight="bold", ha="right")
        _draw_small(page, left, top, width, courses[bot.name])
    page.note(
        f"Each panel has its own Elo scale, and runs from the first match to match {max(courses[bots[0].name]):,}."
    )
    if grouped:
        page.note(SEPARATE_GROUPS)


def _draw_small(page: Page, left: float, top: float, width: float, course: Course) -> None:
    scale, last = history_scale([course]), max(course)
    axes = page.panel(left, top, width, SMALL_HEIGHT)
    axes.set(xlim=(0, last), ylim=scale)
    axes.set_axis_off()  # sixty sets of ticks would take seconds to draw
    axes.axhspan(*scale, color=WASH, zorder=0)
    _draw_course(page, axes, course, scale, ACCENT, 0.2)
    for level, level_top in ((scale.end, top + 0.05), (scale.start, top + SMALL_HEIGHT - 0.05)):
        page.text(left - 0.05, level_top, f"{level:.0f}", size=7, color=MUTED, ha="right")
    page.reach(left + width, top + SMALL_HEIGHT + 0.15)
