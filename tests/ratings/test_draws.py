from itertools import combinations

import numpy as np
import pytest
from simulation import pair_wins, play, schedule, win_chance

from arena.ratings.elo import rate
from arena.ratings.margins import margin_interval
from arena.ratings.matchups import Outcomes
from arena.ratings.sequential import SequentialTest


def test_two_draws_rate_as_a_win_and_a_loss():
    drawn, split = (
        Outcomes(schedule([(0, 1)], 4), np.full(4, 2), np.array(wins)) for wins in ([1.5] * 4, [2, 1, 2, 1])
    )
    assert rate(drawn)[0].elo == rate(split)[0].elo > 1500


@pytest.mark.parametrize("draws", [0.3, 0.9])
def test_the_simulation_draws_as_often_as_it_says_and_keeps_the_expected_score(draws):
    even, uneven = (pair_wins(np.full(20_000, chance), 0, np.random.default_rng(1), draws) for chance in (0.5, 0.7))
    assert (even % 1 > 0).mean() == pytest.approx(2 * draws * (1 - draws), abs=0.02)
    assert uneven.mean() == pytest.approx(1.4, abs=0.02)


@pytest.mark.parametrize("draws", [0.3, 0.9])
def test_intervals_cover_the_truth_with_draws(draws):
    random, seats, covered = np.random.default_rng(1), schedule(list(combinations(range(8), 2)), 20), []
    for _ in range(100):
        elo = random.uniform(0, 200, 8)
        elo += 1500 - elo.mean()
        covered += [
            each.low <= elo[bot] <= each.high for bot, each in rate(play(elo, seats, -0.3, random, draws)).items()
        ]
    assert 0.93 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("draws", [0.3, 0.9])
@pytest.mark.parametrize(("lead", "right"), [(0, "equal"), (60, "stronger")])
def test_wrong_verdicts_stay_under_five_percent_with_draws(draws, lead, right):
    random, verdicts = np.random.default_rng(2), []
    for _ in range(200):
        test, wins = (
            SequentialTest(60),
            iter(pair_wins(win_chance(np.full(3000, float(lead))), -0.3, random, draws).tolist()),
        )
        while not test.verdict:
            test.add(next(wins))
        verdicts.append(test.verdict)
    assert verdicts.count(right) >= 190


@pytest.mark.parametrize("pairs", [5, 50, 500])
def test_a_margins_interval_covers_the_truth_when_big_wins_are_rare(pairs):
    random, stakes, chances = np.random.default_rng(3), np.array([-2.0, 2.0, 26.0]), [0.58, 0.4, 0.02]
    samples = random.choice(stakes, (1000, pairs, 2), p=chances).sum(axis=2)
    intervals = [margin_interval(leads, np.full(pairs, 2.0), 26) for leads in samples]
    assert np.mean([low <= stakes @ chances <= high for low, high in intervals]) >= 0.95
