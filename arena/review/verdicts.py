"""Judging one decision, in steps that share no chance.

The best of several noisy values looks better than it is. So the search that chooses the rival play has no say in the
loss, and the estimate that makes a decision a suspect has no say in whether it is confirmed.
"""

import math
import statistics
from collections.abc import Iterator
from itertools import islice, repeat
from random import Random

from msgspec import Struct

from arena.game.game import Play
from arena.game.judge import Decision, Explanation, Judge

_QUICK_ESTIMATES = 3
_CONFIRMATIONS = ((5, 7.0), (12, 3.0))
"""After so many estimates, a loss of so many standard errors confirms a mistake."""


class Rival(Struct, frozen=True):
    """The play that the judge would have made, and how the bot's compares."""

    play: Play
    explanation: Explanation
    quick_loss: float
    """Noisy and sometimes negative, but right on average, so these may be added up."""
    confirmed_loss: float | None


class Verdict(Struct, frozen=True):
    """What the judge thinks of one decision."""

    deal: int
    play: int
    seat: int
    made: Play
    rival: Rival | None
    """None if the judge would have made the same play."""


def chance_for(match: str, decision: Decision) -> Random:
    """The judge's chance. It follows from the decision's place, so neither the cards nor the jobs can change it."""
    return Random(f"{match} {decision.deal} {decision.play}")


def verdict_on(decision: Decision, judge: Judge, random: Random) -> Verdict:
    advice = judge.advice(decision, random)
    rival = None if advice == decision.made else _rival(decision, advice, judge, random)
    return Verdict(decision.deal, decision.play, decision.seat, decision.made, rival)


def _rival(decision: Decision, play: Play, judge: Judge, random: Random) -> Rival:
    estimates = _estimates(decision, play, judge, random)
    quick = statistics.fmean(islice(estimates, _QUICK_ESTIMATES))
    confirmed = _confirmed(estimates, judge.smallest_mistake) if quick > judge.smallest_mistake else None
    return Rival(play, judge.explain(decision, play, random), quick, confirmed)


def _estimates(decision: Decision, play: Play, judge: Judge, random: Random) -> Iterator[float]:
    while True:
        before = random.getstate()
        estimate = round(judge.gain(decision, play, random), 9)
        if random.getstate() == before:  # a judge that uses no chance would only say the same again
            yield from repeat(estimate)
        yield estimate


def _confirmed(estimates: Iterator[float], smallest: float) -> float | None:
    """The mean of further estimates, if it is above `smallest` and too large to be noise."""
    losses: list[float] = []
    for number, errors in _CONFIRMATIONS:
        losses += islice(estimates, number - len(losses))
        loss = statistics.fmean(losses)
        if loss <= smallest:
            break
        if loss > errors * statistics.stdev(losses) / math.sqrt(number):
            return loss
    return None
