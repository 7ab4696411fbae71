"""Ratings over the course of a tournament."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from arena.report.chart_data import (
    LARGE_FIELD,
    Course,
    History,
    RatedBot,
    Scale,
    by_group,
    field_spread,
)
from arena.report.drawing.page import ACCENT, FAINT, MARGIN, MUTED, WASH, Page, text_width
from arena.report.estimates import Estimate

# Okabe and Ito's colours, which colour-blind readers can tell apart, each with a shape of its own.
LOOKS = [("#0072b2", "o"), ("#d55e00", "s"), ("#009e73", "D"), ("#cc79a7", "^"), ("#e69f00", "v"), ("#4d4d4d", "P")]
LINE_HEIGHT = 0.17
SMALL_HEIGHT = 0.85
SEPARATE_GROUPS = "No results link these groups, so ratings compare only within a group."


def ticks_for(rating: Estimate, most: int) -> MaxNLocator:
    return MaxNLocator(most, integer=not rating.decimals, steps=[1, 2, 5, 10])


def with_lines(bots: Sequence[RatedBot], history: History) -> list[RatedBot]:
    """The bots that have a rating to follow. A lone fixed one would only be a level line."""
    found = [bot for bot in bots if bot.rating.is_known and history.courses[bot.name]]
    return [] if all(bot.rating.is_fixed for bot in found) else found


def draw_history(page: Page, bots: Sequence[RatedBot], field: Sequence[RatedBot], history: History) -> None:
    """Draw the ratings over time. `bots` are those of the `field` that may be named."""
    followed = with_lines(bots, history)
    if not followed:
        page.say("These results give only bounds, so there are no ratings to follow.")
        return
    page.heading(MARGIN, history.heading)
    is_one_group, top = len(by_group(bots)) == 1, page.top
    if page.is_narrow:  # it has no room for a panel each
        largest = max(by_group(followed), key=len)
        draw_together(page, MARGIN, page.across(7.2), page.down(3.8, 1.1), largest, field, history)
        if not is_one_group:
            page.note(f"This is group {largest[0].group}, which no results link with the others.")
    elif is_one_group and (len(followed) <= len(LOOKS) or len(field) > LARGE_FIELD):
        height = page.down(3.8, 1.1)
        draw_together(page, MARGIN, page.across(7.2), height, followed, field, history)
        top += height + 0.65
    if not page.is_narrow and (not is_one_group or len(followed) > len(LOOKS)):
        _draw_apart(page, top, followed, history, grouped=not is_one_group)
    if left_out := [bot for bot in bots if not bot.rating.is_known]:
        names = ", ".join(f"{bot.label} ({bot.rating.text})" for bot in left_out[:3])
        more = f" and {len(left_out) - 3} more" if len(left_out) > 3 else ""
        page.note(f"Only a bound is known for {names}{more}.")


def draw_together(
    page: Page,
    left: float,
    width: float,
    height: float,
    bots: Sequence[RatedBot],
    field: Sequence[RatedBot],
    history: History,
) -> None:
    """One panel: the first few bots in colour and named at the end of their lines, the others in grey."""
    shown = [history.courses[bot.name] for bot in bots]
    linked = [history.courses[bot.name] for bot in field if bot.group == bots[0].group]
    spread = field_spread(linked) if len(field) > LARGE_FIELD else {}
    # The final intervals are in the scale, so that a wobble within them looks as small as it is.
    values = [rating.value for course in (shown + linked if spread else shown) for rating in course.values()]
    scale = Scale.around([bots[0].rating._replace(low=min(values), high=max(values)), *(bot.rating for bot in bots)])
    axes = page.panel(left + 0.45, page.top, width - 0.45, height)
    axes.set(xlim=(0, history.matches), ylim=scale, xlabel="Matches counted")
    axes.xaxis.set_major_locator(MaxNLocator(min(5, max(int(width / 0.8), 1)), integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(ticks_for(bots[0].rating, min(8, max(int(height / 0.3), 2))))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(history.follows_versions, axis="y")
    if spread:
        _draw_spread(page, axes, spread)
    else:
        others = [[(matches, rating.value) for matches, rating in course.items()] for course in shown[len(LOOKS) :]]
        axes.add_collection(LineCollection(others, colors=FAINT, linewidths=0.7), autolim=False)
    leaders = bots[: len(LOOKS)]
    ends = [page.top + height * (1 - scale.percent(bot.rating.value) / 100) for bot in leaders]
    tops = apart(ends, page.top + height)
    for bot, course, (colour, marker), end, top in zip(leaders, shown, LOOKS, ends, tops, strict=False):
        if not history.follows_versions:  # the level that the estimate closes in on, so that it reads as no progress
            axes.axhline(bot.rating.value, color=colour, linewidth=0.8, linestyle=(0, (1, 2)), alpha=0.8)
        _draw_line(axes, course, colour)
        axes.plot(history.matches, bot.rating.value, marker, color=colour, markersize=5.5, clip_on=False, zorder=4)
        page.line((left + width + 0.08, left + width + 0.26), (end, top), colour)
        page.text(left + width + 0.3, top, bot.label)
    page.reach(left + width + 0.3 + text_width(bot.label for bot in leaders), page.top + height + 0.5)


def _draw_spread(page: Page, axes: Axes, spread: Mapping[int, Sequence[float]]) -> None:
    lowest, lower, median, upper, highest = zip(*spread.values(), strict=True)
    axes.fill_between(list(spread), lowest, highest, color=FAINT, alpha=0.2, linewidth=0)
    axes.fill_between(list(spread), lower, upper, color=FAINT, alpha=0.5, linewidth=0)
    axes.plot(list(spread), median, color=MUTED, linewidth=0.8)
    page.note(
        "The grey line is the median of the whole field, the darker band its middle half, and the lighter all of it."
    )


def apart(tops: Sequence[float], bottom: float) -> list[float]:
    """Move labels, listed from the top, just far enough apart to be read."""
    spread: list[float] = []
    for top in tops:
        spread.append(max(top, spread[-1] + LINE_HEIGHT) if spread else top)
    return [min(top, bottom - LINE_HEIGHT * (len(spread) - 1 - place)) for place, top in enumerate(spread)]


def _draw_line(axes: Axes, course: Course, colour: str) -> None:
    axes.plot(list(course), [rating.value for rating in course.values()], color=colour, linewidth=1.7, zorder=3)


def _draw_apart(page: Page, start: float, bots: Sequence[RatedBot], history: History, *, grouped: bool) -> None:
    """A small panel for each bot."""
    titles = [f"{bot.rank}. {bot.label}" + (f" (group {bot.group})" if grouped else "") for bot in bots]
    columns = 3 if len(bots) <= 12 else 4 if len(bots) <= 24 else 5
    width = max(1.7, text_width(titles, 8) + 0.5)
    for place, (bot, title) in enumerate(zip(bots, titles, strict=True)):
        row, column = divmod(place, columns)
        left, top = MARGIN + 0.35 + column * (width + 0.5), start + 0.2 + row * (SMALL_HEIGHT + 0.36)
        page.text(left, top - 0.1, title, size=8)
        page.text(left + width, top - 0.1, bot.rating.text, size=8, weight="bold", ha="right")
        _draw_small(page, left, top, width, history.courses[bot.name], history.matches)
    page.note(f"Each panel has its own scale, and runs to match {history.matches:,}. The band is the 95% interval.")
    if grouped:
        page.note(SEPARATE_GROUPS)


def _draw_small(page: Page, left: float, top: float, width: float, course: Course, last: int) -> None:
    scale = Scale.around(course.values())
    axes = page.panel(left, top, width, SMALL_HEIGHT)
    axes.set(xlim=(0, last), ylim=scale)
    axes.set_axis_off()  # sixty sets of ticks would take seconds to draw
    axes.axhspan(*scale, color=WASH, zorder=0)
    lows, highs = zip(*map(scale.ends, course.values()), strict=True)
    if len(course) == 1:
        axes.vlines(list(course), lows, highs, color=ACCENT, alpha=0.25, linewidth=14)
    axes.fill_between(list(course), lows, highs, color=ACCENT, alpha=0.2, linewidth=0)
    _draw_line(axes, course, ACCENT)
    for level, level_top in ((scale.end, top + 0.05), (scale.start, top + SMALL_HEIGHT - 0.05)):
        page.text(left - 0.05, level_top, course[max(course)].figure(level), size=7, color=MUTED, ha="right")
    page.reach(left + width, top + SMALL_HEIGHT + 0.15)
