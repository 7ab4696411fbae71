import json
import random
from contextlib import suppress

import pytest
from games import any_rules
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.scopa import DECK, CardSet, IllegalPlay, Layout, Match, Rules
from arena.scopa.dealing import layouts
from arena.scopa.wire import MalformedReply, WireMatch


def wire_for(rules, deals):
    return WireMatch(Match(rules, iter(deals)), [10, 11, 12, 13])


def facing(hand, table):
    """Seat 0 is on turn."""
    rest = list(DECK - CardSet(hand) - CardSet(table))
    size = len(CardSet(hand))
    others = (CardSet(rest[seat * size : (seat + 1) * size]) for seat in range(3))
    return wire_for(Rules(), [Layout(3, (CardSet(hand), *others), CardSet(table))])


@settings(max_examples=40)
@given(st.integers(0), any_rules)
def test_the_quick_encoder_sends_exactly_the_readable_view(seed, rules):
    wire, chance = wire_for(rules, layouts(b"%d" % seed, rules)), random.Random(seed)
    heard = [[] for _ in range(rules.players)]
    while (seat := wire.seat) >= 0:
        expected = wire.match.state.view(time_ms=250).message
        *notices, turn = wire.turn(250, 0).splitlines()
        assert turn.decode() == json.dumps(expected, separators=(",", ":"))
        heard[seat] += [*map(json.loads, notices), expected["view"]]
        wire.reply(json.dumps(chance.choice(expected["legal"])).encode())

    match = wire.match
    plays = [played.fields() for deal in match.deals for played in deal.plays]
    for seat, messages in enumerate(heard):
        messages += map(json.loads, wire.notices(seat).splitlines())
        assert messages[0] == {"type": "match_start", "seat": seat, "seed": 10 + seat}
        assert [play for message in messages for play in message.get("recent", [])] == plays
        ends = [message["points"] for message in messages if message.get("type") == "deal_end"]
        assert ends == [[team._asdict() for team in deal.points] for deal in match.deals]
        assert messages[-1] == {
            "type": "match_end",
            "places": [1 + match.winner, 2 - match.winner],
            "winner": match.winner,
            "score": [*match.score],
            "reason": match.reason,
        }


@given(st.integers(0), any_rules, st.integers(0, 30))
def test_shuffling_the_hidden_cards_and_the_stock_changes_no_byte_of_a_turn(seed, rules, plays):
    chance = random.Random(seed)
    layout = next(layouts(b"%d" % seed, rules))
    first, replies = wire_for(rules, [layout]), []
    for _ in range(plays):
        replies.append(json.dumps(chance.choice(json.loads(first.turn(1, 0).splitlines()[-1])["legal"])).encode())
        first.reply(replies[-1])

    unseen = first.match.state.view().unseen
    hidden = list(unseen)
    chance.shuffle(hidden)
    hands, *redeals = [
        tuple((hand - unseen) | CardSet([hidden.pop() for _ in hand & unseen]) for hand in dealt)
        for dealt in (layout.hands, *layout.redeals)
    ]
    assert not hidden
    second = wire_for(rules, [layout._replace(hands=hands).with_redeals(redeals)])
    for reply in replies:
        second.turn(1, 0)
        second.reply(reply)
    assert second.turn(1, 0) == first.turn(1, 0)


@pytest.mark.parametrize(
    "reply",
    [b'{"card":"7d","take":["3c","4s"]}', b' {"take": ["4s", "3c"], "why": [1], "card": "7d"}\r\n', b'{"card":"7d"}'],
)
def test_equivalent_replies(reply):
    wire = facing("7d 9b", "3c 4s")
    wire.reply(reply)
    assert wire.match.state.captured[0] == CardSet("7d 3c 4s")


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        (b'{"card":"7d"}', IllegalPlay, 'without "take", but must choose 2b 5b or 3c 4s'),
        (b'{"card":"7d","take":[]}', IllegalPlay, "a card that can take must take"),
        (b'{"card":"7c"}', IllegalPlay, "not in its hand"),
        (b'{"card":"10c"}', IllegalPlay, "not in its hand"),
        (b'{"card":"7d","take":["3c","4s","3c"]}', MalformedReply, "twice"),
        (b'{"card":"7x","take":[]}', MalformedReply, "'7x' is not a card"),
        (b'{"card":7}', MalformedReply, "Expected `str`, got `int`"),
        (b'{"card":"9b","x":' + b"[" * 60_000, MalformedReply, "one entry"),
        (b"\n", MalformedReply, "one entry"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_reply_is_refused_with_its_cause(reply, error, message):
    with pytest.raises(error, match=message):
        facing("7d 9b", "3c 4s 2b 5b").reply(reply)


cards = st.sampled_from(["7d", "9b", "3c", "4s", "1d", "", "7D "])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4) | cards,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["card", "take", "x"]), inner),
    max_leaves=6,
)
near_replies = st.fixed_dictionaries({"card": cards}, optional={"take": st.lists(cards, max_size=3) | anything})


@settings(max_examples=500)
@given(st.binary(max_size=40) | (near_replies | anything).map(lambda value: json.dumps(value).encode()))
def test_any_reply_is_either_refused_or_a_legal_play(line):
    wire = facing("7d 9b", "3c 4s")
    legal = wire.match.state.legal_plays()
    with suppress(MalformedReply, IllegalPlay):
        wire.reply(line)
    history = wire.match.state.history
    assert wire.seat == len(history)
    assert all((card, take) in legal and card == json.loads(line)["card"].lower() for _, card, take in history)
