import math
from itertools import combinations

import choix
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from tools import slow

from arena.ratings.elo import ELO_PER_LOGIT, rate
from arena.ratings.simulation import play, schedule
from arena.ratings.strengths import Outcomes


def results(*matchups):
    """Each matchup is its seats (two bots or four) and its pairs lost, split and won."""
    rows = [((seats * 2)[:4], wins) for seats, *counts in matchups for wins in range(3) for _ in range(counts[wins])]
    seats, wins = map(np.array, zip(*rows, strict=True))
    return Outcomes(seats, np.full(len(wins), 2), wins)


def round_robin(bots, pairs):
    return schedule(list(combinations(range(bots), 2)), pairs)


def elos(ratings):
    return np.array([ratings[bot].elo for bot in sorted(ratings)])


def test_the_fit_agrees_with_choix_once_the_prior_is_outweighed():
    outcomes = play(np.linspace(0, 500, 6), round_robin(6, 500), 0, np.random.default_rng(0))
    wins = np.zeros((6, 6))
    np.add.at(wins, (outcomes.seats[:, 0], outcomes.seats[:, 1]), outcomes.wins)
    np.add.at(wins, (outcomes.seats[:, 1], outcomes.seats[:, 0]), 2 - outcomes.wins)
    assert elos(rate(outcomes)) == pytest.approx(1500 + ELO_PER_LOGIT * choix.ilsr_pairwise_dense(wins), abs=0.5)


def test_a_small_mixed_fit_maximises_the_likelihood_under_jeffreys_prior():
    random = np.random.default_rng(1)
    outcomes = play(np.linspace(0, 600, 6), random.random((25, 6)).argsort(axis=1)[:, :4], 0, random)
    design = (np.eye(6)[outcomes.seats].transpose(0, 2, 1) @ [0.5, -0.5, 0.5, -0.5])[:, 1:]

    def loss(strengths):
        chance = 1 / (1 + np.exp(-design @ strengths))
        likelihood = outcomes.wins @ np.log(chance) + (2 - outcomes.wins) @ np.log(1 - chance)
        return -likelihood - np.linalg.slogdet(design.T * chance * (1 - chance) @ design)[1] / 2

    expected = ELO_PER_LOGIT * minimize(loss, np.zeros(5)).x
    assert elos(rate(outcomes, anchor=(0, 0)))[1:] == pytest.approx(expected, abs=0.05)


def test_neither_the_order_of_pairs_nor_the_side_named_first_matters():
    random = np.random.default_rng(2)
    outcomes = play(np.linspace(0, 300, 5), round_robin(5, 8), -0.3, random)
    order, turned = random.permutation(80), random.random(80) < 0.5
    seats = np.where(turned[:, None], outcomes.seats[:, ::-1], outcomes.seats)
    wins = np.where(turned, 2 - outcomes.wins, outcomes.wins)
    assert rate(Outcomes(seats[order], outcomes.matches, wins[order])) == rate(outcomes)


def test_a_clean_sweep_is_finite_and_bounded_on_one_side():
    ratings = rate(results(((0, 1), 0, 0, 25)))
    assert ratings[0].elo - ratings[1].elo == pytest.approx(400 * math.log10(50.5 / 0.5), abs=0.01)
    assert (ratings[0].high, ratings[1].low) == (None, None)
    assert ratings[1].elo < ratings[1].high < 1500 < ratings[0].low < ratings[0].elo
    assert (ratings[0].rank_low, ratings[0].rank_high) == (1, 1)


def test_a_sweep_opens_only_the_side_of_the_bot_outside_the_field():
    ratings = rate(results(((0, 1), 3, 4, 3), ((0, 2), 0, 0, 10), ((1, 2), 0, 0, 10)))
    assert [(r.low is None, r.high is None) for r in ratings.values()] == [(False, False)] * 2 + [(True, False)]


def test_bots_that_only_beat_each_other_are_unbounded_above_an_anchor_that_never_beat_them():
    ratings = rate(results(((0, 1), 3, 4, 3), ((0, 2), 0, 0, 10), ((1, 2), 0, 0, 10)), anchor=(2, 0))
    assert [rating.high for rating in ratings.values()] == [None, None, 0]
    assert ratings[0].low > 0


@pytest.mark.parametrize("pair", [(1, 0, 0), (0, 1, 0), (0, 0, 1)])
def test_a_single_pair_proves_nothing(pair):
    for rating in rate(results(((0, 1), *pair))).values():
        assert (rating.rank_low, rating.rank_high) == (1, 2)
        assert rating.low is None or rating.low < 1400
        assert rating.high is None or rating.high > 1600


@pytest.mark.parametrize("pairs", [10, 100, 10_000])
def test_identical_bots_keep_room_for_a_difference_that_has_not_shown_yet(pairs):
    rating = rate(results(((0, 1), 0, pairs, 0)), anchor=(1, 0))[0]
    sweep_rate_at_the_limit = math.tanh(rating.high / ELO_PER_LOGIT / 2)
    assert (rating.elo, rating.rank, rating.low) == (0, 1, -rating.high)
    assert 0.01 < (1 - sweep_rate_at_the_limit) ** pairs < 0.07  # the chance of having seen no sweep


def test_a_pair_is_one_observation():
    agreeing, independent, splitting = (
        rate(results(((0, 1), *counts)))[0].high - 1500 for counts in [(500, 0, 500), (250, 500, 250), (50, 900, 50)]
    )
    assert independent == pytest.approx(1.96 * ELO_PER_LOGIT / math.sqrt(2000 / 4) / 2, rel=0.01)
    assert (agreeing / independent, splitting / independent) == pytest.approx((2**0.5, 0.2**0.5), rel=0.03)


def test_bots_that_no_result_links_form_groups():
    ratings = rate(results(((0, 1), 1, 2, 7), ((5, 3), 1, 2, 3), ((3, 4), 2, 2, 2)))
    assert {bot: rating.group for bot, rating in ratings.items()} == {3: 0, 4: 0, 5: 0, 0: 1, 1: 1}
    assert (ratings[0].rank, ratings[5].rank) == (1, 1)
    assert ratings[0].elo + ratings[1].elo == pytest.approx(3000)


def test_mixed_partners_are_compared_only_where_the_tables_tell_them_apart():
    tables = [((0, 1, 2, 3), 1, 2, 5), ((0, 1, 3, 2), 2, 3, 3), ((0, 2, 1, 3), 3, 3, 2)]
    one, two, three = (rate(results(*tables[:count])) for count in (1, 2, 3))
    assert len({rating.group for rating in one.values()}) == 4
    assert {(rating.low, rating.high) for rating in one.values()} == {(None, None)}
    assert two[0].group == two[1].group != two[2].group == two[3].group
    assert {rating.group for rating in three.values()} == {0}


def test_an_anchor_moves_its_own_group_only():
    outcomes = results(((0, 1), 1, 2, 7), ((2, 3), 1, 2, 3))
    free, pinned = rate(outcomes), rate(outcomes, anchor=(1, 100))
    assert pinned[1][1:4] == (100, 100, 100)
    assert pinned[0].elo - 100 == pytest.approx(free[0].elo - free[1].elo, abs=0.001)
    assert pinned[0].high - pinned[0].low == pytest.approx(2 * (free[0].high - free[0].low))
    assert pinned[2] == free[2]


@pytest.mark.parametrize("pairings", [[(bot, bot + 1) for bot in range(19)], list(combinations(range(20), 2))])
def test_the_prior_does_not_compress_a_ladder(pairings):
    truth, random = np.arange(20) * 400 * math.log10(9), np.random.default_rng(3)
    heights = [np.ptp(elos(rate(play(truth, schedule(pairings, 25), 0, random)))) for _ in range(30)]
    assert np.mean(heights) == pytest.approx(truth[-1], rel=0.025)


@pytest.mark.parametrize(
    "seats",
    [
        schedule([(0, bot) for bot in range(1, 8)], 3000),
        np.concatenate([round_robin(8, 500), schedule([(6, 7)], 20_000)]),
        np.random.default_rng(4).random((30_000, 8)).argsort(axis=1)[:, :4],
    ],
    ids=["gauntlet", "uneven", "mixed"],
)
def test_known_strengths_are_recovered(seats):
    truth = np.linspace(1300, 1700, 8)
    ratings = rate(play(truth, seats, -0.3, np.random.default_rng(5)))
    assert elos(ratings) == pytest.approx(truth, abs=15)
    assert [ratings[bot].rank for bot in range(8)] == list(range(8, 0, -1))


@pytest.mark.parametrize("coupling", [-0.4, *slow(0, 0.5)])
@pytest.mark.parametrize(("bots", "pairs", "runs"), [(2, 50, 1200), (12, 10, 200)])
def test_intervals_cover_the_truth_at_win_rates_of_10_to_90_percent(bots, pairs, runs, coupling):
    random, covered, ranked = np.random.default_rng(6), [], []
    for _ in range(runs):
        truth = random.permutation(np.linspace(-0.5, 0.5, bots)) * random.uniform(0, 382) + 1500
        for bot, rating in rate(play(truth, round_robin(bots, pairs), coupling, random)).items():
            covered.append((rating.low or -math.inf) <= truth[bot] <= (rating.high or math.inf))
            ranked.append(rating.rank_low <= (truth >= truth[bot]).sum() <= rating.rank_high)
    assert 0.93 <= np.mean(covered) <= 0.97
    assert np.mean(ranked) >= 0.95


tables = st.permutations(range(7)).flatmap(lambda bots: st.sampled_from([tuple(bots[:2]), tuple(bots[:4])]))
pair_counts = st.sampled_from([(0, 0, 1), (0, 1, 0), (0, 0, 300), (0, 300, 0), (1, 0, 300), (2, 3, 1)])


@given(st.lists(st.tuples(tables, pair_counts), min_size=1, max_size=12))
def test_any_results_give_finite_ratings_inside_open_intervals(matchups):
    for rating in rate(results(*((seats, *counts) for seats, counts in matchups))).values():
        assert all(math.isfinite(value) for value in rating if value is not None)
        assert rating.low is None or rating.low < rating.elo
        assert rating.high is None or rating.high > rating.elo
        assert rating.rank_low <= rating.rank <= rating.rank_high


@pytest.mark.parametrize(("bots", "spread", "hopeless", "runs"), [(4, 4000, 0, 700), *slow((20, 800, 1, 200))])
def test_intervals_cover_the_truth_where_sweeps_link_the_field(bots, spread, hopeless, runs):
    random, covered = np.random.default_rng(7), []
    for _ in range(runs):
        truth = random.uniform(0, spread, bots)
        truth[:hopeless] = -random.uniform(1000, 3000, hopeless)
        truth += 1500 - truth.mean()
        for bot, rating in rate(play(truth, round_robin(bots, 10), -0.3, random)).items():
            assert (rating.low, rating.high) != (None, None)
            covered.append((rating.low or -math.inf) <= truth[bot] <= (rating.high or math.inf))
    assert 0.93 <= np.mean(covered) <= 0.97


def test_a_sweep_widens_only_the_side_that_it_leaves_in_doubt_and_never_under_an_anchor():
    even, swept = ((0, 1), 3, 4, 3), [((0, 2), 0, 0, 10), ((1, 2), 0, 0, 10)]
    rating = rate(results(even, *swept))[0]
    assert rating.high - rating.elo > 2 * (rating.elo - rating.low)
    rating = rate(results(even, *swept), anchor=(1, 0))[0]
    assert rating.high - rating.elo == pytest.approx(rating.elo - rating.low)
