import subprocess
import sys
import tracemalloc
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import simulation
from schedules import SCHEDULES, differences, gauntlet, ladder, made_up, met, swiss
from tools import slow

from arena.ratings import inverse
from arena.ratings.earlier_versions import rate_against
from arena.ratings.elo import Elo, rate
from arena.ratings.scores import Tables, mean_scores

QUICK = ["Swiss", "Knockout", "Gauntlet of 3"]


def assert_close(found):
    assert found.elo < 5
    assert max(found.narrower, found.wider) < 0.1
    assert found.ranks_narrower < 0.02
    assert found.ranks_wider < 0.05


@pytest.mark.parametrize("name", QUICK)
def test_the_sparse_fit_is_close_to_the_dense_one(name):
    assert_close(differences(*made_up(name, 240), most_dense=10))


@pytest.mark.parametrize("name", slow(*SCHEDULES))
@pytest.mark.parametrize("anchor", [None, (7, 1000.0)])
def test_it_stays_close_in_a_large_field_however_badly_that_is_linked(name, anchor):
    assert_close(differences(*made_up(name, 800), anchor))


@pytest.mark.parametrize(("rounds", "spread"), [(2, 800), *slow((1, 500), (1, 2500), (2, 500), (2, 2500))])
def test_the_first_rounds_of_a_wide_swiss_are_fitted_to_the_end(rounds, spread):
    """They tell little of the field's spread, so the fit has far to go."""
    random = np.random.default_rng(600)
    assert_close(differences(swiss(random.normal(0, spread, 600), random, rounds), "adaptive"))


def test_a_chain_of_sweeps_and_separate_pairs_keeps_the_figures_that_are_shown():
    random = np.random.default_rng(1)
    elo = np.concatenate([np.cumsum(random.choice([10, 10, 10, 900], 150)), np.zeros(90)])
    pairings = [(bot, bot + 1) for bot in (*range(149), *range(150, 240, 2))]
    found = differences(met(elo, pairings, 3, random), "planned", (75, 0.0), most_dense=10)
    assert found.elo < 0.5
    assert max(found.narrower, found.wider) < 0.001


@pytest.mark.parametrize("sides", [2, 4])
def test_scores_and_earlier_versions_are_close_to_their_dense_fits_too(monkeypatch, sides):
    random = np.random.default_rng(sides)
    elo = random.normal(0, 250, 240)
    bots = np.concatenate([random.normal(elo, 100).argsort().reshape(-1, sides) for _ in range(10)])
    scores = (2 * elo[bots] - elo[bots].mean(axis=1, keepdims=True)) / 100 + random.normal(size=bots.shape)
    outcomes, fixed = ladder(elo, random), {bot: Elo(0, elo[bot], elo[bot] - 9, elo[bot] + 9) for bot in range(20)}
    figures = []
    for most_dense in (10, 1000):
        monkeypatch.setattr(inverse, "MOST_DENSE", most_dense)
        means = mean_scores(Tables(bots, scores, np.ones(bots.shape, bool)), 1, range(200))
        earlier = [rating[1:] for rating in rate_against(outcomes, fixed, 2).values()]
        figures.append(np.array([*means.values(), *earlier], float))
    sparse, dense = figures
    reach = np.nanmax(np.abs(dense - dense[:, :1]), axis=1, keepdims=True)
    assert np.abs((sparse - dense) / reach)[:, 0].max() < 0.005
    assert np.nanmax(np.abs(sparse - dense) / reach) < 0.1


def test_a_large_field_needs_no_entry_for_each_two_bots():
    random = np.random.default_rng(1)
    outcomes = gauntlet(random.normal(0, 50, 4000), random, challengers=4)
    import_module("arena.ratings.sparse_inverse")  # so that SciPy is not counted
    tracemalloc.start()
    try:
        assert len(rate(outcomes)) == 4000
        assert tracemalloc.get_traced_memory()[1] < 8 * 4000**2 / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("size", slow(200, 300))
def test_a_swiss_of_nothing_but_sweeps_gets_the_figures_of_the_dense_fit(size):
    random = np.random.default_rng(1)
    played = swiss(1e4 * random.permutation(size), random)
    assert_close(differences(simulation.joined([played] * 10), "adaptive", most_dense=10))


def test_the_sparse_fit_gives_the_same_figures_again():
    outcomes, kind = made_up("Four sides, at random tables", 504)
    assert rate(outcomes, None, kind) == rate(outcomes, None, kind)


def test_a_small_field_does_not_import_scipy():
    program = """
import sys, numpy as np, simulation
from arena.ratings import earlier_versions, elo, scores
seats = simulation.schedule([(n, n + 1) for n in range(59)], 2)
outcomes = simulation.play(np.zeros(60), seats, 0, np.random.default_rng(1))
ratings = elo.rate(outcomes, None, "adaptive")
assert earlier_versions.rate_against(outcomes, {0: ratings[0]}, 2)
bots = outcomes.seats[:, :2]
assert scores.mean_scores(scores.Tables(bots, bots % 3.0, bots >= 0), 1, range(60))
assert "scipy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], cwd=Path(simulation.__file__).parent, check=True)


@pytest.mark.parametrize("size", [4, 16])
def test_a_field_in_which_the_stronger_always_wins_has_ratings_of_a_sane_size(size):
    elo = 10_000.0 * np.arange(size)
    ratings = rate(swiss(elo, np.random.default_rng(1), size.bit_length() - 1), None, "adaptive")
    assert max(ratings, key=lambda bot: ratings[bot].elo) == size - 1
    assert all(abs(rating.elo - 1500) < 4000 for rating in ratings.values())
