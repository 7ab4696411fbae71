"""Each bot's rating as a dot in its interval, alone or beside the ratings' history."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from arena.report.chart_data import LARGE_FIELD, History, RatedBot, Scale, by_group
from arena.report.drawing.history import LOOKS, SEPARATE_GROUPS, draw_together, ticks_for, with_lines
from arena.report.drawing.page import ACCENT, FAINT, MARGIN, MUTED, WASH, Page, row_height, text_width

_PLAIN = ("#80857b", "o")


def draw_ratings(page: Page, bots: Sequence[RatedBot], field: Sequence[RatedBot]) -> None:
    """Draw each rating in its interval. `bots` are those of the `field` that are named."""
    looks = dict.fromkeys(bots, (ACCENT, "o"))
    if len(field) <= LARGE_FIELD or page.is_narrow:
        _draw_rows(page, bots, page.across(6.0), 1.2, looks)
    else:
        right, height = _draw_rows(page, bots, page.across(3.6), 2.8, looks)
        _draw_field(page, right + 0.5, height, bots, [bot for bot in field if bot.group == bots[0].group])


def _draw_field(page: Page, left: float, height: float, named: Sequence[RatedBot], field: Sequence[RatedBot]) -> None:
    """Every bot's rating against its rank."""
    scale, places = Scale.around(bot.rating for bot in field), range(1, len(field) + 1)
    page.heading(left, f"All {len(field):,} bots" if len(by_group(named)) == 1 else f"All of group {field[0].group}")
    axes = page.panel(left + 0.45, page.top, page.across(4.4), height)
    axes.set(xlim=(-0.02 * len(field), 1.02 * len(field)), ylim=scale, xlabel="Rank")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    lows, highs = zip(*(scale.ends(bot.rating) for bot in field), strict=True)
    axes.fill_between(places, lows, highs, color=FAINT, alpha=0.45, linewidth=0, step="mid")
    known = {place: bot.rating.value for place, bot in enumerate(field, 1) if bot.rating.is_known}
    axes.plot(list(known), list(known.values()), color=MUTED, linewidth=1.2)
    marked = {place: elo for place, elo in known.items() if field[place - 1] in named}
    axes.plot(list(marked), list(marked.values()), "o", color=ACCENT, markersize=4)
    page.reach(left, page.top + height + 0.55)


def draw_overview(page: Page, bots: Sequence[RatedBot], field: Sequence[RatedBot], history: History) -> None:
    groups = by_group(bots)
    followed = with_lines(max(groups, key=len), history)
    if not followed or page.is_narrow:
        draw_ratings(page, bots, field)
        return
    right, height = _draw_rows(
        page, bots, page.across(5.0 if len(bots) > 30 else 4.0), 2.4, dict(zip(followed, LOOKS, strict=False))
    )
    page.heading(right + 0.5, history.heading + (f", in group {followed[0].group}" if len(groups) > 1 else ""))
    draw_together(page, right + 0.5, page.across(4.0), height, followed, field, history)


def _draw_rows(
    page: Page, bots: Sequence[RatedBot], width: float, least_height: float, looks: Mapping[RatedBot, tuple[str, str]]
) -> tuple[float, float]:
    """Returns the right edge of what it drew, and its height."""
    groups = by_group(bots)
    rows: list[RatedBot | str] = []
    for group in groups:
        rows += [f"Group {group[0].group}", *group] if len(groups) > 1 else group
    height = page.down(max(least_height, len(rows) * row_height(len(rows))), 0.16 * len(rows))
    numbers = MARGIN + text_width(str(bot.rank) for bot in bots)
    left = numbers + 0.23 + max(0.4, text_width(bot.label for bot in bots))
    right = left + width + 0.15 + text_width((bot.rating.text for bot in bots), weight="bold")
    scale = Scale.around(bot.rating for bot in bots)
    axes = page.panel(left, page.top, width, height)
    axes.set(xlim=scale, ylim=(len(rows) - 0.5, -0.5), yticks=[])
    heading = f"{bots[0].rating.name}, with 95% intervals"
    axes.set_xlabel(bots[0].rating.name if page.has_headings else heading)
    axes.xaxis.set_major_locator(ticks_for(bots[0].rating, min(6, max(int(width / 0.55), 2))))
    axes.grid(axis="x")
    axes.tick_params(labeltop=len(rows) > 30 and page.has_headings, pad=0)
    page.heading(MARGIN, heading)
    for place, row in enumerate(rows):
        top = page.top + (place + 0.5) * height / len(rows)
        if isinstance(row, str):
            page.text(MARGIN, top, row, weight="bold", color=MUTED)
            axes.axhline(place, color=FAINT, linewidth=0.8, linestyle=":")
            page.note(SEPARATE_GROUPS)
        else:
            page.text(numbers, top, str(row.rank), ha="right", color=MUTED)
            page.text(numbers + 0.11, top, row.label)
            page.text(right, top, row.rating.text, ha="right", weight="bold")
            _draw_rating(axes, place, row, scale, *looks.get(row, _PLAIN), is_crowded=len(rows) > 30)
            if row.remark:
                _write_remark(axes, place, row, scale, width)
    places = [place for place, row in enumerate(rows) if not isinstance(row, str)]
    if len(bots) > 12:
        axes.barh(places[::2], scale.end - scale.start, 1, scale.start, color=WASH, zorder=0)
    page.reach(right, page.top + height + 0.45)
    return right, height


def _draw_rating(
    axes: Axes, place: int, bot: RatedBot, scale: Scale, colour: str, marker: str, *, is_crowded: bool
) -> None:
    """A dot in its interval, or else an arrow that starts at the bound."""
    rating = bot.rating
    ends = scale.ends(rating)
    if rating.is_known:
        axes.plot(ends, (place, place), color=colour, linewidth=3.5, alpha=0.45, solid_capstyle="butt")
        axes.plot(rating.value, place, marker, color=colour, markersize=4 if is_crowded else 6.5)
        return
    axes.plot(ends, (place, place), color=colour, linewidth=1.4, linestyle=(0, (3, 1.5)))
    for limit, end, arrow in zip((rating.low, rating.high), ends, "<>", strict=True):
        if limit is None:
            axes.plot(end, place, arrow, color=colour, markersize=6, clip_on=False)
        else:
            axes.plot(end, place, "|", color=colour, markersize=10, markeredgewidth=2.2)


def _write_remark(axes: Axes, place: int, bot: RatedBot, scale: Scale, width: float) -> None:
    """On the free side of a bound or a fixed rating, if there is room."""
    low, high = scale.ends(bot.rating)
    room_left, room_right = scale.percent(low) / 100 * width, (1 - scale.percent(high) / 100) * width
    if text_width([bot.remark], 8) + 0.12 < max(room_left, room_right):
        at, offset, side = (low, -7, "right") if room_left > room_right else (high, 7, "left")
        style: dict[str, Any] = {"ha": side, "va": "center_baseline", "size": 8, "color": MUTED}
        axes.annotate(bot.remark, (at, place), (offset, 0), textcoords="offset points", **style)
