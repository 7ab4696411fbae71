"""What the second champion's search adds to its networks."""

import math
from itertools import islice

import pytest

from arena.scopa import CardSet, GameState, Play, Rules
from arena.scopa.dealing import layouts
from arena.search import best_play, rate_plays, worlds
from arena.search.belief import Belief
from arena.search.chance import Chance
from arena.search.clock import Clock
from arena.search.goal import Goal
from arena.search.loading import move_of, replayed
from arena.search.lookahead import Lookahead
from arena.search.tuning import tuning_for
from arena.search.weights import networks_for

RULES = Rules()
POLICY, CRITIC = networks_for(RULES)


def favourite(view):
    return next(iter(rate_plays(view)))


def played_until(cards, seed, choose=favourite):
    state = GameState.of(RULES, next(layouts(bytes([seed]), RULES)))
    while state.cards_remaining > cards:
        state.play(choose(state.view(10**6)))
    return state.view(10**6)


def champions_guesses(view):
    board, past = replayed(view)
    belief = Belief(board, past, POLICY, tuning_for(RULES, board.remaining), Chance(0))
    belief.walk(200, Clock(math.inf))
    while True:
        belief.walk(24, Clock(math.inf))
        yield list(belief.world.hands)


def users_guesses(view):
    for world in islice(worlds(view, infer=True), 0, None, 3):
        yield [hand.bits for hand in world.hands]


def share_explained(view, offset, guesses=champions_guesses):
    """The share of the guessed hands with which the policy would have made every play of the seat so far away."""
    seat = (view.seat + offset) % 4
    explained = 0
    for hands in islice(guesses(view), 20):
        for played in view.history:
            hands[played.seat] |= 1 << played.card.number
        state = GameState(RULES, view.dealer, list(map(CardSet.from_bits, hands)), CardSet())
        agrees = True
        for played in view.history:
            play = Play(played.card, played.take)
            agrees &= played.seat != seat or favourite(state.view()) == play
            state.play(play)
        explained += agrees
    return explained / 20


def test_a_seats_first_two_plays_are_the_policys_and_later_ones_are_searched():
    def changed(cards):
        views = [played_until(cards, seed) for seed in range(20)]
        return sum(best_play(view, iterations=400) != favourite(view) for view in views)

    assert changed(40) == changed(33) == 0
    assert changed(32) > 0


def test_it_expects_the_policys_very_plays_of_a_partner_more_than_of_an_opponent():
    views = [played_until(32, seed) for seed in range(12)]
    partner, opponent = (sum(share_explained(view, offset) for view in views) / 12 for offset in (2, 1))
    assert partner > 0.9 > 0.7 > opponent


def test_the_worlds_of_a_users_bot_do_not_take_its_partner_for_the_champion():
    views = [played_until(32, seed) for seed in range(12)]
    assert sum(share_explained(view, 2, users_guesses) for view in views) / 12 < 0.7


def test_a_partner_that_plays_badly_is_not_taken_for_the_champion():
    views = [played_until(32, seed, lambda view: list(rate_plays(view))[-1]) for seed in range(12)]
    assert sum(share_explained(view, 2) for view in views) / 12 < 0.7


@pytest.mark.parametrize("cards", [30, 29, 14])
def test_a_playout_blends_the_critics_mean_opinion_with_its_ending(cards):
    view = played_until(cards, 1)
    board, move = replayed(view)[0], move_of(favourite(view))

    def value(plays, share):
        return Lookahead(board, POLICY, CRITIC, plays, 8, Goal(), Clock(math.inf), share).value(board, move)

    opinions = [value(plays, 0) for plays in range(4)]
    assert len(set(opinions)) == 4
    assert value(3, 0.75) == pytest.approx(0.75 * sum(opinions) / 4 + 0.25 * opinions[-1])
