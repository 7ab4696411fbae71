"""Made-up results of known strengths, against which the tests and benchmarks hold the intervals and verdicts."""

from __future__ import annotations

import numpy as np

from arena.ratings.elo import ELO_PER_LOGIT
from arena.ratings.strengths import Floats, Ints, Outcomes


def win_chance(lead: Floats) -> Floats:
    return np.asarray((1 + np.tanh(lead / ELO_PER_LOGIT / 2)) / 2)


def pair_wins(chance: Floats, coupling: float, random: np.random.Generator) -> Ints:
    """The wins in one mirrored pair for each chance of winning a match.

    A `coupling` of 0 makes the halves independent, 1 makes them agree, and -1 splits them as often as can be.
    """
    first, second, tied = random.random((3, len(chance)))
    second = np.where(tied < abs(coupling), first if coupling > 0 else 1 - first, second)
    return np.asarray((np.stack([first, second]) < chance).sum(axis=0), np.int64)


def play(elo: Floats, seats: Ints, coupling: float, random: np.random.Generator) -> Outcomes:
    """One pair for each row of `seats`."""
    lead = (elo[seats[:, 0::2]] - elo[seats[:, 1::2]]).mean(axis=1)
    chance = win_chance(lead)
    return Outcomes(seats, np.full(len(seats), 2), pair_wins(chance, coupling, random))


def schedule(pairings: list[tuple[int, int]], pairs: int) -> Ints:
    return np.tile(np.array(pairings), (pairs, 2))
