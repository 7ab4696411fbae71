"""Each bot's rank, with the best and the worst that the results allow."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from arena.ratings.covariance import Covariance
from arena.ratings.design import Flags, Floats, Ints

_BOTS_AT_ONCE = 64


class Ranks(NamedTuple):
    rank: int
    low: int
    """The best: one more than the number of bots shown to be stronger."""
    high: int


def ranks_by_differences(
    elo: Floats, covariance: Covariance, members: Ints, is_ranked: Flags, reach: float
) -> list[Ranks]:
    """The ranks of a group's `members`. Two are apart if their Elo differs by `reach` times its standard error."""
    order = np.argsort(-elo, kind="stable")
    elo, members, is_ranked = elo[order], members[order], is_ranked[order]
    variances, lead = covariance.variances[members], elo / reach
    shared = [(2 * left[members], right[members], sets[members]) for left, right, sets in covariance.shared]
    stronger, weaker = np.zeros(len(elo), np.int64), np.zeros(len(elo), np.int64)
    for start in range(0, len(elo), _BOTS_AT_ONCE):
        bots, below = slice(start, start + _BOTS_AT_ONCE), slice(start, None)
        doubt = variances[bots, None] + variances[below]
        for left, right, sets in shared:
            if left[bots].any():
                common = left[bots] @ right[below].T
                doubt -= common * (sets[bots, None] == sets[below]) if np.ptp(sets) else common
        ahead = lead[bots, None] - lead[below]
        is_apart = (ahead > 0) & (ahead**2 > doubt)
        stronger[below] += is_apart[is_ranked[bots]].sum(axis=0)
        weaker[bots] = (is_apart & is_ranked[below]).sum(axis=1)
    rank = 1 + np.searchsorted(-elo[is_ranked], -elo)
    ranks = np.column_stack([rank, 1 + stronger, is_ranked.sum() - weaker])
    return list(map(Ranks._make, ranks[order.argsort()].tolist()))


def ranks_by_intervals(
    estimates: Mapping[int, tuple[float, float, float]], groups: Mapping[int, int], ranked: Collection[int]
) -> dict[int, Ranks]:
    """From each mean and its interval. Two bots are apart if those do not meet. Only the `ranked` take up a place."""
    members = defaultdict(list)
    for bot in estimates:
        members[groups.get(bot, 0)].append(bot)
    ranks: dict[int, Ranks] = {}
    for bots in members.values():
        figures = -np.array([estimates[bot] for bot in bots]).round(9)  # negated, so that the best sorts first
        is_ranked = np.array([bot in ranked for bot in bots])
        means, lows, highs = figures.T
        rival_means, rival_lows, rival_highs = np.sort(figures[is_ranked].T)
        ahead = (
            rival_means.searchsorted(means),
            rival_lows.searchsorted(highs),
            rival_highs.searchsorted(lows, "right") - is_ranked,
        )
        ranks |= zip(bots, map(Ranks._make, (1 + np.column_stack(ahead)).tolist()), strict=True)
    return ranks
