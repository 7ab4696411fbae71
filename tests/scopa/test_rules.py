import json
import random
from collections import Counter
from itertools import chain, combinations, islice
from pathlib import Path

import pytest
from games import any_rules, random_deal
from hypothesis import given
from hypothesis import strategies as st

from arena.scopa import DECK, PRESETS, Card, CardSet, GameState, IllegalPlay, Play, Points, Rules, Stats
from arena.scopa.captures import check_play, is_scopa, legal_plays
from arena.scopa.dealing import layouts
from arena.scopa.scoring import match_result

CASES = json.loads(Path(__file__).with_name("rule-cases.json").read_text())


def cases(kind):
    return pytest.mark.parametrize("case", CASES[kind], ids=lambda case: case.get("case"))


@cases("takes")
def test_what_a_card_takes(case):
    plays = legal_plays(CardSet([case["card"]]), CardSet(case["table"]), Rules(**case["rules"]))
    assert sorted(play.take.bits for play in plays) == sorted(CardSet(take).bits for take in case["takes"])


@cases("scopa")
def test_what_is_a_scopa(case):
    table, card, take = CardSet(case["table"]).bits, Card(case["card"]).number, CardSet(case["take"]).bits
    assert is_scopa(table, card, take, case["last_card"], Rules(**case["rules"])) is case["scopa"]


@cases("points")
def test_points_of_a_deal(case):
    state = GameState(Rules(), 0, [CardSet()] * 4, CardSet())
    state.pile_bits = [CardSet(case["team0"]).bits, (DECK - CardSet(case["team0"])).bits]
    assert [points._asdict() for points in state.points()] == case["points"]


@cases("match")
def test_who_wins_the_match(case):
    points = tuple(Points(0, 0, 0, 0, 0, 10 * (case["napoleone"] == team)) for team in (0, 1))
    reason = "target" if case["napoleone"] is None else "napoleone"
    expected = None if case["winner"] is None else (case["winner"], reason)
    assert match_result(tuple(case["score_after_deal"]), points, 31) == expected


def test_without_the_napula_ten_coins_are_only_coins():
    assert Stats.of(DECK.of_suit("d").bits, napula_counts=False) == (10, 10, True, (21, 0, 0, 0), 0)


@pytest.mark.parametrize(
    ("table", "card", "take", "options", "rule"),
    [
        ("6b 4d 2s", "6c", "4d 2s", {}, "played 6c taking 2s 4d, but must take 6b: a single card has priority"),
        ("6b", "6c", "", {}, "a card that can take must take"),
        ("6b", "6c", "6s", {}, "6s is not on the table"),
        ("3b 2s", "6c", "3b 2s", {}, "add up to 5, not 6"),
        ("6b 6s", "6c", "6b 6s", {}, "must take 6s or 6b"),
        ("3b 2s", "1c", "3b", {}, "an ace takes the whole table"),
        ("1b 2s", "1c", "1b 2s", {"ace_takes_only_ace": True}, "takes only an ace"),
        ("", "1c", "", {"ace_takes_itself": True}, "takes itself"),
        ("", "9d", "", {}, "not in its hand"),
    ],
)
def test_an_illegal_play_is_refused_with_its_rule(table, card, take, options, rule):
    with pytest.raises(IllegalPlay, match=rule):
        check_play(Play.of(card, take), CardSet("6c 1c"), CardSet(table), Rules(**options))


def brute_force_takes(card, table, rules):
    equal = [[other] for other in table if other.rank == card.rank]
    if card.rank == 1 and rules.ace_sweeps and not (equal and rules.ace_takes_only_ace):
        return [table or [card] * rules.ace_takes_itself]
    subsets = [list(subset) for size in range(2, len(table) + 1) for subset in combinations(table, size)]
    return equal or sorted(subset for subset in subsets if sum(c.rank for c in subset) == card.rank) or [[]]


@given(st.lists(st.sampled_from(list(DECK)), min_size=1, max_size=11, unique=True), any_rules)
def test_legal_plays_equal_a_brute_force_search_in_protocol_order(cards, rules):
    card, *table = cards
    found = [list(play.take) for play in legal_plays(CardSet([card]), CardSet(table), rules)]
    assert found == brute_force_takes(card, sorted(table), rules)


@given(st.integers(0), any_rules)
def test_cards_are_conserved(seed, rules):
    for state in random_deal(seed, rules):
        groups = (*state.hands, *chain(*state.redeals), state.table, *state.captured)
        assert sorted(chain(*groups)) == list(DECK)
    assert sum(map(len, state.captured)) == 40
    assert len(state.history) == rules.plays_per_deal
    assert state.history[0].seat == (state.dealer + 1) % rules.players


@given(st.integers(0), any_rules)
def test_the_view_names_the_six_terms(seed, rules):
    for state in islice(random_deal(seed, rules), rules.plays_per_deal):
        view = state.view()
        others = CardSet(chain(*state.hands, *chain(*state.redeals))) - state.hands[state.seat]
        assert (view.hand, view.table, view.unseen) == (state.hands[state.seat], state.table, others)
        assert (view.outside, view.in_play) == (others | state.table, others | state.table | view.hand)
        assert view.cards_remaining == rules.plays_per_deal - view.play + 1
        assert (view.legal, view.history, view.stats) == (state.legal_plays(), state.history, state.stats)


def test_card_sets():
    cards = CardSet("10B, 7s 7d 1c")
    assert list(cards) == ["1c", "7d", "7s", "10b"] == sorted(cards)
    assert (cards.count(7), cards.count(2), "7d" in cards, "7c" in cards) == (2, 0, True, False)
    with pytest.raises(ValueError, match="'11d' is not a card"):
        CardSet("11d")


def test_the_deal_passes_on_and_never_shows_three_kings():
    dealt = list(islice(layouts(b"key", PRESETS["scopone"]), 4000))
    assert max(layout.table.count(10) for layout in dealt) == 2
    assert [layout.dealer for layout in dealt] == [(dealt[0].dealer + number) % 4 for number in range(4000)]


def test_every_card_and_dealer_is_equally_likely():
    dealt = [next(layouts(b"%d" % key, Rules())) for key in range(4000)]
    counts = Counter((card, seat) for layout in dealt for seat, hand in enumerate(layout.hands) for card in hand)
    counts.update(layout.dealer for layout in dealt)
    assert len(counts) == 164
    assert all(890 < count < 1110 for count in counts.values())  # four standard deviations


@pytest.mark.slow
def test_random_scopone_reproduces_the_rates_of_di_palma_and_lanzi():
    """The rates are those attributed to their paper, arXiv 1807.06813."""
    rules, chance, results, deals = PRESETS["scopone"], random.Random(1), Counter(), 10_000
    for layout in islice(layouts(b"published", rules), deals):
        state = GameState(rules, *layout)
        while not state.is_over:
            card, take = chance.choice(state.legal_plays())
            state.apply(card.number, take.bits)
        dealer, leader = (state.points()[(layout.dealer + offset) % 2].total for offset in (0, 1))
        results["leader" if leader > dealer else "dealer" if dealer > leader else "tie"] += 100 / deals
    assert results == pytest.approx({"leader": 41.7, "dealer": 45.7, "tie": 12.6}, abs=1.5)  # three standard errors
