"""Elo ratings with 95% intervals, from the outcomes of rotations."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np

from arena.ratings.comparable import Wins, groups, without_clear_sweeps
from arena.ratings.design import Floats, Ints
from arena.ratings.matchups import Matchups, Outcomes
from arena.ratings.ranks import Ranks, ranks_by_differences
from arena.ratings.strengths import fit

MEAN = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964
Z_95_AFTER_STOPPING = 2.35
"""A duel tends to stop when luck flatters its verdict. This many standard errors hold 95% at the worst true lead."""

Schedule = Literal["planned", "adaptive", "stopped"]
"""How the results steered the play: not at all, by choosing who meets whom, or by ending a duel."""


class Elo(NamedTuple):
    """`low` or `high` is None where the results set no limit. Ratings compare only within a `group`."""

    group: int
    elo: float
    low: float | None
    high: float | None

    def moved(self, shift: float) -> Elo:
        low, high = (None if end is None else end + shift for end in (self.low, self.high))
        return Elo(self.group, self.elo + shift, low, high)


class Rating(NamedTuple):
    """An `Elo` with its `Ranks`."""

    group: int
    elo: float
    low: float | None
    high: float | None
    rank: int
    rank_low: int
    rank_high: int


def rate(
    outcomes: Outcomes, anchor: tuple[int, float] | None = None, schedule: Schedule = "planned"
) -> dict[int, Rating]:
    """The rating of each bot that played. The mean of a group's core is 1500, unless the group holds the anchor."""
    fitted = Fitted(outcomes, schedule)
    ranks = fitted.ranks()
    return {bot: Rating(*elo, *ranks[bot]) for bot, elo in fitted.ratings(anchor).items()}


class Fitted:
    """The costly part of `rate`, which is the same for every anchor."""

    def __init__(self, outcomes: Outcomes, schedule: Schedule) -> None:
        self._groups: list[Ints] = []
        self._beyond_core: dict[int, list[set[int]]] = {}
        """By a group's first member: the bots with a chain of wins over its core, and those that it has one over."""
        if not len(outcomes.seats):
            return
        matchups = Matchups.of(outcomes)
        self._bots, self._groups, self._wins = matchups.bots, groups(matchups), Wins(matchups)
        self._cores = np.zeros(matchups.size, bool)
        # The field's prior limits a rating on both sides, so under it a bot need not have both won and lost.
        # But only upsets limit that prior's spread. Without one, it would stretch the ratings as far as it may.
        if schedule == "adaptive" and self._wins.have_an_upset(unswept := without_clear_sweeps(matchups)):
            self._cores = unswept
        for members in self._groups:
            if not self._cores[members].any():
                self._cores[members] = self._wins.core_of(members)
        strengths, self._covariance = fit(matchups, self._cores, is_adaptive=schedule == "adaptive")
        self._elo, self._is_mixed = ELO_PER_LOGIT * strengths, matchups.seats.shape[1] > 2
        self._reach = ELO_PER_LOGIT * (Z_95_AFTER_STOPPING if schedule == "stopped" else Z_95)
        """Half of a 95% interval, in Elo, for a standard error of one in log-odds."""

    def ratings(self, anchor: tuple[int, float] | None = None) -> dict[int, Elo]:
        """Each bot's rating. `anchor` is a bot and its Elo."""
        origins = [self._origin(members, anchor) for members in self._groups]
        shared_with = self._shared_with([origin for origin, _ in origins])
        ratings: dict[int, Elo] = {}
        for number, (members, (origin, level)) in enumerate(zip(self._groups, origins, strict=True)):
            shared = next(shared_with)
            variances = self._covariance.variances[members] - 2 * shared[members] + shared[origin].mean()
            if len(origin) == 1:
                variances[members == origin] = 0
            elos = (level + self._elo[members] - self._elo[origin].mean()).round(4)
            columns = self._bots[members], members, elos, self._reach * np.sqrt(variances.clip(0))
            has_low, has_high = self._limited(members, origin)
            for bot, member, elo, reach in zip(*(column.tolist() for column in columns), strict=True):
                low, high = elo - reach if member in has_low else None, elo + reach if member in has_high else None
                ratings[bot] = Elo(number, elo, low, high)
        return ratings

    def _origin(self, members: Ints, anchor: tuple[int, float] | None) -> tuple[Ints, float]:
        """The bots from whose mean a group is measured, and that mean. Of two bots, neither comes first."""
        if anchor and (is_anchor := self._bots[members] == anchor[0]).any():
            return members[is_anchor], anchor[1]
        return members[self._cores[members] | (len(members) == 2)], MEAN

    def _shared_with(self, origins: list[Ints]) -> Iterator[Floats]:
        """For each group, the covariance of its bots with the mean of its origin.

        Unless partners are mixed, groups have nothing in common, so that one product serves thousands of them.
        """
        for batch in [[origin] for origin in origins] if self._is_mixed else [origins]:
            shares = np.zeros(len(self._bots))
            for origin in batch:
                shares[origin] = 1 / len(origin)
            yield from repeat(self._covariance.times(shares), len(batch))

    def _limited(self, members: Ints, origin: Ints) -> list[set[int]]:
        """The bots that have a lower limit, which only a win sets, and those that have an upper one."""
        if len(members) == 1:
            return [set(), set()]
        core = members[self._cores[members]].tolist()
        if (group := int(members[0])) not in self._beyond_core:
            self._beyond_core[group] = [set(self._wins.above(core)), set(self._wins.below(core))]
        if self._cores[origin].all():
            return self._beyond_core[group]
        limited = []
        for beyond, beyond_core in zip((self._wins.above, self._wins.below), self._beyond_core[group], strict=True):
            chains = [set(beyond([bot])) for bot in origin.tolist()]
            limited.append(
                set.intersection(*(each if each.isdisjoint(core) else each | beyond_core for each in chains))
            )
        return limited

    def is_clearly_ahead(self, bot: int, rivals: Ints) -> bool:
        """Whether the results show it stronger than each of the `rivals`, which must be of its group."""
        own, others = self._bots.searchsorted([bot]), self._bots.searchsorted(rivals)
        variances, shared = self._covariance.variances, self._covariance.shared
        common = sum((right @ left[own[0]] * (sets == sets[own]))[others] for left, right, sets in shared)
        reach = self._reach * np.sqrt((variances[own] + variances[others] - 2 * common).clip(0))
        members = next(members for members in self._groups if own in members)
        is_apart = (self._elo[own] - self._elo[others] > reach).all()
        return bool(is_apart) and self._limited(members, own)[1].issuperset(others.tolist())

    def ranks(self, ranked: Container[int] | None = None) -> dict[int, Ranks]:
        """By bot, within its group. Only the `ranked` bots, by default all, take up a place."""
        ranks: dict[int, Ranks] = {}
        for members in self._groups:
            bots = self._bots[members].tolist()
            is_ranked = np.array([ranked is None or bot in ranked for bot in bots])
            # Rounded, so that equal records give equal ranks.
            elo = (self._elo[members] - self._elo[members].mean()).round(4)
            found = ranks_by_differences(elo, self._covariance, members, is_ranked, self._reach)
            ranks |= zip(bots, found, strict=True)
        return ranks
