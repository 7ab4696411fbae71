"""The bots, the game and the scripts that release 1.1's manual showed. The files in manual_1_1/ are never edited."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from commands import standings

from arena.scopa import Match, Rules
from arena.scopa.dealing import layouts
from arena.scopa.wire import WireMatch

EXAMPLES = Path(__file__).with_name("manual_1_1")


@pytest.fixture(autouse=True)
def _beside_the_examples(command):
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)


def test_the_bots_play(command):
    bots = ["grabber.py", "sdk_bot.py", "search_bot.py", "careful.py --coin 2"]
    command("run", *bots, "--target", 1, "--matches", 2, "--jobs", 1, "--out", "out")
    assert [(row["matches"], row["faults"]) for row in standings("out").values()] == [(6, 0)] * 4


def test_the_game_is_checked_played_and_reported(command):
    runpy.run_path("check_nim.py")
    command("new", "clever", "--game", "nim.py")
    command("run", "clever.py", "random", "--game", "nim.py", "--matches", 2, "--jobs", 1, "--out", "out")
    assert [(row["matches"], row["faults"]) for row in standings("out").values()] == [(2, 0)] * 2
    assert "|||" in command("replay", "out", "1a", "--game", "nim.py").stdout
    command("report", "out", "--game", "nim.py")
    assert Path("out/report/index.html").exists()


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("practice.py", "Played(seat="),
        ("ready_made_search.py", "7d taking 3c 4s"),
        ("encoding.py", "7d taking 3c 4s"),
        ("gymnasium_env.py", "The deal's margin was"),
        ("pettingzoo_env.py", "player_2 earned"),
        ("batch_env.py", "1024 deals ended"),
        ("lessons.py", "516)"),
        ("run_and_duel.py", "stronger"),
    ],
)
def test_a_script_runs(script, printed, capsys):
    runpy.run_path(script)
    assert printed in capsys.readouterr().out


def test_the_scripts_that_read_results_run(command, capsys):
    command("run", "expert", "greedy", "random", "--matches", 2, "--jobs", 1, "--out", "results/three")
    shutil.copytree("results/three", "results/cup")
    runpy.run_path("in_pandas.py")
    assert "Name: gave_scopa" in capsys.readouterr().out
    runpy.run_path("chart.py")
    assert "Points per deal" in Path("points.svg").read_text()


def test_a_legal_play_of_scopa_has_no_other_field():
    """The SDK of release 1.0, which a bot may carry a copy of, reads any digit in an entry as a card."""
    wire = WireMatch(Match(Rules(), layouts(b"", Rules())), [0] * 4)
    while wire.seat >= 0:
        legal = json.loads(wire.turn(1, 0).splitlines()[-1])["legal"]
        assert {tuple(play) for play in legal} == {("card", "take")}
        wire.reply(json.dumps(legal[0]).encode())
