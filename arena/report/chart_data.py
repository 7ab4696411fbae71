"""What the charts show, worked out apart from how they are drawn."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from arena.errors import InputError
from arena.ratings.elo import MEAN
from arena.report.estimates import ELO, Estimate, estimate_name, estimates_of
from arena.results import Results
from arena.results.rows import Standing
from arena.store.records import LADDER
from arena.text import count, one_line, printable, suggestion

LABEL_LENGTH = 30
LARGE_FIELD = 80
"""With more bots than this, a chart names only the leaders."""
LEADERS = 24
MAX_CHOSEN = 120
_ARROW = 0.12
"""The least length of a bound's arrow, as a share of the span of all the limits."""
SETTLING_SHARE = 0.15
"""The first part of a history is mostly noise, and is not drawn."""


class Scale(NamedTuple):
    start: float
    end: float

    @classmethod
    def around(cls, estimates: Iterable[Estimate]) -> Self:
        """Holds every interval, with room to show an open side running off the edge."""
        estimates = list(estimates)
        values = [end for estimate in estimates for end in (estimate.low, estimate.high) if end is not None] or [MEAN]
        least_span = max((40 if each.name == ELO else 10**-each.decimals for each in estimates), default=40)
        span = max(max(values) - min(values), least_span)
        start, end = min(values) - 0.04 * span, max(values) + 0.04 * span
        for estimate in estimates:
            if estimate.low is None and estimate.high is not None:
                start = min(start, estimate.high - _ARROW * span)
            if estimate.high is None and estimate.low is not None:
                end = max(end, estimate.low + _ARROW * span)
        return cls(start, end)

    def ends(self, estimate: Estimate) -> tuple[float, float]:
        """An interval's two ends; an open one is the scale's."""
        return (
            self.start if estimate.low is None else estimate.low,
            self.end if estimate.high is None else estimate.high,
        )

    def percent(self, value: float) -> float:
        return round(100 * (value - self.start) / (self.end - self.start), 2)


class RatedBot(NamedTuple):
    name: str
    label: str
    group: int
    rank: int
    rating: Estimate
    remark: str = ""
    """Why it has no ordinary interval, where a few words can say so."""


Course = dict[int, Estimate]
"""A bot's rating, by the number of matches played in the tournament. It lacks the points with only a bound."""


class History(NamedTuple):
    courses: dict[str, Course]
    matches: int
    follows_versions: bool = False
    """On a ladder the bots change. Anywhere else only the estimates do."""
    name: str = ELO
    """Of the figure that it follows."""

    @property
    def heading(self) -> str:
        return f"{self.name} of the version in play" if self.follows_versions else "How the estimates settled"


def labels(names: Iterable[str]) -> dict[str, str]:
    """A short, distinct label for each name. The middle goes first, since versions differ at the end."""
    seen: Counter[str] = Counter()
    labelled = {}
    for name in names:
        label = printable(" ".join(name.split()))
        if len(label) > LABEL_LENGTH:
            label = f"{label[: LABEL_LENGTH - 11]}…{label[-10:]}"
        seen[label] += 1
        labelled[name] = label if seen[label] == 1 else f"{label} ({seen[label]})"
    return labelled


def percent(share: float) -> str:
    """A share as a whole percentage. 0% and 100% are kept for none and all."""
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"


def rated_bots(results: Results) -> list[RatedBot]:
    """The bots whose rating compares with another's, by group and best first."""
    standings = results.ranking.standings
    sizes = Counter(row.group for row in standings)
    is_solo = results.database.game.side_count == 1
    label = labels(row.bot for row in standings)
    return [
        RatedBot(row.bot, label[row.bot], row.group, row.rank, rating, _remark(row, rating))
        for row, rating in zip(standings, estimates_of(standings), strict=True)
        if rating and row.group is not None and row.rank is not None and (is_solo or sizes[row.group] > 1)
    ]


def _remark(row: Standing, rating: Estimate) -> str:
    if rating.is_known:
        return "fixed, as the reference" if rating.is_fixed else ""
    if row.wins == row.matches:
        return "won every match"
    return "lost every match" if row.share == 0 and rating.low is None else ""


def chosen_bots(bots: Sequence[RatedBot], names: Collection[str], top: int | None) -> list[RatedBot]:
    """The `top` best and those with these `names`. With neither, it is all, or the leaders of a large field."""
    rated = [bot.name for bot in bots]
    for name in names:
        if name not in rated:
            raise InputError(f"'{one_line(name)}' has no rating in this tournament: {suggestion(name, rated)}")
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    if top is None and not names:
        top = len(bots) if len(bots) <= LARGE_FIELD else LEADERS
    chosen = [bot for place, bot in enumerate(bots) if place < (top or 0) or bot.name in names]
    if len(chosen) > MAX_CHOSEN:
        raise InputError(f"a chart can name at most {MAX_CHOSEN} bots, not {len(chosen):,}")
    return chosen


def by_group(bots: Iterable[RatedBot]) -> list[list[RatedBot]]:
    groups = defaultdict(list)
    for bot in bots:
        groups[bot.group].append(bot)
    return list(groups.values())


def history(results: Results) -> History:
    """Each bot's rating over the course of the tournament.

    A bound tightens with every match, and a line of bounds would look like progress. So they are left out.
    """
    is_ladder, matches = results.database.settings.format == LADDER, results.completion.played
    final = {bot.name: bot.rating for bot in rated_bots(results)}
    courses: dict[str, Course] = {name: {} for name in final}
    for point in results.checkpoints():
        rating, last = Estimate.of(point), final.get(point.bot)
        is_settled = is_ladder or point.matches >= SETTLING_SHARE * matches
        if is_settled and rating and last and rating.is_known and rating.is_fixed == last.is_fixed:
            courses[point.bot][point.matches] = rating._replace(decimals=last.decimals)
    return History(courses, matches, is_ladder, estimate_name(results.database.game))


def field_spread(field: Iterable[Course]) -> dict[int, list[float]]:
    """The lowest rating, the three quartiles and the highest, by the number of matches played."""
    values = defaultdict(list)
    for course in field:
        for matches, rating in course.items():
            values[matches].append(rating.value)
    return {matches: np.quantile(values[matches], [0, 0.25, 0.5, 0.75, 1]).tolist() for matches in sorted(values)}


def point_sources(results: Results) -> dict[str, Any]:
    """Each bot's row of the game's table `points`, if it has one."""
    return {row.bot: row for row in results.table("points").rows} if results.database.game.storage.point_items else {}


def matches_played(results: Results) -> str:
    """Those that the ratings rest on."""
    played, planned = results.completion
    if results.completion.is_unfinished:
        return f"{played:,} of {planned:,} matches"
    return count(results.ranking.matches, "match", "matches")


def subtitle(results: Results, title: str) -> str:
    standings = results.ranking.standings
    benched = sum(row.status == "benched" for row in standings)
    left_out = {"benched": benched, "not yet ranked": len(standings) - benched - len(rated_bots(results))}
    facts = [count(len(standings), "bot"), matches_played(results)]
    if title != (settings := results.database.settings).default_name:
        facts.insert(0, one_line(settings.default_name, 60))
    facts += [f"{bots} {why}" for why, bots in left_out.items() if bots]
    if results.anchor and not results.database.game.is_ranked_by_score:
        name, elo = results.anchor
        facts.append(f"{labels([name])[name]} fixed at {elo:g}")
    return " · ".join(facts)
