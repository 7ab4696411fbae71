"""The champion as a judge. benchmarks/review.py is the large form of the tests of its findings."""

import random

import pytest
from msgspec.structs import replace
from reviews import policy, reviewed, script_of, store_players
from tools import slow

from arena.adapters.scopa.mistakes import kind_of, position_line
from arena.adapters.scopa.packing import pack_deals, unpack_deals
from arena.review.judging import Judging
from arena.scopa import ALL_PRESETS, CardSet, DealRecord, GameState, Layout, Play, Rules
from arena.scopa.dealing import layouts
from arena.sdk import position
from arena.search import judging
from arena.store.reader import Database

SCOPA = ALL_PRESETS["scopa"]
VARIANTS = {
    **ALL_PRESETS,
    "four with a stock": SCOPA._replace(players=4),
    "two without a stock": Rules(players=2),
    "house rules": Rules(target=5, table_cards=4, ace_takes_itself=True, ace_takes_only_ace=True),
}


def anything(view):
    return random.choice(view.legal)


@pytest.fixture(params=["no search", *slow("search")])
def _either_judge(request, monkeypatch):
    monkeypatch.setattr(judging, "SEARCHES", request.param == "search")


@pytest.fixture
def _short_search(monkeypatch):
    monkeypatch.setattr(judging, "SEARCHES", True)
    monkeypatch.setattr(judging, "_PLAYOUTS", dict.fromkeys(judging._PLAYOUTS, 12))
    monkeypatch.setattr(judging, "_WORLDS", dict.fromkeys(judging._WORLDS, 4))


def with_other_hidden_cards(deal, plays, seat):
    """The deal's first plays, with the cards that `seat` has not seen by then in other places."""
    rounds = [deal.layout.hands, *deal.layout.redeals]
    dealt = (plays - 1) // sum(map(len, rounds[0]))
    seen = {*rounds[dealt][seat], *(card for _, card, _ in deal.plays[:plays])}
    hidden = [card for hands in rounds for hand in hands for card in hand if card not in seen]
    swapped = dict(zip(hidden, hidden[::-1], strict=True))
    first, *later = (tuple(CardSet(swapped.get(card, card) for card in hand) for hand in hands) for hands in rounds)
    layout = Layout(deal.layout.dealer, first, deal.layout.table)
    return DealRecord(layout.with_redeals(tuple(later)) if later else layout, deal.moves[:plays], None)


@pytest.mark.parametrize("variant", ["scopa-dassi", "scopa", "four with a stock"])
@pytest.mark.usefixtures("_short_search")
def test_neither_the_hidden_cards_nor_what_came_later_can_change_a_verdict(tmp_path, monkeypatch, variant):
    rules = VARIANTS[variant]._replace(target=1)
    store_players(tmp_path, {"careless": anything}, rules)
    with Database.open(tmp_path) as database:
        judge, match = database.game.judge, database.match("1a")
        every_decision = judge.decisions

        def verdict(match, play):
            monkeypatch.setattr(judge, "decisions", lambda *at: (d for d in every_decision(*at) if d.play == play))
            judging = Judging(database, database.game, jobs=1)
            deal = next(judging.deals_of(match, match.seats[0]))._replace(known={})
            (found,) = next(judging.every_play([deal])).verdicts
            return found

        late = [
            each.play for each in every_decision(match, b"", (0, 2), 1) if each.play > (16 if rules.has_stock else 24)
        ]
        real = next(found for play in late if (found := verdict(match, play)).rival)
        deal = unpack_deals(match.packed, rules)[0]
        twin = with_other_hidden_cards(deal, real.play, real.seat)
        assert pack_deals([twin]) != pack_deals([DealRecord(deal.layout, twin.moves, None)])
        assert verdict(replace(match, packed=pack_deals([twin])), real.play) == real


@pytest.mark.usefixtures("_either_judge")
def test_three_planted_habits_come_out_on_top(command):
    planted = script_of("benchmarks/planted.py")
    store_players("cup", {"planted": lambda view: planted["spoilt"](view, judging.advice(view, 1))})
    found = reviewed(command, "cup", "planted", "--deals", 12)
    assert {kind["kind"] for kind in found["kinds"][:3]} == set(planted["HABITS"])
    assert {mistake["kind"] for mistake in found["mistakes"][:5]} <= set(planted["HABITS"])


@pytest.mark.usefixtures("_either_judge")
def test_the_loss_orders_the_house_bots_as_their_ratings_do(command):
    greedy, expert = (script_of(f"bots/{name}.py")["play"] for name in ("greedy", "expert"))
    players = {"champion": policy, "expert": expert, "greedy": greedy, "random": anything}
    store_players("cup", players, Rules(target=21))
    losses = [reviewed(command, "cup", name, "--deals", 5)["loss_per_deal"] for name in players]
    assert losses == sorted(set(losses))


@pytest.mark.usefixtures("_short_search")
def test_the_search_finds_a_careless_bots_mistakes_and_few_of_the_policys(command):
    store_players("cup", {"careless": anything}, SCOPA)
    careless, sound = (reviewed(command, "cup", name, "--deals", 3) for name in ("careless", "policy"))
    assert careless["loss_per_deal"] > abs(sound["loss_per_deal"]) + 1
    assert len(careless["mistakes"]) > 3 * len(sound["mistakes"])
    assert careless["caveat"] is None


@pytest.mark.usefixtures("_short_search")
def test_a_last_choice_is_valued_exactly():
    view = position(hand="7c 9b", table="7d", unseen="7s", ours="1d 1c 1s 1b", rules="scopa")
    results = []
    for play in view.legal:
        state = GameState(SCOPA, view.dealer, [view.hand, view.unseen], view.table, redeals=())
        state.pile_bits, state.last_capture = [pile.bits for pile in view.captured], view.last_capture
        state.play(play)
        while not state.is_over:
            state.play(*state.legal_plays())
        results.append(state.points()[0].total - state.points()[1].total)
    assert judging.advice(view, 0) == view.legal[0]
    assert judging.gain(view, view.legal[1], view.legal[0], 0) == results[0] - results[1] > 2


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_position_of_every_variant_can_be_judged_and_built_again(variant):
    rules, chance = VARIANTS[variant], random.Random(1)
    state = GameState.of(rules, next(layouts(b"key", rules)), score=(3, 1))
    while not state.is_over:
        view = state.view()
        built = eval(position_line(view), {"position": position, "Rules": Rules})
        order = slice(None, None, -1 if view.team else 1)
        for field in ("rules", "hand", "table", "unseen", "legal", "stock", "position", "play"):
            assert getattr(built, field) == getattr(view, field)
        assert (built.captured, built.score) == (view.captured[order], view.score[order])
        made, better = chance.choice(view.legal), judging.advice(view, 0)
        assert judging.gain(view, made, better, 0) == -judging.gain(view, better, made, 0)
        state.play(made)


@pytest.mark.parametrize(
    ("hand", "table", "made", "better", "kind"),
    [
        ("7c 9b", "3c 4s", "9b", "7c 3c 4s", "passed over a scopa"),
        ("7d 7c", "7s 9b 10c", "7c 7s", "7d 7s", "passed over the settebello"),
        ("7d 9b", "10c", "7d", "9b", "laid the settebello"),
        ("1c 9b", "4c", "1c 4c", "9b", "wasted an ace"),
        ("2b 9s", "4c", "2b", "9s", "left a scopa"),
        ("5b 9s", "5c 6c 10s", "9s", "5b 5c", "passed over a capture"),
        ("7b 9s", "10c", "7b", "9s", "laid a seven"),
    ],
)
def test_a_mistake_is_named_as_a_player_would(hand, table, made, better, kind):
    view = position(hand=hand, table=table, unseen="3b 6d 6s 8b 8c 10b")
    made, better = (Play.of(text.split()[0], text.split()[1:]) for text in (made, better))
    assert {made, better} <= set(view.legal)
    assert kind_of(view, made, better) == kind
