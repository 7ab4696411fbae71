"""Every command, for games unlike the default one."""

import csv
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import ANY

import pytest
from commands import arena
from small_games import BRISCOLA, THRIFTY, bot, nim
from tools import need_tools_for, slow

from arena.entrants.starters import starters_for
from arena.errors import InputError
from arena.game.finding import find_game
from arena.results import Results

GAMES = {
    "briscola": lambda _: (["--game", BRISCOLA], 2),
    "connect four": lambda _: (["--game", "openspiel:connect_four"], 2),
    "nim for six": lambda folder: (
        ["--game", nim(folder, "has_chance =", "sides = (0, 0, 1, 0, 1, 1)\n    has_chance =", "21", "60")],
        6,
    ),
    "scopa for two": lambda _: (["--rules", "scopa"], 2),
    "scopa with a stock": lambda _: (["--rules", "scopa", "--option", "players=4"], 4),
}


def exported(command, folder="out"):
    return list(map(json.loads, command("export", folder).stdout.splitlines()))


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_from_a_new_bot_to_a_report(command, tmp_path, name):
    flags, seats = GAMES[name](tmp_path)
    file = flags if isinstance(flags[1], Path) else []
    command("new", "mine", *(flags if flags[0] == "--game" else []))
    assert "It repeats itself" in command("check", "mine.py", *flags).stdout
    cheat = bot(tmp_path, "cheat", 'legal[0] if (turns := globals().get("turns", 0) + 1) % 2 else {"oops": 1}')
    assert "Legal" in command("check", cheat, *flags, status=1).stdout
    ran = command("run", "mine.py", "random", cheat, *flags, "--matches", 2, "--out", "out", "--jobs", 1)

    matches = exported(command)
    finished, forfeited = (next(match for match in matches if bool(match["fault"]) == each) for each in (False, True))
    assert {(len(match["seats"]), len(match["versions"]), match["rated"]) for match in matches} == {
        (seats, seats, True)
    }
    assert forfeited["seats"][forfeited["fault"]["seat"]] == "cheat"
    table = list(csv.DictReader(command("export", "out", "--format", "csv").stdout.splitlines()))
    assert [[row[f"seat{seat}"] for seat in range(seats)] for row in table] == [match["seats"] for match in matches]
    assert command("export", "out", "--table", "plays").stdout.count("\n") > 2 * len(matches)

    assert "Verified 6 matches" in command("verify", "out", *file).stdout
    assert finished["match"] in command("matches", "out", "--bot", "mine").stdout
    assert "forfeits (protocol)" in command("replay", "out", forfeited["match"], *file).stdout
    command("replay", "out", finished["match"], "--seat", seats, *file, status=2)
    again = command("rerun", "out", finished["match"], "--seat", finished["seats"].index("mine"), *file).stdout
    assert ("No fault" in again, "differed" in again) == (True, False)
    assert "protocol" in command(*shlex.split(ran.stderr.partition("it: arena ")[2].splitlines()[0]), status=1).stdout
    assert (forfeited["score"] is None) == (flags[0] == "--game")
    assert "Head to head" in command("stats", "out").stdout
    command("report", "out", *file)
    assert len(list(Path("out/report/replays").iterdir())) == 6
    ending = command("play", *flags, "--against", "random", "--seed", 1, input="1\n" * 500).stdout.splitlines()[-1]
    assert ending.startswith(("You win", "You lose", "A draw"))


@pytest.mark.parametrize("language", ["javascript", "c", *slow("java", "rust", "go")])
def test_a_starter_in_each_language_plays_any_game(command, language):
    starter = starters_for(find_game("openspiel:tic_tac_toe"))[language]
    need_tools_for(starter)
    command("new", "b", "--lang", language, "--game", "openspiel:tic_tac_toe")
    command("check", "b" if language == "java" else f"b{starter.suffix}", "--game", "openspiel:tic_tac_toe")


def test_what_a_game_lacks_is_left_out_or_refused_by_name(command, tmp_path):
    game = ("--game", nim(tmp_path))
    shown = (
        command("run", "random", bot(tmp_path, "one"), *game, "--out", "out").stdout + command("stats", "out").stdout
    )
    assert not {"Margin", "Points", "Drawn"} & set(shown.split())
    assert {match["score"] for match in exported(command)} == {None}
    assert "score0" not in command("export", "out", "--format", "csv").stdout
    assert command("stats", "out", "--format", "csv").stdout.startswith("bot,opponent")
    Path("mixed.yaml").write_text("game: nim.py\npartners: mixed\nbots: [random, random, random, random]")
    for lacking, arguments in [
        ("points", ["stats", "out", "--table", "points"]),
        ("points", ["plot", "out", "--kind", "points"]),
        ("deals", ["export", "out", "--table", "deals"]),
        ("deals", ["replay", "out", "1a", "--deal", 2, *game]),
        ("partners", ["play", "--partner", "random", *game]),
        ("partners", ["run", "mixed.yaml"]),
        ("greedy", ["duel", "greedy", "random", *game]),
        ("target", ["run", "random", "random", "--target", 3, *game]),
        ("champion@2", ["run", "champion@1", "random"]),
    ]:
        assert lacking in command(*arguments, status=2).stderr
    assert not Path("results").exists()
    with Results("out") as results, pytest.raises(InputError, match="points"):
        results.points()


def test_options_reach_the_game_and_the_bots_from_a_file_or_a_flag(command, tmp_path):
    nim(tmp_path)
    Path("t.yaml").write_text("game: nim.py\nrules: {preset: short, last_wins: no}\nopening: 0\nbots: [random, one.py]")
    bot(tmp_path, "one")
    for out, flags, sticks in (("file", [], 9), ("flag", ["--option", "sticks=5"], 5)):
        command("run", "t.yaml", "--matches", 2, "--out", out, *flags)
        for match in exported(command, out):
            assert sum(made["play"]["take"] for made in match["plays"]) == sticks
            assert match["winner"] != match["plays"][-1]["seat"]
    hello = command("rerun", "flag", "1a", "--seat", 0, "--messages", "--game", "nim.py").stdout.splitlines()[0]
    assert json.loads(hello) == {
        "limits": ANY,
        "type": "hello",
        "protocol": 1,
        "game": "nim",
        "rules": {"sticks": 5, "last_wins": False},
    }
    assert "rules.sticks is 5, not 9" in command("run", "t.yaml", "--out", "flag", status=2).stderr


def test_a_folder_opens_without_its_game_and_never_runs_what_it_names(command, tmp_path, no_charts):
    game = nim(tmp_path, "class Nim", "open('ran', 'w').close()\nclass Nim")
    command("run", "random", "random", "--game", game, "--matches", 2, "--out", "out")
    Path("ran").unlink()
    for name in ("nim", "nim.py", "gone"):
        with closing(sqlite3.connect("out/results.db")) as database, database:
            record = "json_set(settings, '$.game.name', ?, '$.game.is_file', json(?))"
            database.execute(f"UPDATE tournament SET settings = {record}", [name, json.dumps(name == "nim")])
        for arguments in (["standings"], ["stats"], ["export"], ["matches"], ["report", "--replays", 0]):
            command(arguments[0], "out", *arguments[1:])
        for arguments in (["verify"], ["replay", "1a"], ["report"]):
            assert name in command(arguments[0], "out", *arguments[1:], status=2).stderr
    assert not Path("ran").exists()


def test_a_changed_game_cannot_resume_but_shows_the_matches_that_still_follow_from_it(command, tmp_path, no_charts):
    run = ("run", "random", "random", "--matches", 2, "--seed", 1, "--out", "out")
    command(*run, "--game", nim(tmp_path))
    repainted = nim(tmp_path, '"|"', '"!"')
    assert "nim's file has the hash" in command(*run, "--game", repainted, status=2).stderr
    shown = command("replay", "out", "1a", "--game", repainted)
    assert ("!!!" in shown.stdout, "has changed" in shown.stderr) == (True, True)
    changed = nim(tmp_path, "(1, 2, 3)", "(1,)")
    command("verify", "out", "--game", changed, status=1)
    assert "cannot be replayed" in command("report", "out", "--game", changed, status=2).stderr
    assert "|||" in command(*shlex.split(command("matches", "out").stderr.partition(": arena ")[2])).stdout
    assert "game is nim, not briscola" in command("verify", "out", "--game", BRISCOLA, status=2).stderr
    assert "game is nim, not scopa" in command(*run, status=2).stderr


def test_verify_names_a_changed_result(command):
    command("run", "random", "random", "--game", BRISCOLA, "--matches", 4, "--out", "out")
    with closing(sqlite3.connect("out/results.db")) as database, database:
        database.execute("UPDATE results SET scores = json_set(scores, '$[0]', (scores ->> 0) + 1) WHERE match = 2")
        database.execute("UPDATE matches SET plays = (SELECT plays FROM matches WHERE id = 3) WHERE id = 4")
    lines = command("verify", "out", "--game", BRISCOLA, status=1).stdout.splitlines()
    assert [line.partition(":")[0] for line in lines[:-1]] == ["match 1a", "match 2a"]


@pytest.mark.slow
def test_briscola_installs_as_a_package_and_its_bot_beats_random(tmp_path):
    source, site = shutil.copytree(BRISCOLA.parent, tmp_path / "source"), tmp_path / "site"
    install = ["pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--no-deps", "--target", site, source]
    subprocess.run([sys.executable, "-m", *install], check=True)
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": os.fspath(site)}}
    listed = json.loads(arena("games", "--format", "json", **options).stdout)["games"]
    assert [(game["game"], game["version"]) for game in listed[:2]] == [
        ("scopa", ""),
        ("briscola", "arena-briscola 1.0"),
    ]
    duel = ("duel", THRIFTY, "random", "--game", "briscola", "--seed", 1, "--out", "out", "--require", "stronger")
    arena(*duel, **options)
    arena("verify", "out", **options)
    assert "briscola" in arena("verify", "out", cwd=tmp_path, ok=False).stderr
