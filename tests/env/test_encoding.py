"""The encoding against the referee's rules, against hidden cards, and against its released self."""

import hashlib
import random
from itertools import combinations_with_replacement

import numpy as np
import pytest
from games import ORDINARY, any_rules, random_deal
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.env import ACTIONS, FIELDS, OBSERVATION_SIZE, action_of, encode, play_of
from arena.env.encoding import deal_of, observe
from arena.scopa import ALL_PRESETS, CardSet, GameState, IllegalPlay, Play, Rules
from arena.scopa.captures import takes
from arena.scopa.cards import CARDS
from arena.scopa.dealing import layouts
from arena.scopa.layout import redeals_of
from arena.sdk import position
from arena.search.loading import board_of

SEEDS = st.integers(0, 10**6)


def views(seed, rules, score=(0, 0)):
    for state in random_deal(seed, rules):
        state.score = score
        if not state.is_over:
            yield state.view()


def as_documented(view):
    """Each field as the manual words it, from the view alone and with none of the encoder's code."""
    rules, history, sides = view.rules, view.history, (view.team, 1 - view.team)
    played_at = {card: number for number, (_, card, _) in enumerate(history, 1)}
    taken_at = {each: number for number, (_, card, take) in enumerate(history, 1) if take for each in (card, *take)}
    sets = {"hand": view.hand, "table": view.table, "unseen": view.unseen}
    fields = {f"{name}_ranks": [cards.count(rank) / 4 for rank in range(1, 11)] for name, cards in sets.items()}
    sets |= {"our_pile": view.captured[sides[0]], "their_pile": view.captured[sides[1]]}
    for offset, name in enumerate(("me", "next", "partner", "previous")):
        sets[f"played_by_{name}"] = [card for seat, card, _ in history if (seat - view.seat) % rules.players == offset]
    aces = [rules.ace_sweeps, rules.ace_scopa, rules.ace_takes_itself, rules.ace_takes_only_ace]
    return fields | {
        **{name: [card in cards for card in CARDS] for name, cards in sets.items()},
        "played_at": [played_at.get(card, 0) / 40 for card in CARDS],
        "taken_at": [taken_at.get(card, 0) / 40 for card in CARDS],
        "table_total": [sum(card.rank for card in view.table) == total for total in range(1, 11)],
        "position": [view.position == name for name in ("primo", "secondo", "aletta", "mazziere")],
        "last_capture": [view.last_capture == team for team in sides],
        "scope": [view.scope[team] / 20 for team in sides],
        "score": [min(view.score[team] / rules.target, 1) for team in sides],
        "cards_remaining": [view.cards_remaining / 40],
        "stock": [view.stock / 40],
        "target": [1 / rules.target],
        "rules": [*aces, rules.napula, rules.table_cards == 4, rules.players == 2, rules.has_stock],
    }


@settings(max_examples=15)
@given(SEEDS, any_rules, st.tuples(st.integers(0, 40), st.integers(0, 40)))
def test_each_field_is_what_the_view_says(seed, rules, score):
    for view in views(seed, rules, score):
        observation, _ = encode(view)
        expected = as_documented(view)
        assert expected.keys() == FIELDS.keys()
        for name, place in FIELDS.items():
            assert observation[place].tolist() == np.float32(expected[name]).tolist(), name


def check_actions(view):
    actions = [action_of(view, play) for play in view.legal]
    assert sorted(actions) == encode(view)[1].nonzero()[0].tolist()
    assert [play_of(view, action) for action in actions] == view.legal
    for action, play in zip(actions, view.legal, strict=True):
        choices = [other for other in view.legal if other.card == play.card]
        assert ACTIONS[action] == (play.card, choices.index(play) + 1 if play.take else 0)


@settings(max_examples=12)
@given(SEEDS, any_rules)
def test_the_legal_actions_are_the_referees_legal_plays(seed, rules):
    for view in views(seed, rules):
        check_actions(view)


def test_every_capture_from_the_richest_table_has_an_action_and_no_other_is_accepted():
    view = position(hand="10d 9c 6b 1b", table="1d 2d 3d 3c 3s 3b 4d 5d 7d 8d", rules="scopone")
    assert sum(play.card == "10d" for play in view.legal) == 25
    check_actions(view)
    for action in (~encode(view)[1]).nonzero()[0]:
        with pytest.raises(IllegalPlay):
            play_of(view, action)


def test_no_table_that_can_arise_offers_more_captures_than_there_are_actions():
    """Any four cards may be dealt, any card may be taken, and a card that takes nothing may be laid."""
    rules, most = Rules(ace_sweeps=False), dict.fromkeys(range(1, 11), 0)
    tables = [
        sum(1 << 4 * rank + ranks[:place].count(rank) for place, rank in enumerate(ranks))
        for ranks in combinations_with_replacement(range(10), 4)
    ]
    seen = set(tables)
    for table in tables:
        for rank in most:
            found, of_rank = takes(table, 4 * rank - 1, rules), table & 15 << 4 * (rank - 1)
            most[rank] = max(most[rank], len(found))
            after = table ^ 1 << (of_rank.bit_length() - 1 if of_rank else 4 * (rank - 1))
            if (of_rank or found == [0]) and after not in seen:
                seen.add(after)
                tables.append(after)
    assert dict(ACTIONS) == {card: most[card.rank] for card in CARDS}


@settings(max_examples=12)
@given(SEEDS, any_rules)
def test_shuffling_the_hidden_cards_changes_nothing(seed, rules):
    """The environments hand the encoder every card, so both they and a view are tried."""
    chance, shuffles = random.Random(seed), 0
    for state in random_deal(seed, rules):
        if state.is_over:
            break
        hidden = list(state.view().unseen)
        chance.shuffle(hidden)
        hands = [
            hand if seat == state.seat else CardSet([hidden.pop() for _ in hand])
            for seat, hand in enumerate(state.hands)
        ]
        other = GameState(rules, state.dealer, hands, state.table, redeals=redeals_of(hidden, rules))
        other.pile_bits, other.scope, other.last_capture = state.pile_bits, state.scope, state.last_capture
        other.moves.extend(state.moves)
        shuffles += (other.hands, other.redeals) != (state.hands, state.redeals)
        expected = encode(state.view())
        np.testing.assert_equal(encode(other.view()), expected)
        np.testing.assert_equal(observe(deal_of(other, board_of(other), other.moves), other.seat), expected)
    assert shuffles or (rules.players == 2 and not rules.has_stock)


def test_version_0_never_changes():
    """If this fails, undo the change: policies that were trained on these numbers are in people's tournaments."""
    digest = hashlib.sha256(repr((ACTIONS, FIELDS)).encode())
    odd_aces = Rules(table_cards=4, ace_takes_itself=True, ace_takes_only_ace=True)
    for name in ("scopa-dassi", "asso-pigliatutto", "scopone-scientifico", "scopone", "scopa", *ORDINARY, None):
        rules = (ALL_PRESETS | ORDINARY).get(name, odd_aces)
        for number, layout in zip(range(3), layouts(b"version 0", rules), strict=False):
            state = GameState.of(rules, layout, (7 * number, 3 * number))
            while not state.is_over:
                view = state.view()
                observation, mask = encode(view)
                play = view.legal[state.cards_remaining * 7 % len(view.legal)]
                digest.update(observation.astype("<f4").tobytes() + mask.tobytes() + b"%d" % action_of(view, play))
                state.play(play)
    assert (OBSERVATION_SIZE, len(ACTIONS), observation.dtype, mask.dtype) == (501, 516, np.float32, np.bool_)
    assert digest.hexdigest()[:16] == "9a5830e67a4b3a73"


def test_bad_input_is_refused():
    view = position(hand="7d 9b", table="3c 4s")
    with pytest.raises(IllegalPlay, match="must take"):
        action_of(view, Play.of("7d"))
    with pytest.raises(IllegalPlay, match="laying 7d"):
        play_of(view, 24)
    for action in (-1, 516, 2**70):
        with pytest.raises(ValueError, match="0 to 515"):
            play_of(view, action)
    with pytest.raises(TypeError):
        play_of(view, 64.0)
    with pytest.raises(TypeError, match="View"):
        encode(view.message)


def test_a_table_that_no_deal_leads_to_is_refused_rather_than_encoded_without_some_plays():
    view = position(hand="10d", table="1d 1c 2d 2c 3d 3c 4d 5d 6d 7d 8d 9d", rules="scopone")
    assert len(view.legal) > 26
    for call in (encode, lambda view: action_of(view, view.legal[-1])):
        with pytest.raises(ValueError, match="so many captures"):
            call(view)
