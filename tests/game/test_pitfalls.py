"""What goes wrong in arenas for any game: repeats, draws, leaks, and a game's own failures."""

import json
import random

import pytest
from small_games import BRISCOLA, bot, nim
from tools import slow

from arena import api
from arena.game import GameError
from arena.game.finding import find_game
from arena.game.json_session import JsonSession
from arena.game.session import line_of
from arena.results import Results
from tournaments import match_objects

TAKE = 'self.sticks -= play["take"]'
OUTCOME = 'Outcome(self.sides[self.mover - self.options["last_wins"]])'


@pytest.fixture
def steady(tmp_path, monkeypatch):
    """Two bots without chance. The first plays Nim perfectly."""
    monkeypatch.chdir(tmp_path)
    return [bot(tmp_path, "best", 'legal[max(view["sticks"] % 4 - 1, 0)]'), bot(tmp_path, "one")]


def played(bots, game, **flags):
    with api.run(bots, game=game, seed=1, jobs=1, chart=False, progress=False, **flags) as results:
        return list(match_objects(results.database)), results.standings().set_index("bot"), results.ranking.repeats


@pytest.mark.parametrize("declared", ["has_chance = False", *slow("pass")])
def test_openings_differ_from_pair_to_pair_and_are_shared_within_one(steady, tmp_path, declared):
    matches, _, repeats = played(steady, nim(tmp_path, "21", "60", "has_chance = False", declared), matches=40)
    openings = [json.dumps(match["plays"][: match["opening"]]) for match in matches]
    assert (openings[::2], len(set(openings)), repeats) == (openings[1::2], 20, 0)


def test_an_opening_never_ends_the_match(tmp_path):
    rules = find_game(str(nim(tmp_path))).rules
    sessions = [JsonSession(rules, bytes([key]), opening=25) for key in range(5)]
    assert all(0 < session.opening == len(session.plays) and session.seat >= 0 for session in sessions)


def test_scopa_can_have_an_opening_too(command):
    command("run", "greedy", "random", "--opening", 8, "--matches", 2, "--target", 1, "--out", "out")
    first, second = (json.loads(line)["deals"][0]["plays"] for line in command("export", "out").stdout.splitlines())
    assert (first[:8], first != second) == (second[:8], True)
    command("verify", "out")


def test_without_an_opening_repeats_are_reported_and_narrow_no_interval(steady, tmp_path, command):
    game, columns = nim(tmp_path), ["elo", "low", "high"]
    _, once, _ = played(steady, game, opening=0, matches=2, out="out")
    _, often, repeats = played(steady, game, opening=0, matches=100, out="out")
    assert (often[columns].equals(once[columns]), often.matches["best"], repeats) == (True, 100, 98)
    assert "98 of the matches only repeat" in command("standings", "out").stdout
    verdict = api.duel(*steady, game=game, opening=0, progress=False)
    assert (verdict.verdict, verdict.counted, verdict.matches < 100) == ("undecided", 2, True)
    assert api.duel(*steady, game=game, opening=0, progress=False) == verdict


def test_when_every_match_is_drawn_ratings_are_equal_and_a_duel_ends(steady, tmp_path):
    game = nim(tmp_path, OUTCOME, "Outcome(None)")
    matches, table, _ = played(steady, game, matches=10)
    assert {match["winner"] for match in matches} == {None}
    assert table[["elo", "wins", "draws"]].to_numpy().tolist() == [[1500, 0, 10]] * 2
    assert (table.low.between(1300, 1499).all(), table.high.between(1501, 1700).all()) == (True, True)
    verdict = api.duel(*steady, game=game, progress=False)
    assert (verdict.verdict, verdict.draws, verdict.a.wins, verdict.b.wins) == ("equal", verdict.matches, 0, 0)


def test_a_draw_is_half_a_win_in_a_swiss(steady, tmp_path):
    nim(
        tmp_path,
        OUTCOME,
        "Outcome(0 if self.last == 3 and self.mover else None)",
        TAKE,
        f'{TAKE}; self.last = play["take"]',
    )
    bot(tmp_path, "three", "legal[-1]")
    (tmp_path / "t.yaml").write_text(
        "game: nim.py\nrules: short\nopening: 0\nformat: swiss\nmatches: 2\nbots: [three.py, one.py]"
    )
    with api.run("t.yaml", option={"sticks": 7}, chart=False, progress=False) as results:
        (meeting,) = results.database.meetings()
        assert (meeting.first_wins, meeting.second_wins, meeting.decided_by) == (1.5, 0.5, "wins")
        assert results.head_to_head()[["wins", "draws", "win_rate"]].to_numpy().tolist() == [[1, 1, 0.75], [0, 1, 0.25]]


@pytest.mark.parametrize("plays", [0, 1, 7, 20])
def test_shuffling_briscolas_hidden_cards_changes_no_byte_of_a_turn(plays):
    session, chance = JsonSession(find_game(str(BRISCOLA)).rules, b"key"), random.Random(plays)
    for _ in range(plays):
        session.reply(line_of(chance.choice(session.legal)))
    match, other = session.match, 1 - session.seat
    before = session.turn(1, 0).splitlines()[-1], match.picture(session.seat)
    everything, held = match.picture(None), len(match.hands[other])
    hidden = match.hands[other] + match.stock[:-1]
    chance.shuffle(hidden)
    match.hands[other], match.stock[:-1] = hidden[:held], hidden[held:]
    assert (session.turn(1, 0).splitlines()[-1], match.picture(session.seat)) == before
    assert match.picture(None) != everything


@pytest.mark.parametrize(
    ("changes", "shown"),
    [
        ((TAKE, f"{TAKE}; self.sticks > 4 or 1 / 0"), r"(?s)nim.py.*in apply.*ZeroDivisionError"),
        ((TAKE, f"{TAKE}\n        while self.sticks < 5: pass"), r"(?s)still in one call.*in apply"),
        ((TAKE, "pass", "has_chance = False", "max_plays = 30"), "has not ended"),
        *slow(
            ((TAKE, f"{TAKE}; self.sticks > 4 or int('x')"), "ValueError"),
            (('{"sticks": self.sticks}', '{"sticks": object()}'), "TypeError"),
        ),
    ],
    ids=["raises", "hangs", "endless", "raises ValueError", "not JSON"],
)
def test_a_games_failure_is_its_own_and_no_bots_loss(steady, tmp_path, monkeypatch, changes, shown):
    monkeypatch.setattr("arena.game.errors.HANG_SECONDS", 1)
    with pytest.raises(GameError, match=shown):
        played(steady, nim(tmp_path, *changes), opening=0, out="out")
    with Results("out") as results:
        assert results.standings()[["matches", "faults", "status"]].to_numpy().tolist() == [[0, 0, "unplayed"]] * 2


@pytest.mark.parametrize(
    ("reply", "taken"),
    [('{"a":1,"b":2}', 1), ('{"b":2,"note":"hi","a":1}', 1), ('{"b":3}', 2), ('{"a":1}', None), ("[]", None)],
)
def test_a_reply_must_name_exactly_one_legal_play(tmp_path, reply, taken):
    legal = '[{"a": 1, "b": 2}, {"a": 1, "b": 3}] or [{"take": take} for'
    session = JsonSession(find_game(str(nim(tmp_path, '[{"take": take} for', legal, '"take"]', '"b"] - 1'))).rules, b"")
    if taken:
        session.reply(reply.encode())
    else:
        with pytest.raises((session.illegal, session.malformed)):
            session.reply(reply.encode())
    assert session.match.sticks == 21 - (taken or 0)
