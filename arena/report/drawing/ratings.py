"""Each bot's rating as a dot in its interval, alone or beside the ratings' history."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from arena.report.chart_data import LARGE_FIELD, Course, Estimate, RatedBot, Scale, by_group
from arena.report.drawing.history import LOOKS, SEPARATE_GROUPS, draw_together
from arena.report.drawing.page import ACCENT, FAINT, MARGIN, MUTED, TOP, WASH, Page, row_height, text_width

OPEN_INTERVAL = "An arrow marks a side on which the results set no limit, as when a bot has won or lost every match."


def draw_ratings(page: Page, bots: Sequence[RatedBot], field: Sequence[RatedBot]) -> None:
    """`bots` are those of the `field` that are named."""
    is_large = len(field) > LARGE_FIELD
    right, height = _draw_rows(
        page, bots, page.across(3.6 if is_large else 6.0), 2.8 * is_large, [(ACCENT, "o")] * len(bots)
    )
    if is_large:
        _draw_field(page, right + 0.5, height, bots, [bot for bot in field if bot.group == bots[0].group])


def _draw_field(page: Page, left: float, height: float, named: Sequence[RatedBot], field: Sequence[RatedBot]) -> None:
    """Every bot's rating against its rank."""
    scale, places = Scale.around(bot.rating for bot in field), range(1, len(field) + 1)
    page.heading(left, f"All {len(field):,} bots" if len(by_group(named)) == 1 else f"All of group {field[0].group}")
    axes = page.panel(left + 0.45, TOP, page.across(4.4), height)
    axes.set(xlim=(-0.02 * len(field), 1.02 * len(field)), ylim=scale, xlabel="Rank")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    lows, highs = zip(*(scale.ends(bot.rating) for bot in field), strict=True)
    axes.fill_between(places, lows, highs, color=FAINT, alpha=0.45, linewidth=0, step="mid")
    axes.plot(places, [bot.rating.elo for bot in field], color=MUTED, linewidth=1.2)
    marked = {place: bot.rating.elo for place, bot in enumerate(field, 1) if bot in named}
    axes.plot(list(marked), list(marked.values()), "o", color=ACCENT, markersize=4)
    page.reach(left, TOP + height + 0.55)


def draw_overview(
    page: Page, bots: Sequence[RatedBot], field: Sequence[RatedBot], courses: Mapping[str, Course]
) -> None:
    groups = by_group(bots)
    followed = max(groups, key=len)
    looks = dict(zip(followed, LOOKS, strict=False))
    right, height = _draw_rows(page, bots, page.across(3.6), 2.8, [looks.get(bot, ("#80857b", "o")) for bot in bots])
    whose = f"Group {followed[0].group}" if len(groups) > 1 else "Elo"
    page.heading(right + 0.5, f"{whose} over time, with 95% bands")
    draw_together(page, right + 0.5, page.across(4.4), height, followed, field, courses)


def _draw_rows(
    page: Page, bots: Sequence[RatedBot], width: float, least_height: float, looks: Sequence[tuple[str, str]]
) -> tuple[float, float]:
    """Returns the right edge of what it drew, and its height."""
    groups = by_group(bots)
    rows: list[RatedBot | str] = []
    for group in groups:
        rows += [f"Group {group[0].group}", *group] if len(groups) > 1 else group
    height = page.down(max(least_height, len(rows) * row_height(len(rows))), 0.16 * len(rows))
    numbers = MARGIN + max(0.22, text_width(str(bot.rank) for bot in bots))
    left = numbers + 0.23 + max(0.4, text_width(bot.label for bot in bots))
    scale = Scale.around(bot.rating for bot in bots)
    axes = page.panel(left, TOP, width, height)
    axes.set(xlim=scale, ylim=(len(rows) - 0.5, -0.5), yticks=[], xlabel="Elo")
    axes.xaxis.set_major_locator(MaxNLocator(min(6, max(int(width / 0.55), 2)), integer=True, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    axes.tick_params(labeltop=len(rows) > 30, pad=1)
    page.heading(MARGIN, "Elo, with 95% intervals")
    for place, row in enumerate(rows):
        top = TOP + (place + 0.5) * height / len(rows)
        if isinstance(row, str):
            page.text(MARGIN, top, row, weight="bold", color=MUTED)
            axes.axhline(place, color=FAINT, linewidth=0.8, linestyle=":")
            page.note(SEPARATE_GROUPS)
        else:
            page.text(numbers, top, str(row.rank), ha="right", color=MUTED)
            page.text(numbers + 0.11, top, row.label)
            page.text(left + width + 0.6, top, row.rating.text, ha="right", weight="bold")
    places = [place for place, row in enumerate(rows) if not isinstance(row, str)]
    if len(bots) > 12:
        axes.barh(places[::2], scale.end - scale.start, 1, scale.start, color=WASH, zorder=0)
    for look, run in groupby(zip(looks, places, bots, strict=True), key=lambda entry: entry[0]):
        _draw_intervals(axes, {place: bot.rating for _, place, bot in run}, scale, *look)
    if any(None in bot.rating for bot in bots):
        page.note(OPEN_INTERVAL)
    page.reach(left + width + 0.6, TOP + height + 0.55)
    return left + width + 0.6, height


def _draw_intervals(axes: Axes, ratings: Mapping[int, Estimate], scale: Scale, colour: str, marker: str) -> None:
    lows, highs = zip(*map(scale.ends, ratings.values()), strict=True)
    axes.hlines(list(ratings), lows, highs, color=colour, linewidth=3.5, alpha=0.45)
    axes.plot([rating.elo for rating in ratings.values()], list(ratings), marker, color=colour, markersize=6.5)
    for place, rating in ratings.items():
        for limit, edge, arrow in ((rating.low, scale.start, "<"), (rating.high, scale.end, ">")):
            if limit is None:
                axes.plot(edge, place, arrow, color=colour, markerfacecolor="white", markersize=8, clip_on=False)
