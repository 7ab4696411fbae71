import json

import pyspiel
import pytest
from small_games import bot

from arena import api
from arena.adapters.openspiel import playable_names
from arena.errors import InputError
from arena.game import check_game
from arena.game.finding import find_game
from arena.game.session import JsonSession, line_of
from tournaments import match_objects

QUICK = ["tic_tac_toe", "kuhn_poker", "pig(winscore=10)", "phantom_ttt", "dots_and_boxes", "liars_dice"]
EVERY = [*QUICK, *(pytest.param(name, marks=pytest.mark.slow) for name in playable_names() if name not in QUICK)]


def test_every_game_of_the_right_kind_is_offered():
    assert len(playable_names()) >= 55


@pytest.mark.parametrize("name", EVERY)
def test_a_game_conforms_and_its_export_replays_in_openspiel_itself(tmp_path, name):
    check_game(f"openspiel:{name}", matches=1)
    bots = ["random", bot(tmp_path, "middle", '{"action": legal[len(legal) // 2]["action"]}')]
    with api.run(bots, game=f"openspiel:{name}", matches=2, out=tmp_path / "out", chart=False, jobs=1) as results:
        matches, margins = list(match_objects(results.database)), results.standings().set_index("bot").margin
    leads = []
    for match in matches:
        state = pyspiel.load_game(name).new_initial_state()
        for action in match["history"]:
            assert action in state.legal_actions()
            state.apply_action(action)
        first, second = state.returns()
        assert (state.is_terminal(), match["fault"], match["score"]) == (True, None, pytest.approx([first, second]))
        assert match["winner"] == (None if first == second else int(second > first))
        leads.append((first - second) * (1 if match["seats"][0] == "middle" else -1))
    assert margins["middle"] == pytest.approx(sum(leads) / 2)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("matrix_rps", "same time"),
        ("hearts", "4 players"),
        ("kuhn_poker(players=3)", "3 players"),
        ("tiny_hanabi", "zero-sum"),
        ("conect_four", "connect_four"),
        ("go(size=9)", "size"),
    ],
)
def test_any_other_game_is_refused_with_the_reason(name, cause, capfd):
    with pytest.raises(InputError, match=cause):
        find_game(f"openspiel:{name}")
    assert capfd.readouterr().err == ""


def test_the_other_seats_card_changes_no_byte_of_a_turn():
    game, turns = find_game("openspiel:leduc_poker"), {}
    for key in range(60):
        session = JsonSession(game, bytes([key]), 0, 0)
        session.reply(line_of(session.legal[0]))
        theirs, own, _ = session.match.own_export_fields()["history"]
        turns.setdefault(own, {})[theirs] = session.turn(1, 0).splitlines()[-1], session.match.picture(1)
    assert all(len(seen) > 1 and len(set(seen.values())) == 1 for seen in turns.values())
    assert len({next(iter(seen.values())) for seen in turns.values()}) == 6


@pytest.mark.slow
def test_where_stakes_vary_the_margin_has_an_interval_that_shows_what_elo_cannot(command, tmp_path):
    card = 'view["information_state"][0]'
    bets, careful = bot(tmp_path, "bets", "legal[1]"), bot(tmp_path, "careful", f'legal[{card} != "0"]')
    flags = ("--game", "openspiel:kuhn_poker", "--seed", 1)
    assert "stakes vary" in command("run", bets, careful, *flags, "--matches", 600, "--out", "out").stdout
    best, other = json.loads(command("standings", "out", "--format", "json").stdout)["bots"]
    # Both win half the hands, but the careful one loses only its stake with the worst card.
    assert best["margin_low"] < best["margin"] < best["margin_high"]
    assert (other["margin_low"], other["margin_high"]) == pytest.approx((-best["margin_high"], -best["margin_low"]))
    careful_row = best if best["bot"] == "careful" else other
    assert careful_row["margin_low"] > 0
    duel = json.loads(command("duel", careful, bets, *flags, "--format", "json").stdout)
    assert duel["lead_low"] < duel["lead"] < duel["lead_high"]
    assert "stakes vary" in command("duel", careful, bets, *flags).stdout
