"""Intervals with more than two sides, and of scores."""

from collections import Counter

import numpy as np
import pytest
from simulation import compared, finish, holds

from arena.ratings.elo import rate
from arena.ratings.scores import Tables, mean_scores
from arena.ratings.sequential import ScoreTest


def tables_of(sides, bots, rotations, random):
    return random.random((rotations, bots)).argsort(axis=1)[:, :sides]


def test_known_strengths_are_recovered_from_tables_of_four():
    random, elo = np.random.default_rng(1), np.linspace(1300, 1700, 8)
    tables = tables_of(4, 8, 4000, random)
    ratings = rate(compared(tables, finish(elo, tables, random)))
    assert [ratings[bot].elo for bot in range(8)] == pytest.approx(elo, abs=8)


@pytest.mark.parametrize(("sides", "rotations"), [(3, 60), (4, 40), (8, 10)])
def test_intervals_cover_with_ties_and_a_seat_that_is_worth_200_elo(sides, rotations):
    random, elo, covered = np.random.default_rng(sides), np.linspace(0, 380, 8), []

    def ratings(count):
        tables = tables_of(sides, 8, count, random)
        return rate(compared(tables, finish(elo, tables, random, seat_worth=200, ties=250)))

    truth = ratings(300 * rotations)
    for _ in range(250):
        covered += [holds(rating, truth[bot].elo) for bot, rating in ratings(rotations).items()]
    assert 0.93 <= np.mean(covered) <= 0.97


def scored(tables, scores, field=None):
    return mean_scores(Tables(tables, scores, np.ones(tables.shape, bool)), np.ptp(scores) / 2, field)


@pytest.mark.parametrize(("sides", "bots", "rotations"), [(1, 4, 400), (2, 4, 300), (4, 20, 200)])
def test_a_mean_scores_interval_covers(sides, bots, rotations):
    random, covered = np.random.default_rng(bots), []
    for _ in range(2000 // bots):
        skill, tables = random.uniform(0, 1, bots), tables_of(sides, bots, rotations, random)
        scores = scored(tables, skill[tables] + random.normal(size=tables.shape))
        covered += [score.low <= skill[bot] <= score.high for bot, score in scores.items()]
    assert 0.93 <= np.mean(covered) <= 0.98


def test_a_score_does_not_depend_on_which_rivals_the_results_chose():
    random, skill = np.random.default_rng(3), np.arange(6.0)
    tables = np.array([(bot, bot + step) for step in (1, 2) for bot in range(6 - step)] * 200)
    scores = skill[tables] - skill[tables[:, ::-1]] + random.normal(size=tables.shape)
    against_everyone = skill - (skill.sum() - skill) / 5
    assert [score.mean for score in scored(tables, scores, range(6)).values()] == pytest.approx(
        against_everyone, abs=0.2
    )


@pytest.mark.parametrize("max_lead", [None, 6])
@pytest.mark.parametrize(("margins", "right"), [(0, "equal"), (1, "stronger")])
def test_wrong_verdicts_on_scores_stay_under_five_percent(margins, right, max_lead):
    random, verdicts = np.random.default_rng(4), Counter()
    for _ in range(400):
        test = ScoreTest(100, max_lead)
        for lead in random.exponential(size=3000).clip(0, 4).tolist():
            test.add(lead - (1 - np.exp(-4)) + margins * (test.margin_in_points or 0))
            if test.verdict:
                break
        verdicts[test.verdict] += 1
    assert verdicts[right] >= 0.95 * 400


def test_a_score_is_not_corrected_past_what_anyone_scored():
    tables = np.array([(0, 1), (2, 3), (0, 2)] * 10)
    scores = np.array([(150, 150), (250, 0), (150, 40)] * 10, float)
    assert all(0 <= score.mean <= 250 for score in scored(tables, scores, range(4)).values())
