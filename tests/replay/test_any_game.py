"""`arena check`, `play` and `rerun` in games of one side or many, with moves made at once and free-form replies."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from commands import arena
from jsonschema import Draft202012Validator
from manual import ROOT
from small_games import bot
from tools import slow

from arena import api
from arena.store.reader import Database

AUCTION = """
from arena.game import IllegalPlay, Outcome, SimultaneousGame

def note(event):
    with open("events.txt", "a") as file:
        file.write(event + "\\n")

class Auction(SimultaneousGame):
    options = {"players": 3, "rounds": 3, "broken": ""}
    ranked_by = "score"

    @property
    def sides(self):
        return tuple(range(self.options["players"]))

    def set_up(self, random):
        note("set_up")
        self.totals, self.round, self.luck = [0] * len(self.sides), 0, random.randrange(100)

    def seats_on_turn(self):
        return self.sides

    def view(self, seat):
        return {"seat": seat, "round": self.round, "totals": self.totals, "luck": self.luck}

    def legal_plays(self, seat):
        return [{"Bid": 1}, {"Bid": 10 if self.options["broken"] == "example" and seat == 1 else 2}]

    def check_play(self, seat, reply):
        if reply["Bid"] not in range(10):
            raise IllegalPlay("a bid is one digit")
        return {"Bid": reply["Bid"]}

    def apply(self, plays):
        self.round += 1
        if self.options["broken"] == "apply":
            raise OSError("no luck")
        for seat, play in plays.items():
            self.totals[seat] += play["Bid"]

    def outcome(self):
        return Outcome.by_score(*self.totals) if self.round == self.options["rounds"] else None

    def picture(self, seat):
        return f"Round {self.round}: {self.totals}"

    def close(self):
        note("close")
"""
GAME = ("--game", "auction.py")
SEVEN = '{"Bid": 7}'
CRASHES = f'1 / 0 if view["round"] == 1 else {SEVEN}'
CHEATS = '{"Bid": 70 if view["round"] == 2 else 7}'
_DEFINITIONS = json.loads((ROOT / "docs/protocol.schema.json").read_text())["$defs"]


@pytest.fixture(autouse=True)
def _auction_that_is_always_closed(command):
    Path("auction.py").write_text(AUCTION)
    Path("events.txt").touch()
    yield
    events = Path("events.txt").read_text().split()
    assert events.count("close") == events.count("set_up")


def options(**values):
    return [*GAME, *(word for name, value in values.items() for word in ("--option", f"{name}={value}"))]


def here(name, choice):
    return bot(Path(), name, choice)


def logging_bot(name, choice):
    """It writes what it reads to its log."""
    path = here(name, choice)
    path.write_text(path.read_text().replace("    message =", "    sys.stderr.write(line)\n    message ="))
    return path


@pytest.mark.parametrize("players", [4, *slow(1)])
def test_a_check_asks_a_slow_bot_for_no_more_plays_in_a_long_game(command, monkeypatch, players):
    monkeypatch.setattr("arena.entrants.check._THINKING_SECONDS", 1e-9)
    shown = command("check", here("slow", SEVEN), *options(players=players, rounds=500)).stdout
    assert "15 moves in 2 matches" in shown


def test_a_long_trial_that_runs_late_is_cut_short(command, monkeypatch):
    monkeypatch.setattr("arena.game.local_seats._OPTIONAL_TRIAL_SECONDS", -1)
    shown = command("check", here("slow", SEVEN), *options(players=1, rounds=500)).stdout
    assert "16 moves in 3 matches" in shown


def test_a_check_tries_the_seats_in_the_middle(command):
    shown = command("check", here("middle", '{"Bid": 70 if view["seat"] == 1 else 7}'), *GAME, status=1).stdout
    assert "(illegal)" in shown
    assert "a bid is one digit" in shown


@pytest.mark.parametrize(
    ("broken", "choice", "error"),
    [("example", SEVEN, "check_play() refuses"), ("apply", SEVEN, "no luck"), ("", '{"bid": 7}', "KeyError")],
)
def test_a_check_shows_the_games_error_as_the_games(command, broken, choice, error):
    done = command("check", here("mine", choice), *options(broken=broken), status=1)
    assert "the game auction" in done.stderr
    assert error in done.stderr
    assert "fails the check" not in done.output


def test_a_check_does_not_blame_a_bot_for_a_game_that_never_repeats(command):
    Path("auction.py").write_text("import random as luck\n" + AUCTION.replace("random.randrange", "luck.randrange"))
    shown = command("check", here("mine", '{"Bid": view["luck"] % 10}'), *GAME).stdout
    assert "cannot tell whether" in " ".join(shown.split())


def test_a_check_survives_a_bot_that_never_gets_a_turn(command):
    assert "0 moves" in command("check", here("mine", SEVEN), *options(rounds=0)).stdout


@pytest.mark.parametrize(
    ("seat", "rival"), [(1, SEVEN), (2, CRASHES), *slow((0, SEVEN), (2, SEVEN), (0, CRASHES), (1, CRASHES))]
)
def test_a_person_learns_nothing_of_a_step_before_playing_in_it(command, seat, rival):
    shown = command("play", *GAME, "--against", here("rival", rival), "--seat", seat, input="1\n" * 3).stdout
    news = [(part.count(" plays "), part.count("is out")) for part in shown.split("Your play")]
    assert news == [(0, 0), (3, 0), (3, 2 * (rival == CRASHES)), (3, 0)]


def test_a_person_may_type_json_and_is_told_why_it_is_refused(command):
    typed = '{"Bid": 70}\n{"Bid":\n{"Bid": 9}\n2\n{"bid": 9}\n'
    done = command("play", *options(players=1), input=typed)
    assert done.stdout.count("That is not allowed") == 2
    assert "a bid is one digit" in done.stdout
    assert "KeyError" in done.stderr
    assert done.stdout.endswith("You score 12.\n")


def test_each_fault_at_a_persons_table_has_its_own_evidence(command):
    rival = here("rival", '{"Bid": 70 + view["seat"] if view["round"] == view["seat"] else 7}')
    shown = command("play", *GAME, "--against", rival, input="1\n" * 3).stdout
    _, first, second = shown.split(" forfeits (illegal)")
    assert 'Reply     {"Bid": 70}' in first
    assert 'Reply     {"Bid": 71}' in second
    assert "You are 1st of 3" in second


def test_a_table_is_closed_when_the_person_leaves_or_the_game_fails(command):
    assert command("play", *GAME, input="1\nq\n").stdout.endswith("You left the table.\n")
    assert "no luck" in command("play", *options(broken="apply"), input="1\n", status=1).stderr


def test_every_seat_of_a_match_with_two_faults_can_be_rerun(command):
    bots = logging_bot("crashes", CRASHES), logging_bot("cheats", CHEATS), logging_bot("sound", SEVEN)
    api.run(bots, game="auction.py", matches=3, jobs=1, out="out", chart=False).close()
    with Database.open(Path("out")) as database:
        match = database.match("1c")
    crash, cheat = match.faults
    rerun = ("rerun", "out", "1c", *GAME)

    shown = command(*rerun, status=1).stdout
    assert "The fault is reproduced (crash)" in shown
    assert f"--seat {cheat.seat}" in shown
    assert "The fault is reproduced (illegal)" in command(*rerun, "--seat", cheat.seat, status=1).stdout
    assert command(*rerun, "--seat", cheat.seat, "--messages").stdout == cheat.stderr
    assert crash.stderr.startswith(command(*rerun, "--messages").stdout + "Traceback")

    sound = match.names.index("sound")
    assert "No fault." in command(*rerun, "--seat", sound).stdout
    assert "3 plays differed" in command(*rerun, "--seat", sound, "--bot", here("other", "legal[0]")).stdout
    messages = list(map(json.loads, command(*rerun, "--seat", sound, "--messages").stdout.splitlines()))
    assert (messages[0]["free_form"], messages[-1]["places"]) == (True, list(match.places))
    closed = {
        name: each | {"additionalProperties": False} for name, each in _DEFINITIONS.items() if "properties" in each
    }
    for message in messages:
        Draft202012Validator({"$ref": "#/$defs/any_game", "$defs": _DEFINITIONS | closed}).validate(message)

    asked = 'p json.loads(line)["view"]["round"]\nq\n'
    debug = (*rerun, "--seat", cheat.seat, "--pdb", "--trust-bots")
    assert "(Pdb) 2\n" in arena(*debug, cwd=Path(), input=asked).stdout


def test_a_match_that_the_last_release_ended_at_a_forfeit_ends_there_again(command):
    two_sides = AUCTION.replace('"players": 3', '"players": 2')
    Path("auction.py").write_text(two_sides)
    Path("older.py").write_text(two_sides.replace('ranked_by = "score"', "max_lead = 27"))  # it ranked all by place
    bots = here("crashes", CRASHES), here("sound", SEVEN)
    with api.run(bots, game="older.py", matches=2, jobs=1, out="out", chart=False) as results:
        seat = results.database.match("1a").names.index("sound")
    messages = command("rerun", "out", "1a", *GAME, "--seat", seat, "--messages").stdout
    assert json.loads(messages.splitlines()[-1])["reason"] == "forfeit"


def test_a_house_bot_that_is_gone_is_named_with_what_to_do_instead(command):
    api.run(["random", "greedy"], matches=2, option="target=1", jobs=1, out="out", chart=False).close()
    with closing(sqlite3.connect("out/results.db")) as connection, connection:
        connection.execute("UPDATE bots SET source = 'champion@1' WHERE name = 'greedy'")
    with Database.open(Path("out")) as database:
        seat = database.match("1a").names.index("greedy")
    assert "--bot champion " in command("rerun", "out", "1a", "--seat", seat, status=2).stderr
    assert '"type":"turn"' in command("rerun", "out", "1a", "--seat", seat, "--messages").stdout
