import json
from random import Random

import pyspiel
import pytest
from small_games import bot
from tools import slow

from arena import api
from arena.adapters.openspiel import playable_names
from arena.errors import InputError
from arena.game import check_game
from arena.game.finding import find_game
from arena.game.json_session import JsonSession
from tournaments import match_objects

QUICK = ["kuhn_poker", "goofspiel(players=3,num_cards=4)", "catch", "negotiation", "misere(game=negotiation())"]
VARIANTS = ["kuhn_poker(players=3)", "cribbage(players=4)", "snake(players=4)", "tarok(players=4)", "hanabi(players=3)"]
VARIANTS += [
    "pig(winscore=10)",
    "turn_based_simultaneous_game(game=matrix_pd())",
    "repeated_game(stage_game=matrix_pd(),num_repetitions=9)",
]
EVERY = [*QUICK, *slow(*(name for name in (*playable_names(), *VARIANTS) if name not in QUICK))]


def state_after(name, history, rng_seed=None):
    """In OpenSpiel alone."""
    game = pyspiel.load_game(name)
    if rng_seed is not None:
        game = pyspiel.load_game(game.get_type().short_name, game.get_parameters() | {"rng_seed": rng_seed})
    state, actions = game.new_initial_state(), iter(history)
    for action in actions:
        if state.is_simultaneous_node():
            state.apply_actions([action, *(next(actions) for _ in range(game.num_players() - 1))])
        else:
            assert action in state.legal_actions()
            state.apply_action(action)
    return state


def random_match(name, number):
    """The session at each turn, and at the end."""
    session, chance = JsonSession(find_game(f"openspiel:{name}").rules, b"%d" % number), Random(number)
    while session.seat >= 0:
        yield session
        session.play_listed(chance.randrange(len(session.legal)))
    yield session


def turn_of(session):
    return json.loads(session.turn(1, 0).splitlines()[-1])


def test_every_game_is_offered_but_the_mean_field_ones_and_the_crossword():
    offered = set(playable_names())
    loadable = {kind.short_name for kind in pyspiel.registered_games() if kind.default_loadable}
    assert {name for name in loadable - offered if "mfg_" not in name} == {"crossword"}
    assert {"hearts", "2048", "goofspiel", "python_team_dominoes"} <= offered


@pytest.mark.parametrize("name", EVERY)
def test_a_game_conforms_and_its_export_replays_in_openspiel_itself(command, tmp_path, name):
    game = find_game(f"openspiel:{name}")
    check_game(game.name, matches=1)
    bots = ["random", bot(tmp_path, "middle", '{"action": legal[len(legal) // 2]["action"]}')]
    with api.run(bots, game=game.name, matches=2, out=tmp_path / "out", chart=False, jobs=1) as results:
        matches = list(match_objects(results.database))
    command("verify", "out")
    assert game.rules.is_repeatable == (name != "misere(game=negotiation())")
    assert len(matches) >= 2
    for match in matches:
        score = match["score"]
        assert match["faults"] == []
        assert match["places"] == [1 + sum(other > own for other in score) for own in score]
        if game.rules.is_repeatable:
            state = state_after(name, match["history"], match.get("rng_seed"))
            assert state.is_terminal()
            assert [score[side] for side in match["sides"]] == pytest.approx(list(state.returns()))


@pytest.mark.parametrize(
    ("name", "sides", "by_score", "max_lead", "min_score"),
    [
        ("chess", (0, 1), False, 2, -1),
        ("leduc_poker", (0, 1), True, 26, -13),
        ("matrix_rps", (0, 1), False, 2, -1),
        ("matrix_pd", (0, 1), True, None, 0),
        ("cliff_walking", (0,), True, None, -199),
        ("hanabi(players=3)", (0, 0, 0), True, None, 0),
        ("goofspiel(players=3)", (0, 1, 2), False, None, -1),
        ("chinese_checkers(players=3)", (0, 1, 2), False, None, -1),
        ("kuhn_poker(players=3)", (0, 1, 2), True, None, -2),
        ("skat", (0, 1, 2), True, None, -1),
        ("hearts", (0, 1, 2, 3), True, None, 0),
        ("bridge", (0, 1, 0, 1), True, 15200, -7600),
        ("spades", (0, 1, 0, 1), True, None, -430),
        ("misere(game=euchre())", (0, 1, 0, 1), True, 8, -4),
    ],
)
def test_each_kind_of_game_has_its_sides_and_its_ranking(name, sides, by_score, max_lead, min_score):
    game = find_game(f"openspiel:{name}")
    assert (game.sides, game.is_ranked_by_score) == (sides, by_score)
    assert (game.max_lead, game.rules.min_score) == (max_lead, min_score)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mfg_garnet", "mean-field"),
        ("crossword", "actions"),
        ("blotto(players=17,coins=1,fields=1)", "17 players"),
        ("tarok(rng_seed=1)", "rng_seed"),
        ("conect_four", "connect_four"),
        ("go(size=9)", "size"),
    ],
)
def test_any_other_game_is_refused_with_the_reason(name, cause, capfd):
    with pytest.raises(InputError, match=cause):
        find_game(f"openspiel:{name}")
    assert capfd.readouterr().err == ""


def test_a_game_that_draws_its_own_chance_is_dealt_from_the_key():
    rules = find_game("openspiel:tarok").rules
    first, other, again = (turn_of(JsonSession(rules, key)) for key in (b"a", b"b", b"a"))
    assert first == again != other


def test_the_other_seats_card_changes_no_byte_of_a_turn():
    rules, turns = find_game("openspiel:leduc_poker").rules, {}
    for key in range(60):
        session = JsonSession(rules, bytes([key]))
        session.play_listed(0)
        theirs, own, _ = session.match.own_export_fields()["history"]
        turns.setdefault(own, {})[theirs] = session.turn(1, 0).splitlines()[-1], session.match.picture(1)
    assert all(len(seen) > 1 and len(set(seen.values())) == 1 for seen in turns.values())
    assert len({next(iter(seen.values())) for seen in turns.values()}) == 6


def test_the_word_in_hangman_shows_only_by_its_length():
    words, seen = set(), {}
    for number in range(30):
        session = next(random_match("python_hangman", number))
        words.add(session.match.picture(None))
        length = len(session.match.picture(None).split()[1])
        seen.setdefault(length, set()).add((str(turn_of(session)), session.match.picture(0)))
    assert len(words) > len(seen)
    assert all(len(turns) == 1 for turns in seen.values())


@pytest.mark.parametrize("name", ["breakthrough", "pig(winscore=10)", "markov_soccer(horizon=9)"])
def test_the_history_lets_a_bot_rebuild_a_game_of_perfect_information(name):
    for session in random_match(name, 1):
        if session.seat >= 0:
            turn = turn_of(session)
            state = state_after(name, turn["view"]["history"])
            assert state.observation_string(session.seat) == turn["view"]["observation"]
            assert state.legal_actions(session.seat) == [play["action"] for play in turn["legal"]]


@pytest.mark.parametrize("name", ["gin_rummy", "phantom_go", "spades", "hanabi", "negotiation"])
def test_a_game_with_secrets_gives_no_history(name):
    assert turn_of(next(random_match(name, 1)))["view"].keys() == {"seat", "observation"}


@pytest.mark.slow
def test_where_stakes_vary_the_score_shows_what_elo_cannot(command, tmp_path):
    card = 'view["information_state"][0]'
    bets, careful = bot(tmp_path, "bets", "legal[1]"), bot(tmp_path, "careful", f'legal[{card} != "0"]')
    flags = ("--game", "openspiel:kuhn_poker", "--seed", 1, "--jobs", 1)
    command("run", bets, careful, *flags, "--matches", 600, "--out", "out")
    best, other = json.loads(command("standings", "out", "--format", "json").stdout)["bots"]
    # Both win half the hands, but the careful one loses only its stake with the worst card.
    assert best["bot"] == "careful"
    assert 0 < best["margin_low"] < best["margin"] < best["margin_high"]
    assert (other["margin_low"], other["margin_high"]) == pytest.approx((-best["margin_high"], -best["margin_low"]))
    assert best["score_low"] > other["score_high"]
    duel = json.loads(command("duel", careful, bets, *flags, "--format", "json").stdout)
    assert 0 < duel["lead_low"] < duel["lead"] < duel["lead_high"]
