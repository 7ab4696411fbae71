"""The review's statistics, with a judge whose truth is known."""

import statistics
from random import Random

import pytest

from arena.game import Game
from arena.game.judge import Decision, Judge
from arena.review.verdicts import verdict_on

PLAYS = [{"number": number} for number in range(6)]


class Noisy(Game):
    calls = None

    def judge(self, view, plays, random):
        self.calls.append(len(plays))
        noise = (lambda: random.gauss(0, view["noise"])) if view["noise"] else float
        return [noise() - view["loss"] * (play == PLAYS[0]) for play in plays]


def rivals(loss, noise, decisions):
    game = Noisy()
    game.calls = []
    decision = Decision(1, 1, 0, {"loss": loss, "noise": noise}, PLAYS, PLAYS[0], "")
    return [verdict_on(decision, Judge(game, None, 0), Random(seed)).rival for seed in range(decisions)], game.calls


def test_noise_is_no_loss_and_is_seldom_confirmed():
    """The best of six equal plays looks 1.27 better than the rest, which is what one search would report."""
    found, calls = rivals(loss=0, noise=1, decisions=800)
    assert sum(rival.quick_loss for rival in found if rival) / len(found) == pytest.approx(0, abs=0.08)
    assert sum(rival.confirmed_loss is not None for rival in found if rival) <= 0.01 * len(found)
    assert len(calls) < 9 * len(found), "only suspects get the deeper search"


def test_a_real_loss_is_measured_without_bias_and_confirmed():
    found, _ = rivals(loss=3, noise=1, decisions=300)
    confirmed = [rival.confirmed_loss for rival in found if rival and rival.confirmed_loss]
    assert sum(rival.quick_loss for rival in found if rival) / len(found) == pytest.approx(3, abs=0.15)
    assert statistics.fmean(confirmed) == pytest.approx(3, abs=0.15)
    assert len(confirmed) > 0.95 * len(found)


def test_an_exact_judge_is_not_asked_the_same_again():
    (rival,), calls = rivals(loss=0.01, noise=0, decisions=1)
    assert (rival.confirmed_loss, len(calls)) == (0.01, 3)
    assert rivals(loss=0, noise=0, decisions=1)[0] == [None]
