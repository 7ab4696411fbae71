from collections import Counter
from itertools import cycle, repeat

import numpy as np
import pytest
from simulation import pair_wins, win_chance
from tools import slow

from arena.ratings.sequential import SequentialTest


def decide(wins, margin=20.0):
    test = SequentialTest(margin)
    for pair in wins:
        test.add(pair)
        if test.verdict:
            break
    return test


@pytest.mark.parametrize(
    ("wins", "verdict", "pairs"), [(2, "stronger", 10), (0, "weaker", 10), (1, "equal", 73)], ids=str
)
def test_one_sided_and_identical_bots_are_settled_quickly(wins, verdict, pairs):
    test = decide(repeat(wins, 1000))
    assert (test.verdict, test.rotations) == (verdict, pairs)


def test_a_small_edge_shows_when_the_other_pairs_all_split():
    assert decide(cycle([2] + [1] * 9)).verdict == "stronger"


def test_a_verdict_stays():
    test = decide(repeat(2))
    for _ in range(500):
        test.add(0)
    assert (test.verdict, test.rotations) == ("stronger", 510)


def test_the_estimate_is_open_where_the_results_set_no_limit():
    assert SequentialTest().estimate() == (0, None, None)
    elo, low, high = decide(repeat(2)).estimate()
    assert 0 < low < elo and high is None
    assert decide(repeat(0)).estimate() == pytest.approx((-elo, None, -low))
    elo, low, high = decide(repeat(1)).estimate()
    assert -20 < low < elo == 0 < high < 20


@pytest.mark.parametrize("margin", [0, -5, float("nan"), float("inf")])
def test_the_margin_must_be_positive(margin):
    with pytest.raises(ValueError, match="margin"):
        SequentialTest(margin)


@pytest.mark.parametrize("coupling", [1, *slow(-0.97, 0)])
@pytest.mark.parametrize(("lead", "right"), [(0.0, "equal"), (100.0, "stronger"), (-100.0, "weaker")])
def test_wrong_verdicts_stay_under_five_percent(lead, right, coupling):
    random, chance = np.random.default_rng(0), win_chance(np.full(1500, lead))
    verdicts = Counter(decide(pair_wins(chance, coupling, random).tolist(), margin=100).verdict for _ in range(1500))
    assert verdicts[right] >= 0.95 * 1500


def test_the_interval_holds_the_truth_though_the_duel_stops_when_it_likes_what_it_sees():
    random, chance = np.random.default_rng(1), win_chance(np.full(1500, 100.0))
    intervals = [decide(pair_wins(chance, 0, random).tolist(), margin=100).estimate()[1:] for _ in range(1000)]
    assert np.mean([low <= 100 <= (high or np.inf) for low, high in intervals]) >= 0.94
