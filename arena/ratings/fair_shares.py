"""Keeping one rival from weighing more in a ladder's rating than it would in a round robin.

A ladder plays some pairs of bots far more often than others, so a rival that throws matches could lift a bot at will.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from arena.ratings.elo import ELO_PER_LOGIT, Elo, Fitted
from arena.ratings.matchups import Flags, Floats, Ints, Outcomes
from arena.ratings.scores import Tables
from arena.ratings.solving import chances

_IMPROBABLE = 3.0
"""Standard errors, in a small field. Luck gives that to about one pair of bots in 400."""
_FEWEST_ROTATIONS = 3
_PASSES = 10
_REFITS = 3


class Upset(NamedTuple):
    """A bot did improbably well against one rival, given how both did against everyone."""

    bot: int
    rival: int
    matches: int
    wins: float
    expected: float
    surprise: float
    """In standard errors."""


def fit_fairly(outcomes: Outcomes) -> Fitted:
    """A ladder's fit, in which each upset counts only for its share."""
    fitted = Fitted(outcomes, "adaptive")
    cut: list[Upset] = []
    for refits_left in reversed(range(_REFITS)):
        known = [{each.bot, each.rival} for each in cut]
        found = [each for each in upsets(outcomes, fitted.ratings()) if {each.bot, each.rival} not in known]
        if not found:
            break
        # Thrown matches bend the ratings, so that the same bots' honest results look odd too, until those are cut.
        cut += _worst_of_each_bot(found) if refits_left else found
        fitted = Fitted(_with_fair_shares(outcomes, cut), "adaptive")
    return fitted


def _worst_of_each_bot(found: list[Upset]) -> list[Upset]:
    worst = {bot: upset for upset in reversed(found) for bot in (upset.bot, upset.rival)}
    return [upset for upset in found if worst[upset.bot] is worst[upset.rival]]


def upsets(outcomes: Outcomes, ratings: Mapping[int, Elo]) -> list[Upset]:
    """Each two bots whose results are improbable for their ratings, the most surprising first."""
    if not len(outcomes.seats):
        return []
    size, keys = _pair_keys(outcomes)
    pairs, pair = np.unique(keys, return_inverse=True)
    first, second = np.divmod(pairs, size)
    matches = np.bincount(pair, outcomes.matches).astype(float)
    is_first = outcomes.seats[:, 0] < outcomes.seats[:, 1]
    wins = np.bincount(pair, np.where(is_first, outcomes.wins, outcomes.matches - outcomes.wins)).astype(float)
    elo = np.zeros(size)
    elo[list(ratings)] = [rating.elo for rating in ratings.values()]
    chance = chances((elo[first] - elo[second]) / ELO_PER_LOGIT)[0]
    expected, surprises = matches * chance, surprise_of_records(matches, wins, chance)
    found = []
    for row in np.flatnonzero(surprises > improbable(len(pairs))):
        bot, rival, played = int(first[row]), int(second[row]), int(matches[row])
        won, due = float(wins[row]), float(expected[row])
        if won < due:
            bot, rival, won, due = rival, bot, played - won, played - due
        found.append(Upset(bot, rival, played, won, due, float(surprises[row])))
    return sorted(found, key=lambda upset: -upset.surprise)


def surprise_of_records(matches: Floats, wins: Floats, chance: Floats) -> Floats:
    """How far each record is from what its chance expects.

    In standard errors, by the likelihood ratio, which is not fooled by one win against long odds.
    """
    observed, expected = np.array([wins, matches - wins]), matches * np.array([chance, 1 - chance]).clip(1e-9)
    deviance = 2 * observed * np.log(np.maximum(observed, 1e-9) / expected)
    return np.asarray(np.sqrt(deviance.sum(axis=0).clip(0)))


def improbable(pairs: int) -> float:
    """The surprise that makes an upset. It is more than the luckiest of so many pairs of bots would show."""
    return max(_IMPROBABLE, math.sqrt(2 * math.log(max(pairs, 1))) + 0.5)


def _pair_keys(outcomes: Outcomes) -> tuple[int, Ints]:
    size, (one, other) = int(outcomes.seats.max()) + 1, outcomes.seats[:, :2].T
    return size, np.minimum(one, other) * size + np.maximum(one, other)


def _with_fair_shares(outcomes: Outcomes, found: list[Upset]) -> Outcomes:
    """Of each upset, only as many rotations as its two bots have played against an average other rival.

    The rest of an upset stays, because a bot may honestly have found that rival's weak spot.
    """
    size, keys = _pair_keys(outcomes)
    pairs, pair, met = np.unique(keys, return_inverse=True, return_counts=True)
    first, second = np.divmod(pairs, size)
    other_rivals = len(np.union1d(first, second)) - 2
    if not other_rivals:
        return outcomes
    is_upset = np.isin(pairs, [min(each.bot, each.rival) * size + max(each.bot, each.rival) for each in found])
    counted = met.astype(float)
    for _ in range(_PASSES):  # cutting one upset lowers the average for the next
        played = np.bincount(first, counted, size) + np.bincount(second, counted, size)
        shares = (np.minimum(played[first], played[second]) - counted) / other_rivals
        counted = np.where(is_upset, shares.clip(_FEWEST_ROTATIONS, met), met)
    kept = _earlier_alike(keys) < counted[pair]
    rotations = None if outcomes.rotations is None else outcomes.rotations[kept]
    return Outcomes(outcomes.seats[kept], outcomes.matches[kept], outcomes.wins[kept], rotations)


def within_fair_shares(tables: Tables) -> Flags:
    """By rotation and team: whether that score counts, once no bot has met a rival much more often than its others.

    A mean score has no use for close rivals, so here every rival is held to its share.
    """
    bots, size = tables.bots, int(tables.bots.max()) + 1
    other_rivals = len(np.unique(bots)) - 2
    if other_rivals < 1:
        return tables.counts
    rows, teams, others = np.nonzero(tables.counts[:, :, None] & (bots[:, :, None] != bots[:, None, :]))
    keys = bots[rows, teams] * size + bots[rows, others]
    pairs, pair, met = np.unique(keys, return_inverse=True, return_counts=True)
    shares = (np.bincount(pairs // size, met)[pairs // size] - met) / other_rivals
    is_over = _earlier_alike(keys) > (shares + 2 * np.sqrt(shares))[pair]  # drawing rivals by lot varies that much
    counts = tables.counts.copy()
    counts[rows[is_over], teams[is_over]] = False
    return counts


def _earlier_alike(keys: Ints) -> Ints:
    """For each key, how many equal ones come before it."""
    order = keys.argsort(kind="stable")
    earlier = np.empty_like(keys)
    earlier[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return earlier
