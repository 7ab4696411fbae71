"""The rounds of a search: which values to try next, and the best guess so far. It does no I/O."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.errors import InputError
from arena.ratings.matchups import Floats
from arena.tuning.parameters import Parameter, Values
from arena.tuning.surface import Surface, Trials

_ROUNDS = 10
_LEAST_IN_A_ROUND = 6
_SAMPLES = 1000


class Plan(NamedTuple):
    """How a budget of matches is spent."""

    rounds: int
    trials: int
    """In each round."""
    rotations: int
    """For each trial, against each rival."""

    @classmethod
    def within(cls, matches: int, parameters: int, sides: int, rivals: int) -> Plan:
        """The plan for a budget. Each trial starts new processes, so it has no more trials than the fit can use."""
        budget, least = matches // (sides * rivals), _LEAST_IN_A_ROUND + 2 * parameters
        if budget < 2 * least:
            raise InputError(
                f"--matches {matches} is too few for this search: give at least {2 * least * sides * rivals}"
            )
        wanted = max(150, 2 * (parameters + 1) * (parameters + 2))
        rotations = max(budget // wanted, 2)
        rounds = min(max(budget // rotations // least, 1), _ROUNDS)
        return cls(rounds, budget // rotations // rounds, rotations)


class Guess(NamedTuple):
    """The best values so far, and the ranges that hold four fifths of the promising ones."""

    best: Values
    low: Values
    high: Values


class Search:
    """Chooses each round's trials. The same seed and results give the same trials, which is how a search resumes."""

    def __init__(self, parameters: Sequence[Parameter], trials_in_a_round: int, seed: int) -> None:
        self._parameters, self._count, self._random = parameters, trials_in_a_round, np.random.default_rng(seed)
        self._rounds: list[Trials] = []
        # A Latin hypercube: each parameter's range is covered evenly.
        steps = self._random.permuted(np.tile(np.arange(self._count), (len(parameters), 1)), axis=1).T
        positions = 2 * (steps + self._random.random(steps.shape)) / self._count - 1
        self.next_trials = [self._values_at(each) for each in positions]

    def add(self, results: Floats, variances: Floats, rival: int) -> Guess:
        """Take in the results of the `next_trials`. `rival` is a number for whoever they played against."""
        positions = [[each.position_of(values[each.name]) for each in self._parameters] for values in self.next_trials]
        self._rounds.append(Trials(np.array(positions), results, variances, np.full(len(results), rival)))
        every_trial = Trials(*(np.concatenate(column) for column in zip(*self._rounds, strict=True)))
        surface = Surface(every_trial)
        promising = surface.sample(max(_SAMPLES, self._count), self._random)
        self.next_trials = [self._values_at(each) for each in promising[: self._count]]
        low, high = np.quantile(promising, [0.1, 0.9], axis=0)
        return Guess(self._values_at(surface.best_of(promising)), self._values_at(low), self._values_at(high))

    def _values_at(self, positions: Floats) -> Values:
        return {each.name: each.value_at(at) for each, at in zip(self._parameters, positions.tolist(), strict=True)}
