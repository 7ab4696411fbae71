"""Any number of sides, moves made at once, free-form replies and forfeits, one match at a time."""

import json
from itertools import product
from types import SimpleNamespace

import pytest
from small_games import nim, race

from arena.game import GameError, IllegalPlay, Outcome, check_game
from arena.game.finding import find_game
from arena.game.json_session import JsonSession
from arena.game.replies import MalformedReply
from arena.game.session import line_of

ELIMINATING = (
    *("self.random, self.steps = random, 0", "self.random, self.steps, self.alive = random, 0, set(self.sides)"),
    *("return list(self.sides)", "return sorted(self.alive)", '"steps":', '"alive": sorted(self.alive), "steps":'),
)
ELIMINATE = "\n    def eliminate(self, seat):\n        self.alive.remove(seat)\n"
CHECK_PLAY = """
    def check_play(self, seat, reply):
        if reply["run"] > 10:
            raise IllegalPlay("that is too far")
        return {"run": round(reply["run"])}
"""


def game_of(file, **options):
    game = find_game(str(file))
    return game.with_options({**game.options, **options})


def play(game, choose=lambda seat, view: {"run": seat % 3}):
    """`choose` gives None to forfeit. Returns the match as it would be stored, and every turn that was sent."""
    session, turns, faults = game.storage.start_session(b"key", 0), [], []
    while (seat := session.seat) >= 0:
        turns.append((seat, json.loads(session.turn(0, 0).splitlines()[-1])["view"]))
        if reply := choose(*turns[-1]):
            session.reply(line_of(reply))
        else:
            faults.append(seat)
            session.forfeit(seat)
    result = session.result()._asdict()
    match = SimpleNamespace(**result, fault_seats=faults, id="1a", names=list("abcdefghijklmnop"), turns=turns)
    assert game.storage.problem_in(match, b"key")[0] is None
    match.exported, match.session = json.loads(game.storage.export_json(match.packed)), session
    return match


def test_an_outcome_may_give_a_winner_places_or_scores():
    assert Outcome.by_score(12, 30, 30, 7) == Outcome(places=[3, 1, 1, 4], scores=[12, 30, 30, 7])
    assert (Outcome(places=[0, 5, 5]).places, Outcome(places=[0, 5, 5]).winner) == ((1, 2, 2), 0)
    assert (Outcome(1, (3, 4), "mate").score, Outcome.by_score(61, 59).winner) == ((3, 4), 0)


@pytest.mark.parametrize(
    ("outcome", "places"),
    [
        ("Outcome(winner=2)", (2, 2, 1, 2)),
        ("Outcome(winner=None)", (1, 1, 1, 1)),
        ("Outcome(places=[4, 3, 3, 1])", (4, 2, 2, 1)),
    ],
)
def test_every_side_gets_a_place_and_every_seat_is_told_them(tmp_path, outcome, places):
    match = play(game_of(race(tmp_path, "Outcome.by_score(*self.totals)", outcome)))
    assert (match.places, match.score) == (places, None)
    assert json.loads(match.session.notices(3))["places"] == list(places)


@pytest.mark.parametrize(
    "outcome", ["Outcome(winner=4)", "Outcome(places=[1, 2])", "Outcome.by_score(1, 2, 3, float('nan'))", "(0, 1)"]
)
def test_an_outcome_that_does_not_fit_the_sides_is_the_games_error(tmp_path, outcome):
    with pytest.raises(GameError):
        play(game_of(race(tmp_path, "Outcome.by_score(*self.totals)", outcome)))


@pytest.mark.parametrize("players", [1, 3, 16])
def test_games_of_one_to_sixteen_seats_conform(tmp_path, players):
    check_game(game_of(race(tmp_path, *ELIMINATING, more=ELIMINATE + CHECK_PLAY), players=players).rules, matches=3)


@pytest.mark.parametrize("first_move", [{"run": 0}, {"run": 2}, None], ids=str)
def test_no_seat_learns_anything_of_a_move_that_is_made_with_its_own(tmp_path, first_move):
    game = game_of(race(tmp_path, *ELIMINATING, more=ELIMINATE))
    usual, changed = play(game), play(game, lambda seat, view: first_move if seat == 0 else {"run": 1})
    assert changed.turns[:4] == usual.turns[:4]
    session = game.display.table_session(b"key", 3)
    before = game.display.web_table(session, 3)
    session.reply(line_of(first_move)) if first_move else session.forfeit(0)
    assert game.display.web_table(session, 3) == before


@pytest.mark.parametrize("eliminates", [False, True])
def test_a_side_that_forfeits_is_last_and_the_others_play_on(tmp_path, eliminates):
    game = game_of(race(tmp_path, *ELIMINATING, more=ELIMINATE * eliminates), dice=1, first_seat=100)
    match = play(game, lambda seat, view: None if (seat, view["steps"]) == (0, 1) else {"run": seat % 3})
    assert (match.places, match.score, match.reason) == ((4, 2, 1, 3), (0, 3, 6, 0), "finished")
    assert [seat for seat, _ in match.turns].count(0) == 2
    assert [made["seat"] for made in match.exported["plays"] if made.get("stand_in")] == ([] if eliminates else [0, 0])
    frames = game.display.web_replay(match, b"key")["frames"]
    assert len(frames) == 4 + eliminates


def test_quitting_at_any_step_improves_no_place_and_no_score(tmp_path):
    game = game_of(race(tmp_path, "+= play", "-= 9 + play"), players=3)
    honest = play(game)
    for quitters, step in product([{0}, {1}, {2}, {0, 2}], range(3)):
        match = play(game, lambda seat, view: None if seat in quitters and view["steps"] == step else {"run": seat})  # noqa: B023
        stayed = set(range(3)) - quitters
        assert min(match.places[seat] for seat in quitters) > max(match.places[seat] for seat in stayed)
        assert all(match.score[seat] == min(match.score) < 0 for seat in quitters)
        assert [match.score[seat] for seat in stayed] == [honest.score[seat] for seat in stayed]


def test_a_forfeit_gets_the_games_worst_score_and_its_rival_keeps_what_it_plays_to(tmp_path):
    game = game_of(race(tmp_path, more="\n    ranked_by, min_score = 'score', -50\n"), players=2, dice=1)
    match = play(game, lambda seat, view: None if seat == 0 else {"run": 2})
    assert (match.places, match.score) == ((2, 1), (-50, 6))


def test_a_stand_in_that_never_ends_the_match_stops_no_contest(tmp_path):
    game = game_of(race(tmp_path, "self.steps == 3", "self.totals[0] > 5", more="\n    max_plays = 50\n"), dice=1)
    match = play(game, lambda seat, view: None if seat == 0 else {"run": 2})
    assert (match.places, match.reason) == ((4, 1, 1, 1), "forfeit")


def test_a_match_ends_when_every_side_has_forfeited(tmp_path):
    match = play(game_of(race(tmp_path)), lambda seat, view: None)
    assert (match.fault_seats, match.score, match.reason) == ([0, 1, 2, 3], None, "forfeit")


def test_a_free_form_reply_is_checked_by_the_game_and_only_its_play_is_exported(tmp_path):
    game = game_of(race(tmp_path, more=CHECK_PLAY), players=1, dice=1)
    match = play(game, lambda seat, view: {"run": 6.9, "boast": "secret words"})
    assert json.loads(game.hello())["free_form"] is True
    assert match.score == (21,)
    assert match.exported["plays"][0] == {"seat": 0, "play": {"run": 7}, "step": 1}


@pytest.mark.parametrize(
    ("line", "error"),
    [
        (b'{"run":11}', IllegalPlay),
        (b"[1]", MalformedReply),
        (b'{"run":1,"x":' + b"[" * 25 + b"]" * 25 + b"}", MalformedReply),
        (b'{"run":1,"x":' + b"[" * 20_000 + b"]" * 20_000 + b"}", MalformedReply),
    ],
    ids=["refused", "no object", "nested", "nested beyond the parser"],
)
def test_a_bad_free_form_reply_is_the_bots_fault(tmp_path, line, error):
    with pytest.raises(error):
        JsonSession(game_of(race(tmp_path, more=CHECK_PLAY)).rules, b"").reply(line)


def test_a_reply_that_breaks_check_play_costs_no_fault_and_does_not_end_the_match(tmp_path):
    match = play(game_of(race(tmp_path, more=CHECK_PLAY), players=1, dice=1), lambda seat, view: {"walk": 1})
    assert (match.score, match.fault_seats) == ((0,), [])
    assert "KeyError" in match.session.game_errors[0]


def test_a_helper_method_that_shares_an_optional_methods_name_is_left_alone(tmp_path):
    helpers = (
        "def check_play(self, play): raise ValueError\n    def close(self, door): raise ValueError\n    def picture"
    )
    check_game(str(nim(tmp_path, "def picture", helpers)), matches=1)


def test_every_match_that_was_set_up_is_closed_however_it_ends(tmp_path):
    counting = "\n    live = []\n    def close(self):\n        self.live.remove(self)\n"
    changes = "self.totals = [", "self.live.append(self)\n        self.totals = ["
    game = game_of(race(tmp_path, *changes, more=counting))
    check_game(game.ready_to_play(5).rules, matches=2)
    game.with_opening(5).hello()
    broken = game_of(race(tmp_path, *changes, "return list(self.sides)", "return 1 / 0", more=counting))
    with pytest.raises(GameError):
        broken.hello()
    assert game.rules.live == broken.rules.live == []


def test_an_opening_is_usual_only_where_sides_take_turns_and_are_ranked_by_place(tmp_path):
    by_score = (
        "has_chance = False",
        "has_chance = False\n    ranked_by = 'score'",
        "Outcome(self.sides[",
        "Outcome.by_score(0, self.sides[",
    )
    assert find_game(str(nim(tmp_path))).ready_to_play(None).opening > 0
    assert find_game(str(nim(tmp_path, *by_score))).ready_to_play(None).opening == 0
    assert game_of(race(tmp_path, more="\n    has_chance = False\n"), dice=1).ready_to_play(None).opening == 0
