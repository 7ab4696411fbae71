"""Ordinary Scopa: its options, its layouts and the stock."""

import copy
import json
import pickle
from itertools import chain, islice

import pytest
from games import ORDINARY, SCOPA, any_rules, random_deal, with_a_stock
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.scopa import ALL_PRESETS, DECK, PRESETS, CardSet, DealRecord, GameState, Layout, Match, Play, Rules
from arena.scopa.dealing import layouts
from arena.scopa.forfeits import conceded_points, forfeit_lead
from arena.scopa.wire import WireMatch, hello_line

RELEASED = "name target table_cards ace_sweeps ace_scopa ace_takes_itself ace_takes_only_ace napula"


def hands(*texts):
    return tuple(map(CardSet, texts))


def test_the_new_options_are_sent_only_where_they_change_the_game():
    assert list(ALL_PRESETS) == [*PRESETS, "scopa"]
    for rules in PRESETS.values():
        assert " ".join(json.loads(hello_line(rules))["rules"]) == RELEASED
    assert " ".join(json.loads(hello_line(SCOPA))["rules"]) == f"{RELEASED} players hand_size"
    assert " ".join(ORDINARY["four"].options()) == f"{RELEASED} hand_size"
    assert " ".join(ORDINARY["two, whole hands"].options()) == f"{RELEASED} players"


@given(any_rules)
def test_the_options_give_the_rules_back(rules):
    assert Rules(**json.loads(json.dumps(rules.options()))) == rules


@pytest.mark.parametrize(("players", "table_cards", "share"), [(4, 0, 10), (4, 4, 9), (2, 0, 20), (2, 4, 18)])
def test_a_hand_size_of_the_whole_share_changes_nothing(players, table_cards, share):
    plain = Rules(players=players, table_cards=table_cards)
    spelled = plain._replace(hand_size=share)
    assert (spelled.has_stock, spelled.options()) == (False, plain.options())
    layout = next(layouts(b"key", spelled))
    assert layout == next(layouts(b"key", plain))
    assert ([len(hand) for hand in layout.hands], layout.redeals) == ([share] * players, ())
    first, second = (WireMatch(Match(rules, iter([layout])), range(4)).turn(1, 0) for rules in (plain, spelled))
    assert first == second
    assert b"stock" not in first


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hand_size": 3}, "hand_size 3 with players 4 and table_cards 0 does not use up the deck evenly"),
        ({"hand_size": 3, "players": 2}, "hand_size 3 with players 2 and table_cards 0 does not use up"),
        ({"hand_size": 9}, "hand_size must be 3 or the whole share, which is 10 with players 4 and table_cards 0"),
        ({"hand_size": 0}, "hand_size must be"),
        ({"hand_size": 3.0, "table_cards": 4}, "hand_size must be"),
        ({"players": 3}, "players must be 2 or 4, not 3"),
        ({"players": "2"}, "players must be 2 or 4, not '2'"),
        ({"table_cards": 2}, "table_cards must be 0 or 4"),
        ({"target": 0}, "target must be"),
        ({"napula": "no"}, "napula must be true or false"),
    ],
)
def test_rules_that_cannot_be_played_are_refused_before_any_deal(options, message):
    with pytest.raises(ValueError, match=message):
        layouts(b"key", Rules(**options))


def test_the_deals_of_a_key_never_change():
    layout = next(layouts(b"key", SCOPA))
    assert layout[:] == (1, hands("4b 9s 10c", "4d 6b 10s"), CardSet("3c 3s 5s 8d"))
    assert (layout.redeals[0], layout.redeals[-1]) == (hands("2s 5d 5b", "1s 2c 8c"), hands("1c 3d 3b", "1b 6c 7c"))


@settings(max_examples=30)
@given(st.binary(max_size=4), with_a_stock)
def test_a_layout_shares_out_the_deck_and_the_deal_passes_on(key, rules):
    first, second = islice(layouts(key, rules), 2)
    dealt = (first.hands, *first.redeals)
    assert [[len(hand) for hand in each] for each in dealt] == [[3] * rules.players] * (12 // rules.players)
    assert sorted(chain(first.table, *chain(*dealt))) == list(DECK)
    assert second.dealer == (first.dealer + 1) % rules.players


def test_a_layout_keeps_its_stock_when_copied_changed_or_compared():
    layout = next(layouts(b"key", SCOPA))
    dealer, first_hands, table = layout
    bare, reordered = Layout(dealer, first_hands, table), layout.with_redeals(layout.redeals[::-1])
    for same in (copy.deepcopy(layout), pickle.loads(pickle.dumps(layout)), bare.with_redeals(layout.redeals)):
        assert (same, same.redeals, hash(same)) == (layout, layout.redeals, hash(layout))
    assert bare != layout
    assert layout != bare == layout.with_redeals([])
    assert layout != reordered
    assert layout._replace(dealer=1 - dealer).redeals == layout.redeals
    assert eval(repr(layout)) == layout


def test_a_state_refuses_to_lose_the_stock_or_a_seat():
    layout = next(layouts(b"key", SCOPA))
    with pytest.raises(ValueError, match=r"GameState\.of"):
        GameState(SCOPA, *layout)
    with pytest.raises(ValueError, match="for 4 players, but there are 2 hands"):
        GameState.of(Rules(), layout)


@settings(max_examples=30)
@given(st.integers(0), with_a_stock)
def test_new_hands_come_with_the_play_that_empties_the_last_and_the_same_seat_leads(seed, rules):
    layout, at_once = next(layouts(str(seed).encode(), rules)), 3 * rules.players
    for made, state in enumerate(islice(random_deal(seed, rules), 36)):
        assert (state.cards_remaining, state.stock) == (36 - made, 36 - at_once * (made // at_once + 1))
        assert state.view().stock == state.stock
        if made % at_once == 0:
            assert tuple(state.hands) == (layout.hands, *layout.redeals)[made // at_once]
            assert (state.seat, state.view().position) == ((layout.dealer + 1) % rules.players, "primo")
        if made % at_once == at_once - 1:
            assert (state.seat, state.view().position) == (layout.dealer, "mazziere")


def test_the_last_card_of_a_hand_scores_a_scopa_and_the_last_of_the_deal_does_not():
    layout = Layout(1, hands("3c", "7d"), CardSet("4s")).with_redeals([hands("2c 5c 9c", "2s 5s 9s")])
    state, scope = GameState.of(SCOPA, layout), []
    while not state.is_over:
        view = state.view()
        scope.append(state.play(view.legal[0]))
        assert view.outcome(view.legal[0]).scopa == scope[-1]
    assert scope == [False, True, False, True, False, True, False, False]
    assert (state.history[-1][1:], state.scope) == (Play.of("9s", "9c"), [0, 3])


def test_the_table_stays_until_the_deal_is_over():
    layout = Layout(1, hands("4c", "10d"), CardSet("4s 9b")).with_redeals([hands("2c 5c 8c", "2s 5s 8s")])
    state = GameState.of(SCOPA, layout)
    state.play(Play.of("4c", "4s"))
    state.play(Play.of("10d"))
    assert (state.table, state.captured[0]) == (CardSet("9b 10d"), CardSet("4c 4s"))


@pytest.mark.parametrize("rules", ORDINARY.values(), ids=ORDINARY)
def test_a_forfeit_late_in_a_deal_concedes_what_was_made_and_the_rest(rules):
    scope = 0
    for seed in range(20):
        state = next(state for state in random_deal(seed, rules) if state.cards_remaining == 3)
        deal = DealRecord(next(layouts(str(seed).encode(), rules)), state.moves, None)
        for winner in (0, 1):
            points = conceded_points(rules, deal, winner)
            assert points == (state.scope[winner], 1, 1, 1, 1, 0)
            assert points.total <= forfeit_lead(rules, rules.target - 1)
            scope += points.scope
    assert scope > 0


def test_with_two_players_a_forfeit_is_told_to_both():
    wire = WireMatch(Match(SCOPA, layouts(b"key", SCOPA)), [5, 6])
    wire.forfeit(1)
    for seat in (0, 1):
        start, end = map(json.loads, wire.notices(seat).splitlines())
        assert (start["seed"], end["winner"], end["reason"]) == (5 + seat, 0, "forfeit")


@pytest.mark.parametrize(("preset", "scope"), [("scopone-scientifico", 19), ("scopone", 18), ("scopa", 18)])
def test_a_forfeit_concedes_a_scopa_with_every_play_that_could_make_one(preset, scope):
    rules = ALL_PRESETS[preset]
    assert forfeit_lead(rules, rules.target - 1) == scope + 4
