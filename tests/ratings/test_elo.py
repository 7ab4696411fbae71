import math
from itertools import combinations

import choix
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from simulation import holds, joined, on_the_scale_of, play, schedule
from tools import slow

from arena.ratings.elo import ELO_PER_LOGIT, rate
from arena.ratings.matchups import Outcomes
from arena.store.records import Meeting
from arena.tournament.schedulers.swiss import draw_round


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


@given(st.lists(st.tuples(tables, pair_counts), min_size=1, max_size=12), st.sampled_from(["planned", "adaptive"]))
def test_any_results_give_finite_ratings_inside_open_intervals(matchups, kind):
    ratings = rate(results(*((seats, *counts) for seats, counts in matchups)), schedule=kind).values()
    fixed = [rating for rating in ratings if rating.low == rating.high == 1500]
    for rating in ratings:
        assert all(math.isfinite(value) for value in rating if value is not None)
        assert rating.rank_low <= rating.rank <= rating.rank_high
        if rating not in fixed:
            assert rating.low is None or rating.low < rating.elo
            assert rating.high is None or rating.high > rating.elo
    for reference in fixed:  # only where nobody else in the group has an interval
        assert [r for r in ratings if r.group == reference.group and None not in r] == [reference]


def coverage(ratings, truth):
    truth = on_the_scale_of(ratings, truth)
    return [holds(rating, truth[bot]) for bot, rating in ratings.items() if rating.low != rating.high]


@pytest.mark.parametrize(("bots", "spread", "hopeless", "runs"), [(4, 4000, 0, 400), (8, 800, 1, 200)])
def test_intervals_and_bounds_cover_the_truth_where_sweeps_link_the_field(bots, spread, hopeless, runs):
    random, covered = np.random.default_rng(7), []
    for _ in range(runs):
        truth = random.uniform(0, spread, bots)
        truth[:hopeless] = -random.uniform(1000, 3000, hopeless)
        ratings = rate(play(truth, round_robin(bots, 10), -0.3, random))
        assert all((rating.low, rating.high) != (None, None) for rating in ratings.values())
        covered += coverage(ratings, truth)
    assert np.mean(covered) >= 0.94


@pytest.mark.parametrize("kind", ["planned", "adaptive"])
@pytest.mark.parametrize("newcomers", [[9000], [-9000], [9000, -9000, -18000]])
@pytest.mark.parametrize(("bots", "pairs"), [(2, 3), (4, 6), (12, 1), (40, 2)])
def test_a_bot_that_won_or_lost_everything_moves_nobody_else(bots, pairs, newcomers, kind):
    truth = np.array([*np.linspace(0, 150, bots), *newcomers])
    outcomes = play(truth, round_robin(len(truth), pairs), 0, np.random.default_rng(8))
    without = Outcomes(*(column[(outcomes.seats < bots).all(axis=1)] for column in outcomes[:3]))
    before, after = rate(without, schedule=kind), rate(outcomes, schedule=kind)
    assert np.array([after[bot][1:4] for bot in before]) == pytest.approx(np.array([r[1:4] for r in before.values()]))
    for bot, strength in enumerate(newcomers, bots):
        assert (after[bot].low is None, after[bot].high is None) == (strength < 0, strength > 0)


def test_a_partner_who_loses_everything_moves_nobody_else():
    random = np.random.default_rng(9)
    outcomes = play(np.array([0, 50, 100, 150, 200, -9000]), random.random((300, 6)).argsort(axis=1)[:, :4], 0, random)
    without = Outcomes(*(column[(outcomes.seats < 5).all(axis=1)] for column in outcomes[:3]))
    before, after = rate(without), rate(outcomes)
    assert np.array([after[bot][1:4] for bot in before]) == pytest.approx(np.array([r[1:4] for r in before.values()]))
    assert after[5].low is None and after[5].high < after[0].low


def chain(*strengths):
    """The ratings of bots that each sweep every weaker one."""
    twos = combinations(range(len(strengths)), 2)
    return rate(results(*(((a, b) if strengths[a] > strengths[b] else (b, a), 0, 0, 10) for a, b in twos)))


def test_a_chain_of_sweeps_is_measured_from_a_bot_that_no_later_entry_moves():
    ratings = chain(5, 1, 3, 4, 2)
    assert ratings[2][1:4] == (1500, 1500, 1500)
    assert ratings[0].low > ratings[3].low > 1500 > ratings[4].high > ratings[1].high
    assert [(r.rank_low, r.rank_high) for r in ratings.values()] == [(rank, rank) for rank in (1, 5, 3, 2, 4)]
    before = chain(3, 2, 1)
    for after in (chain(3, 2, 1, 0), chain(3, 2, 1, 4)):
        assert [after[1].elo, after[0].low, after[2].high] == pytest.approx(
            [1500, before[0].low, before[2].high], abs=10
        )


def test_a_bot_that_no_chain_of_wins_connects_with_the_core_has_no_bound():
    ratings = rate(results(((0, 1), 3, 4, 3), ((2, 0), 0, 0, 10), ((2, 3), 0, 0, 10)))
    assert (ratings[3].low, ratings[3].high) == (None, None)


def test_a_bound_holds_the_doubt_about_the_rival_that_it_rests_on():
    sweep = ((2, 0), 0, 0, 10)
    sure, unsure = (rate(results(((0, 1), n, 2 * n, n), sweep), anchor=(1, 0))[2] for n in (100, 1))
    assert sure.elo == pytest.approx(unsure.elo) and sure.low > unsure.low + 10


def short_swiss(truth, random, pairs=1, rounds=9):
    meetings, played = [], []
    for number in range(rounds):
        drawn = draw_round(range(1, len(truth) + 1), meetings)
        played.append(play(truth, schedule(drawn, pairs) - 1, 0, random))
        for (one, other), lead in zip(drawn, played[-1].wins.reshape(pairs, -1).sum(axis=0) - pairs, strict=True):
            meetings.append(Meeting(number, 0, one, other, winner=one if lead > 0 else other if lead else None))
    return rate(joined(played), schedule="adaptive")


def test_a_short_swiss_is_not_stretched():
    random, covered, errors = np.random.default_rng(10), [], []
    for _ in range(12):
        truth = random.uniform(0, 800, 100)
        ratings = short_swiss(truth, random)
        covered += coverage(ratings, truth)
        errors += list(elos(ratings) - on_the_scale_of(ratings, truth))
    assert np.sqrt(np.mean(np.square(errors))) <= 120
    assert np.mean(covered) >= 0.9


def test_a_swiss_is_honest_after_three_rounds():
    random, covered = np.random.default_rng(12), []
    for _ in range(10):
        truth = random.uniform(0, 800, 100)
        ratings = {bot: rating for bot, rating in short_swiss(truth, random, rounds=3).items() if rating.group == 0}
        assert all(None not in rating for rating in ratings.values())
        covered += coverage(ratings, truth)
    assert np.mean(covered) >= 0.85


def test_the_prior_of_a_swiss_leaves_true_outliers_out_there():
    random, leads = np.random.default_rng(11), []
    for _ in range(8):
        truth = random.normal(0, 120, 100)
        truth[[20, 70]] = 600, -600
        ratings = short_swiss(truth, random, pairs=3)
        leads.append(ratings[20].elo - ratings[70].elo)
    assert np.mean(leads) == pytest.approx(1200, rel=0.15)


def test_a_short_knockout_of_nothing_but_sweeps_gives_bounds():
    semi_finals = ((0, 1), 0, 0, 1), ((2, 3), 0, 0, 1)
    swept = rate(results(*semi_finals, ((0, 2), 0, 0, 1)), schedule="adaptive")
    assert swept[0][1:4] == (1500, 1500, 1500)
    assert all(swept[loser].low is None and swept[loser].high > 1500 for loser in (1, 2, 3))
    contested = rate(results(*semi_finals, ((0, 2), 0, 1, 1)), schedule="adaptive")
    assert all(None not in rating for rating in contested.values())
