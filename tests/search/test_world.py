"""The core against arena.scopa, play by play, and its solver against brute force."""

import copy
from collections import Counter
from itertools import combinations_with_replacement, islice

import pytest
from games import ORDINARY, SCOPA, any_rules, random_deal, with_a_stock
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.scopa import ALL_PRESETS, DECK, CardSet, GameState, IllegalPlay, Play, Rules
from arena.sdk import position
from arena.search import World, ismcts, worlds
from arena.search.board import MAX_MOVES
from arena.search.goal import Goal, MatchGoal
from arena.search.loading import MAX_REPEATS, board_of, replayed

seeds = st.integers(0, 10**6)


def margin(state):
    first, second = state.points()
    return first.total - second.total


def state_with(cards, seed, rules):
    return next(state for state in random_deal(seed, rules) if state.cards_remaining == cards)


def endings(state):
    """Each legal play's state."""
    for play in state.legal_plays():
        after = copy.copy(state)
        for name in ("hand_bits", "pile_bits", "scope", "moves"):
            setattr(after, name, list(getattr(state, name)))
        after.play(play)
        yield after


def brute_force(state):
    return margin(state) if state.is_over else (max, min)[state.seat % 2](map(brute_force, endings(state)))


def possible_margins(state):
    return {margin(state)} if state.is_over else set().union(*map(possible_margins, endings(state)))


def cards_to_come(world):
    """The cards in the order of play, if each seat always plays its lowest."""
    cards = []
    while world.cards_remaining:
        play = world.legal_plays()[0]
        cards.append(play.card)
        world = world.after(play)
    return cards


def finished(first_pile, rules, score=(0, 0)):
    state = GameState(rules, 1, [CardSet()] * rules.players, CardSet(), score, redeals=())
    state.pile_bits = [first_pile.bits, (DECK - first_pile).bits]
    return state


def check_deal(seed, rules):
    world = None
    for state in random_deal(seed, rules):
        world = world.after(Play(*state.history[-1][1:])) if world else World.of(state)
        assert (world.seat, world.hands, world.cards_remaining) == (state.seat, state.hands, state.cards_remaining)
        assert world.legal_plays() == state.legal_plays()
        assert world.stock == state.stock
        assert state.is_over or world.table == state.table
    assert world.solve(0) == -world.solve(1) == margin(state)


@pytest.mark.parametrize("preset", ALL_PRESETS)
def test_every_play_and_score_agrees_with_the_game_under_each_preset(preset):
    for seed in range(60):
        check_deal(seed, ALL_PRESETS[preset])


@given(seeds, any_rules)
def test_every_play_and_score_agrees_with_the_game_under_any_options(seed, rules):
    check_deal(seed, rules)


@given(st.integers(0, DECK.bits), st.integers(0, 10), st.sampled_from([0, 0x8888888888]), any_rules)
def test_lopsided_piles_score_as_in_the_game(cards, run, missing_suit, rules):
    state = finished(CardSet.from_bits(cards & ~missing_suit) | CardSet(f"{n + 1}d" for n in range(run)), rules)
    goal = Goal()
    goal.count(board_of(state))
    assert goal.points == [points.total for points in state.points()]


def test_the_match_goal_prefers_a_napoleone_to_any_score():
    rules, score = Rules(), (0, 30)
    goal = MatchGoal(rules, score)
    napoleone, nearly = DECK.of_suit("d"), DECK - CardSet("10d")
    won = finished(napoleone, rules, score)
    lost = finished(nearly, rules, score)
    lost.scope = [5, 1]
    assert margin(lost) > margin(won)
    assert goal.value(board_of(won)) > 0 > goal.value(board_of(lost))


@settings(max_examples=60)
@given(seeds, any_rules, st.integers(1, 12))
def test_the_solver_agrees_with_brute_force(seed, rules, cards):
    state = state_with(cards if rules.players == 4 or rules.has_stock else min(cards, 8), seed, rules)
    assert World.of(state).solve(0) == brute_force(state)


@pytest.mark.parametrize("seed", range(4))
def test_the_solver_looks_into_the_stock_with_four_players(seed):
    state = state_with(14, seed, ORDINARY["four"])
    assert state.stock == 12
    assert World.of(state).solve(0) == brute_force(state)


@settings(max_examples=40)
@given(seeds, any_rules)
def test_playouts_end_as_the_game_can(seed, rules):
    state = state_with(9 if rules.players == 4 else 8, seed, rules)
    world = World.of(state, seed)
    reached = {world.quick_playout(0, percent) for percent in (0, 20, 100, 100, 100)}
    if rules.players == 4 and not rules.has_stock:
        reached.add(-world.policy_playout(1))
    assert reached <= possible_margins(state)
    assert world.hands == state.hands


@settings(max_examples=40)
@given(seeds, st.tuples(any_rules, st.booleans()), st.integers(1, 36))
def test_sampled_worlds_agree_with_the_view(seed, setting, cards):
    rules, infer = setting
    view = state_with(cards, seed, rules).view()
    for world in islice(worlds(view, seed=seed, infer=infer), 3):
        assert [len(hand) for hand in world.hands] == view.hand_sizes
        assert (world.hands[view.seat], world.table, world.legal_plays()) == (view.hand, view.table, view.legal)
        assert (world.stock, world.cards_remaining) == (view.stock, view.cards_remaining)
        assert sorted(cards_to_come(world)) == list(view.hand | view.unseen)


@settings(max_examples=20)
@given(seeds, with_a_stock, st.integers(13, 36))
def test_a_search_from_a_view_knows_nothing_of_the_stocks_order(seed, rules, cards):
    state = state_with(cards, seed, rules)
    later = [hand for hands in state.redeals for hand in hands][::-1]
    redeals = [later[at : at + rules.players] for at in range(0, len(later), rules.players)]
    twin = GameState(rules, state.dealer, state.hands, state.table, redeals=redeals)
    twin.pile_bits, twin.scope, twin.last_capture = state.pile_bits, state.scope, state.last_capture
    assert cards_to_come(World.of(state)) != cards_to_come(World.of(twin))
    views = state.view(10**6), twin.view(10**6)
    assert cards_to_come(next(worlds(views[0], seed=seed))) == cards_to_come(next(worlds(views[1], seed=seed)))
    assert ismcts(views[0], iterations=50, seed=seed) == ismcts(views[1], iterations=50, seed=seed)


def test_every_way_to_share_the_unseen_cards_with_the_stock_is_equally_likely():
    view = position(hand="10b", unseen="1d 2d 3d 4d 5d 6d 7d", rules="scopa")
    counts = Counter(tuple(cards_to_come(world)) for world in islice(worlds(view), 7000))
    assert len(counts) == 140
    assert sum((count - 50) ** 2 / 50 for count in counts.values()) < 197  # chi-squared, 139 degrees, p = 0.001


@pytest.mark.parametrize(
    ("rules", "held", "later", "message"),
    [
        (SCOPA, 1, [[2, 2]], "cannot have later hands"),
        (SCOPA, 1, [[3, 3, 3]], "cannot have later hands"),
        (SCOPA, 1, [[3, 3]] * 6, "cannot have later hands"),
        (ORDINARY["two, whole hands"], 1, [[18, 18]], "cannot have later hands"),
        (SCOPA, 0, [[3, 3]], "cannot all be empty"),
    ],
)
def test_an_impossible_stock_is_refused(rules, held, later, message):
    cards = iter(DECK)
    hands, *redeals = [[CardSet(islice(cards, size)) for size in sizes] for sizes in ([held] * 2, *later)]
    state = GameState(rules, 1, hands, CardSet(), redeals=redeals)
    state.pile_bits = [CardSet(cards).bits, 0]
    with pytest.raises(ValueError, match=message):
        World.of(state)


def test_without_inference_every_world_is_equally_likely():
    view = position(hand="1d 2d", unseen="3d 4d 5d 6d 7d 8d")
    counts = Counter(tuple(world.hands) for world in islice(worlds(view), 9000))
    assert len(counts) == 90
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 136  # chi-squared, 89 degrees, p = 0.001


def test_a_scopa_passed_up_is_evidence_but_no_constraint():
    cards = list(DECK - CardSet("5c 9b 5d"))
    hands = [CardSet([*cards[0:36:4], "5c"]), CardSet([*cards[1:36:4], "9b"]), CardSet([*cards[2:36:4], "5d"])]
    hands.append(DECK - hands[0] - hands[1] - hands[2])
    state = GameState(Rules(), 3, hands, CardSet())
    state.play(Play.of("5c"))
    state.play(Play.of("9b"))
    assert state.view().unseen.count(5) == 2

    def share_holding_a_five(infer):
        guesses = islice(worlds(state.view(), infer=infer), 600)
        return sum(bool(world.hands[1].count(5)) for world in guesses) / 600

    assert 0 < share_holding_a_five(True) < share_holding_a_five(False) / 2


def test_with_a_stock_a_scopa_passed_up_is_evidence_until_new_hands_are_dealt():
    cards = list(DECK - CardSet("1c 2c 3c 4c 9b 10b 8b 5c 5s 7b"))
    later = [[CardSet(cards[start : start + 3]), CardSet(cards[start + 3 : start + 6])] for start in range(0, 30, 6)]
    state = GameState(SCOPA, 0, [CardSet("5c 5s 7b"), CardSet("9b 10b 8b")], CardSet("1c 2c 3c 4c"), redeals=later)

    def share_holding_a_five(infer):
        guesses = islice(worlds(state.view(), infer=infer), 2000)
        return sum(bool(world.hands[1].count(5)) for world in guesses) / 2000

    for play in (Play.of("10b", "1c 2c 3c 4c"), Play.of("5c"), Play.of("9b")):
        state.play(play)
    assert 0 < share_holding_a_five(True) < share_holding_a_five(False) / 2
    while state.cards_remaining > 29:
        state.play(state.legal_plays()[0])
    assert [board.remaining for board, _ in replayed(state.view())[1]] == [30]


def test_no_table_that_is_accepted_can_overflow_a_list_of_moves():
    for repeats in combinations_with_replacement(range(1, 11), MAX_REPEATS):
        ways = [1] + [0] * 10
        for rank in (*range(1, 11), *repeats):
            ways = [count + (ways[total - rank] if total >= rank else 0) for total, count in enumerate(ways)]
        assert 4 * sum(ways[1:]) <= MAX_MOVES  # whatever the size of the hand


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("seat", 7, "cannot be on turn"),
        ("seat", -1, "cannot be on turn"),
        ("cards_remaining", 39, "cannot be on turn"),
        ("table_bits", DECK.bits, "in two places"),
        ("table_bits", 1 << 50, "not a set of cards"),
        ("pile_bits", [0, 0], "in no hand or pile"),
        ("last_capture", 2, "last_capture 2"),
        ("scope", [0, 0, 0], "scope"),
    ],
)
def test_an_impossible_state_is_refused(field, value, message):
    state = state_with(20, 0, Rules())
    setattr(state, field, value)
    with pytest.raises(ValueError, match=message):
        World.of(state)


def test_mistakes_raise_exceptions():
    state = state_with(30, 0, Rules())
    world = World.of(state)
    with pytest.raises(IllegalPlay, match="not in its hand"):
        world.after(Play(next(iter(state.hands[state.seat - 1]))))
    with pytest.raises(TypeError, match="expected a Play"):
        world.after("7d")
    with pytest.raises(ValueError, match="too many to solve"):
        world.solve(0)
    with pytest.raises(ValueError, match="a team is 0 or 1"):
        world.policy_playout(2)
    with pytest.raises(ValueError, match="random_percent"):
        world.quick_playout(0, 0.3)
    with pytest.raises(TypeError, match="use worlds"):
        World.of(state.view())
    with pytest.raises(TypeError, match="expected a View"):
        worlds(state)
    with pytest.raises(TypeError, match=r"World\.of"):
        World(None, Rules(), None, None)
    with pytest.raises(ValueError, match="repeats more ranks"):
        worlds(position(hand="10d", table="1d 1c 1s 1b 2d 2c"))
