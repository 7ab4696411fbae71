"""Made-up results on schedules that link the bots well or badly, and how far their sparse fit is from the dense one."""

from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from simulation import compared, finish, joined, play, schedule

from arena.ratings import inverse
from arena.ratings.elo import rate


def met(elo, pairings, rotations, random):
    return play(elo, schedule(pairings, rotations), 0, random)


def swiss(elo, random, rounds=8):
    points, played = np.zeros(len(elo)), []
    for _ in range(rounds):
        played.append(met(elo, np.lexsort([random.random(len(elo)), points]).reshape(-1, 2), 1, random))
        points[played[-1].seats[:, :2]] += np.column_stack([played[-1].wins, 2 - played[-1].wins])
    return joined(played)


def knockout(elo, random):
    left, played = np.arange(len(elo)), []
    while len(left) > 1:
        bye, pairings = left[: len(left) % 2], left[len(left) % 2 :].reshape(-1, 2)
        played.append(met(elo, pairings, 10, random))
        is_won = played[-1].wins.reshape(10, -1).sum(axis=0) >= 10
        left = np.concatenate([np.where(is_won, *pairings.T), bye])
    return joined(played)


def ladder(elo, random):
    orders = [random.normal(elo, 60).argsort() for _ in range(10)]
    return met(elo, np.concatenate([np.column_stack([order[:-1], order[1:]]) for order in orders]), 3, random)


def chain(elo, random, reach=1):
    order = elo.argsort()
    return met(elo, np.concatenate([np.column_stack([order[:-n], order[n:]]) for n in range(1, reach + 1)]), 10, random)


def gauntlet(elo, random, challengers=3):
    return met(elo, [(one, other) for one in range(challengers) for other in range(challengers, len(elo))], 2, random)


def at_random(elo, random, sets=1, bridged=False):
    parts = np.array_split(np.arange(len(elo)), sets)
    pairings = [
        np.column_stack([order, np.roll(order, 1)]) for part in parts for order in map(random.permutation, [part] * 5)
    ]
    bridges = [[(0, part[0])] for part in parts[1:]] if bridged else []
    return met(elo, np.concatenate(pairings + bridges), 5, random)


def four_sides(elo, random):
    tables = np.concatenate([random.permutation(len(elo)).reshape(-1, 4) for _ in range(8)])
    return compared(tables, finish(elo, tables, random))


SCHEDULES = {
    "Swiss": (swiss, "adaptive"),
    "Swiss, after two rounds": (lambda elo, random: swiss(elo, random, 2), "adaptive"),
    "Ladder": (ladder, "adaptive"),
    "Knockout": (knockout, "adaptive"),
    "Chain": (chain, "planned"),
    "Chain, each against the next ten": (lambda elo, random: chain(elo, random, 10), "planned"),
    "Gauntlet of 3": (gauntlet, "planned"),
    "Gauntlet of 40": (lambda elo, random: gauntlet(elo, random, 40), "planned"),
    "Three separate groups": (lambda elo, random: at_random(elo, random, 3), "planned"),
    "Forty separate groups": (lambda elo, random: at_random(elo, random, 40), "planned"),
    "Twenty groups, joined by a meeting each": (
        lambda elo, random: at_random(elo, random, 20, bridged=True),
        "planned",
    ),
    "Four sides, at random tables": (four_sides, "planned"),
}


class Differences(NamedTuple):
    """The largest of any bot."""

    elo: float
    narrower: float
    """As a share of the dense interval's reach."""
    wider: float
    ranks_narrower: float
    """How far an end of its range of ranks moved, as a share of the field."""
    ranks_wider: float


def made_up(name, size):
    random, (make, kind) = np.random.default_rng(size), SCHEDULES[name]
    return make(random.normal(0, 250, size), random), kind


def differences(outcomes, kind, anchor=None, most_dense=inverse.MOST_DENSE):
    with patch.object(inverse, "MOST_DENSE", most_dense):
        sparse = rate(outcomes, anchor, kind)
    with patch.object(inverse, "MOST_DENSE", 10**6):
        dense = rate(outcomes, anchor, kind)
    ours, true = (np.array([ratings[bot] for bot in dense], float) for ratings in (sparse, dense))
    assert np.array_equal(np.isnan(ours), np.isnan(true)) and np.array_equal(ours[:, 0], true[:, 0])
    our_reach, reach = (np.abs(each[:, 2:4] - each[:, 1:2]) for each in (ours, true))
    wider = our_reach[reach > 0] / reach[reach > 0] - 1
    further = (ours - true)[:, 5:] * [-1, 1] / len(dense)
    extremes = (max(each.max(), 0) for each in (-wider, wider, -further, further))
    return Differences(np.abs(ours - true)[:, 1].max(), *extremes)
