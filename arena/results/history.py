"""The standings at earlier points of a tournament or a ladder."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

import numpy as np

from arena.ratings.elo import Elo
from arena.results.ranking import Ranking
from arena.results.rows import Checkpoint, Standing

CHECKPOINTS = 60
_RATINGS_IN_A_HISTORY = 6000
"""Each point costs a fit, so a field of more than 100 bots has fewer."""


def estimates_over_time(ranking: Ranking) -> list[Checkpoint]:
    """The same estimates, on the matches that were played up to each point."""
    total, bots = len(ranking.counted.ids), ranking.bots
    steps = min(max(_RATINGS_IN_A_HISTORY // (len(bots) or 1), 4), CHECKPOINTS)
    final, rows = ranking.ratings(), []
    for rotations in _points(total, steps):
        ratings, scores = final if rotations == total else ranking.ratings(rotations), ranking.scores(rotations)
        if rotations < total and not ranking.anchor:
            ratings = _level_with(ratings, final)
        matches = ranking.counted.side_count * rotations
        for bot in (bot for bot in bots if bot.id in ratings or bot.id in scores):
            rating = ratings.get(bot.id) or (0, None, None, None)
            rows.append(Checkpoint(matches, bot.name, *rating, *scores.get(bot.id, ())))
    return rows


def versions_over_time(ranking: Ranking, rows_by_id: Mapping[int, Standing]) -> list[Checkpoint]:
    """At each point, the present rating of the version that a bot then had, which shows its author's progress."""
    counted = ranking.of_every_version
    versions = counted.teams.reshape(len(counted.ids), -1 if len(counted.ids) else 0)
    rows_of = np.arange(len(versions)).repeat(versions.shape[1])
    starts = dict(zip(versions.ravel()[::-1].tolist(), rows_of[::-1].tolist(), strict=True))
    ends = dict(zip(versions.ravel().tolist(), rows_of.tolist(), strict=True))
    spans = defaultdict(list)
    for bot, row in rows_by_id.items():
        if row.status == "rated":
            spans[row.bot].append((starts[bot], ends[bot], bot))
    rows = []
    for point in _points(len(versions), CHECKPOINTS):
        for row in ranking.standings:
            begun = [(min(end, point), start, bot) for start, end, bot in spans[row.bot] if start < point]
            if row.group is not None and begun:
                then = row if point == len(versions) else rows_by_id[max(begun)[2]]
                figures = then.elo, then.low, then.high, then.score, then.score_low, then.score_high
                rows.append(Checkpoint(counted.side_count * point, row.bot, row.group, *figures))
    return rows


def _points(total: int, steps: int) -> list[int]:
    return sorted({-(-total * step // steps) for step in range(1, steps + 1)} - {0})


def _level_with(earlier: dict[int, Elo], final: dict[int, Elo]) -> dict[int, Elo]:
    """Move each earlier group to where its core ends up. Otherwise everyone would jump when a bot joins a core."""
    groups: defaultdict[int, dict[int, Elo]] = defaultdict(dict)
    for bot, rating in earlier.items():
        groups[rating.group][bot] = rating
    moved: dict[int, Elo] = {}
    for group in groups.values():
        core = [bot for bot, rating in group.items() if None not in (rating.low, rating.high)] or list(group)
        shift = fmean(final[bot].elo - group[bot].elo for bot in core)
        moved |= {bot: rating.moved(shift) for bot, rating in group.items()}
    return moved
