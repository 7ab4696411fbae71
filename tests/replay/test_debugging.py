import json
import re
from typing import get_args

import pytest
from commands import arena
from scripts import script, write
from tables import scopa

from arena.cli.matches import FAULT_KINDS
from arena.entrants.sources import find_bot
from arena.referee.faults import FaultKind
from arena.replay.screen import Screen
from arena.store.reader import Database
from arena.tournament.config import Config
from arena.tournament.run import run_tournament

CRASHES = """\
from arena.sdk import run
def play(view):
    print("at", view.play)
    clue = 6 * 7
    if view.deal == 2 and view.play > 8:
        raise ValueError("boom")
    return view.legal[0]
run(play)
"""
# Echoes what it reads to its log, which the store keeps with the fault.
CHEATS = script('if view["play"] > 4: reply = {"card": view["recent"][0]["card"]}').replace(
    "    message =", "    sys.stderr.write(line)\n    message ="
)
BOTS = {"crashes": CRASHES, "cheats": CHEATS, "stillborn": "import nothing_such"}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A results folder for each bot, in which it meets `random`. The sound one is greedy."""
    root = tmp_path_factory.mktemp("played")
    for name in (*BOTS, "greedy"):
        bot = str(write(root / f"{name}.py", BOTS[name])) if name in BOTS else name
        sides = (find_bot(bot), find_bot("random"))
        config = Config(bots=sides, matches=2, seed="1", jobs=1, game=scopa(target=21))
        run_tournament(config, root / name)
    return root


def test_matches_are_listed_by_bot_and_by_fault(command, played):
    def ids(name, *flags):
        return [line.split()[0] for line in command("matches", played / name, *flags).stdout.splitlines()]

    assert ids("greedy") == ids("crashes", "--bot", "random") == ids("crashes", "--kind", "crash") == ["1a", "1b"]
    assert ids("greedy", "--faults") == ids("crashes", "--bot", "random", "--faults") == []
    assert ids("crashes", "--kind", "timeout") == []
    assert (
        "crashes forfeits (crash): exited with status 1: ValueError: boom"
        in command("matches", played / "crashes").stdout
    )
    assert "did you mean 'random'" in command("matches", played / "greedy", "--bot", "randm", status=2).stderr


def test_every_kind_of_fault_can_be_listed():
    assert get_args(FaultKind) == FAULT_KINDS


@pytest.mark.parametrize("match", ["1a", "1b"])
def test_the_messages_are_those_that_the_bot_was_sent(command, played, match):
    with Database.open(played / "cheats") as database:
        received = database.match(match).fault.stderr
    assert command("rerun", played / "cheats", match, "--messages").stdout == received


def test_rerun_reproduces_each_kind_of_fault(command, played):
    shown = command("rerun", played / "crashes", "1b", status=1).stdout
    assert re.search(r"\| at (\d+)\ndeal 2, play \1: ", shown)
    assert "The fault is reproduced (crash): exited with status 1: ValueError: boom" in shown
    assert "The fault is reproduced (illegal)" in command("rerun", played / "cheats", "1a", status=1).stdout
    assert "The fault is reproduced (start)" in command("rerun", played / "stillborn", "1a", status=1).stdout


def test_a_seeded_bot_repeats_a_whole_match(command, played):
    assert "choose a --seat" in command("rerun", played / "greedy", "1b", status=2).stderr
    shown = command("rerun", played / "greedy", "1b", "--seat", 0).stdout
    assert "in the match" not in shown
    assert shown.endswith("No fault.\n")
    assert "differed from the match" in command("rerun", played / "greedy", "1b", "--seat", 0, "--bot", "greedy").stdout


def test_rerun_says_when_the_bot_has_changed_or_gone(command, played):
    bot = played / "crashes.py"
    try:
        write(bot, CRASHES.replace('raise ValueError("boom")', "pass"))
        mended = command("rerun", played / "crashes", "1a")
        assert "crashes has changed since this match" in mended.stderr
        assert "No fault this time" in mended.stdout
        bot.unlink()
        assert "--bot" in command("rerun", played / "crashes", "1a", status=2).stderr
    finally:
        write(bot, CRASHES)


def test_pdb_lands_at_the_fault_and_only_for_a_trusted_bot(command, played):
    assert "add --trust-bots" in command("rerun", played / "crashes", "1a", "--pdb", status=2).stderr
    debug = ("1a", "--pdb", "--trust-bots")
    assert "(Pdb) 42\n" in arena("rerun", "crashes", *debug, cwd=played, input="p clue\nq\n").stdout
    asked = 'p json.loads(line)["view"]["play"] > 4\nq\n'
    assert "(Pdb) True\n" in arena("rerun", "cheats", *debug, cwd=played, input=asked).stdout


def test_a_replay_in_a_pipe_tells_every_play_and_point(command, played):
    stored = json.loads(command("export", played / "greedy").stdout.splitlines()[0])
    shown = command("replay", played / "greedy", "1a").stdout
    told = re.findall(r"\d\. seat (\d) \w+ +(?:lays|plays) (\w+)(?:, taking((?: \d+[dcsb])+))?", shown)
    plays = [play for deal in stored["deals"] for play in deal["plays"]]
    assert [{"seat": int(seat), "card": card, "take": take.split()} for seat, card, take in told] == plays
    assert shown.count("SCOPA") == sum(team["scope"] for deal in stored["deals"] for team in deal["points"])
    assert list(map(int, re.findall(r"match, to 21 +(\d+) +(\d+)", shown)[-1])) == stored["score"]
    assert "\x1b" not in shown

    hands = [" ".join(hand) for hand in stored["deals"][0]["hands"]]
    one_seat = command("replay", played / "greedy", "1a", "--seat", 2).stdout
    assert [hand in shown for hand in hands] == [True] * 4
    assert [hand in one_seat for hand in hands] == [False, False, True, False]
    assert "has no play 1 in deal 99" in command("replay", played / "greedy", "1a", "--deal", 99, status=2).stderr


def test_a_replay_ends_with_the_faults_evidence(command, played):
    shown = command("replay", played / "crashes", "1a", "--deal", 2).stdout
    assert "Deal 1" not in shown
    assert all(part in shown for part in ("forfeits (crash)", "Position  deal 2", "ValueError: boom", "arena rerun"))
    assert "Hand " not in command("replay", played / "crashes", "1a", "--seat", 1).stdout
    assert "nothing_such" in command("replay", played / "stillborn", "1a").stdout


def test_the_keys_move_through_a_replay(played, monkeypatch, capsys):

    with Database.open(played / "crashes") as database:
        screen = Screen(database, database.game, "1a", None)
    keys = iter(["\x1b[D", "\x1b[C\x1b[C ", "\x1b[B", "\x1b[D", "\x1b[A", "2", "a", "e", "n", "q"])
    monkeypatch.setattr("click.getchar", lambda: next(keys))
    screen.step_from(0)
    screens = capsys.readouterr().out.split("q quit")[:-1]
    places = [re.search(r"Deal (\d).*Play (\d+)", screen).groups() for screen in screens[:6]]
    assert places == [("1", "1"), ("1", "1"), ("1", "4"), ("2", "1"), ("1", "40"), ("1", "1")]
    assert ["##" in screen for screen in screens[5:8]] == [False, True, False]
    assert "ValueError: boom" in screens[-1]
