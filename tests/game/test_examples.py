"""The games in examples/ that are folders."""

import json
from itertools import combinations

import pytest
from small_games import CYCLES, DILEMMA, bot
from tools import slow

from arena import api
from arena.game import check_game
from arena.game.finding import find_game
from arena.game.json_session import JsonSession

pytestmark = pytest.mark.usefixtures("no_charts")

IN_AXELROD = {
    "alternator": "Alternator",
    "cooperator": "Cooperator",
    "defector": "Defector",
    "grudger": "Grudger",
    "pavlov": "WinStayLoseShift",
    "suspicious_tit_for_tat": "SuspiciousTitForTat",
    "tit_for_tat": "TitForTat",
    "tit_for_two_tats": "TitFor2Tats",
}
# What each strategy earns against each other in 200 rounds, in that order, as Axelrod 4.14.0 played them.
PAYOFFS = [
    [400, 800, 100, 107, 450, 500, 503, 800],
    [300, 600, 0, 600, 600, 597, 600, 600],
    [600, 1000, 200, 204, 600, 200, 204, 208],
    [597, 600, 199, 600, 600, 203, 600, 600],
    [450, 600, 100, 600, 600, 401, 600, 600],
    [500, 602, 200, 203, 401, 200, 500, 602],
    [498, 600, 199, 600, 600, 500, 600, 600],
    [300, 600, 198, 600, 600, 597, 600, 600],
]


def payoffs_among(bots):
    return {
        (own, other): payoff
        for own, row in zip(IN_AXELROD, PAYOFFS, strict=True)
        for other, payoff in zip(IN_AXELROD, row, strict=True)
        if own != other and {own, other} <= set(bots)
    }


def exported(command):
    return list(map(json.loads, command("export", "out").stdout.splitlines()))


@pytest.mark.parametrize("bots", [["alternator", "defector", "tit_for_tat"], *slow(list(IN_AXELROD))], ids=len)
def test_the_dilemma_pays_what_the_axelrod_library_pays(command, bots):
    expected = payoffs_among(bots)
    with api.run(bots, game=DILEMMA, matches=2, jobs=1, out="out") as results:
        ranked = list(results.standings().bot)
        assert {(row.bot, row.opponent): row.score for row in results.head_to_head().itertuples()} == expected
    # Each two bots meet in both seats, so either seat's scores make the whole table.
    assert {tuple(match["seats"]): match["score"][0] for match in exported(command)} == expected
    assert {tuple(match["seats"][::-1]): match["score"][1] for match in exported(command)} == expected
    totals = [sum(payoff for (own, _), payoff in expected.items() if own == name) for name in ranked]
    assert totals == sorted(totals, reverse=True)


def test_bots_that_always_play_alike_have_exact_scores_and_ranks(command):
    with api.run(["cooperator", "defector", "grudger"], game=DILEMMA, matches=4, jobs=1, out="out") as results:
        table = results.standings()
    assert list(table.score_low) == list(table.score_high) == [602, 399.5, 300]
    assert list(table.rank_low) == list(table.rank_high) == [1, 2, 3]


@pytest.mark.slow
def test_those_are_the_axelrod_librarys_payoffs():
    axelrod = pytest.importorskip("axelrod", reason="it needs PyTorch, so it is not among the extras")
    played = {}
    for one, other in combinations(IN_AXELROD, 2):
        match = axelrod.Match([getattr(axelrod, IN_AXELROD[name])() for name in (one, other)], turns=200)
        match.play()
        played[one, other], played[other, one] = match.final_score()
    assert played == payoffs_among(IN_AXELROD)


@pytest.mark.parametrize("players", [3, *slow(2, 4)])
def test_light_cycles_keeps_to_the_interface(players):
    rules = find_game(str(CYCLES)).configured(None, {"players": str(players), "size": "8"}).rules
    check_game(rules, matches=2)


def test_a_value_that_the_game_refuses_is_a_usage_error(command):
    done = command("run", "roomy", "random", "--game", CYCLES, "--option", "players=5", status=2)
    assert "2 to 4 players" in done.stderr and "Traceback" not in done.stderr


def test_cycles_that_enter_one_cell_both_crash_and_the_rest_ride_on():
    with JsonSession(find_game(str(CYCLES)).rules, b"") as session:
        session.match.trails = [[(0, 0)], [(2, 0)], [(0, 5)], [(9, 9)]]
        for move in ("right", "left", "up", "up", "left", "up"):
            session.reply(json.dumps({"move": move}).encode())
        assert session.finish.places == (3, 3, 2, 1)


def test_the_baseline_beats_the_starter_and_a_broken_rider_is_last(command, tmp_path):
    command("new", "rider", "--game", CYCLES)
    bot(tmp_path, "broken", 'legal[0] if "".join(view["board"]).count(str(view["seat"])) < 2 else {}')
    bots = ["roomy", "rider.py", "broken.py"]
    with api.run(bots, game=CYCLES, option="players=3", matches=12, seed=1, jobs=1, out="out") as results:
        assert list(results.standings().bot) == ["roomy", "rider", "broken"]
    for match in exported(command):
        seat = match["seats"].index("broken")
        assert (match["places"][seat], [made["seat"] for made in match["plays"]].count(seat)) == (3, 1)
