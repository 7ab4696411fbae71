"""Tournaments that release 1.0 itself left half played: by Ctrl-C, and the knockout by kill -9."""

import gzip
import json
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest
from commands import standings

from arena.results import Results
from tournaments import exported

HALF_PLAYED = Path(__file__).with_name("format_1") / "half_played"
DUEL = "duel-greedy-random-7eb056"
REFUSED = ["ada.tar.gz", "bea", "cid.ipynb", "dan.rar", "eva"]
CHANGED = [*REFUSED, "champion"]
"""That release refused these entries, or refused them under another version, and its champion was champion@1."""


def released(name, file):
    return gzip.decompress((HALF_PLAYED / "stored" / name / f"{file}.gz").read_bytes())


def restored(tmp_path, name):
    contest = shutil.copytree(HALF_PLAYED, tmp_path / "contest")
    folder = contest / "results" / name
    folder.mkdir(parents=True)
    for file in (HALF_PLAYED / "stored" / name).glob("results.db*"):
        (folder / file.stem).write_bytes(released(name, file.stem))
    os.chdir(contest)  # the `command` fixture changes back
    return folder


def resume(command, tmp_path, name, *arguments):
    """Play on, and require that what was stored is unchanged and that every unchanged bot kept its version."""
    folder = restored(tmp_path, name)
    command("verify", shutil.copytree(folder, tmp_path / "as it was"))
    done = command(*(arguments or ("run", f"{name}.yaml")))

    before = list(map(json.loads, released(name, "export.jsonl").splitlines()))
    after = {match["match"]: {key: match[key] for key in before[0]} for match in exported(folder)}
    assert [after[match["match"]] for match in before] == before
    assert len(after) > len(before)
    now, then = standings(folder), json.loads(released(name, "standings.json"))["bots"]
    for row in then:
        if row["bot"] not in CHANGED:
            assert now[row["bot"]]["version"] == row["version"]
    with Results(folder) as results:
        counts = results.matches().set_index("match").rated
    broken = {*CHANGED, "fay"}
    assert all(counts[match["match"]] for match in before if broken.isdisjoint(match["seats"]))
    command("verify", folder)
    return folder, now, done


@pytest.mark.slow
def test_a_round_robin_resumes(command, tmp_path):
    folder, now, _ = resume(command, tmp_path, "round-robin")
    rated = [row for row in now.values() if row["status"] == "rated"]
    assert {row["matches"] for row in rated} == {8 * (len(rated) - 1)}
    assert {name for name, row in now.items() if row["status"] != "rated"} == {"dan.rar", "fay"}
    assert {"ada", "bea", "cid", "eva"} < now.keys()
    command("run", "round-robin.yaml", "--retry-benched")
    assert [standings(folder)["fay"][key] for key in ("status", "faults", "version")] == [
        "rated",
        0,
        now["fay"]["version"],
    ]


@pytest.mark.parametrize("name", ["swiss", "knockout"])
def test_a_format_that_cannot_take_a_changed_bot_names_it_and_keeps_its_matches(command, tmp_path, name):
    folder = restored(tmp_path, name)
    before = exported(folder)
    assert "bea has changed" in command("run", f"{name}.yaml", status=2).stderr
    assert exported(folder) == before
    command("verify", folder)


@pytest.mark.slow
def test_mixed_partners_resume(command, tmp_path):
    folder, now, _ = resume(command, tmp_path, "mixed")
    assert {row["matches"] for row in now.values()} == {24}
    seatings = Counter(tuple(match["seats"]) for match in exported(folder) if match["match"].endswith("a"))
    assert list(seatings.values()) == [4, 3, 1, 2, 2]


def test_a_duel_resumes(command, tmp_path):
    folder, _, done = resume(command, tmp_path, DUEL, "duel", "greedy", "random", "--target", 5, "--format", "json")
    assert (json.loads(done.stdout)["verdict"], list(folder.parent.iterdir())) == ("stronger", [folder])


def first_champions_version():
    rows = json.loads(released("round-robin", "standings.json"))["bots"]
    return next(row["version"] for row in rows if row["bot"] == "champion")


def test_a_folder_with_the_first_champions_matches_opens_whole(command, tmp_path):
    folder = restored(tmp_path, "round-robin")
    then = list(map(json.loads, released("round-robin", "export.jsonl").splitlines()))
    assert [{key: match[key] for key in then[0]} for match in exported(folder)] == then
    assert standings(folder)["champion"]["version"] == first_champions_version()
    match = next(match["match"] for match in then if match["seats"][0] == "champion")
    assert "champion" in command("replay", folder, match).stdout
    assert "champion" in command("standings", folder, "--anonymous").stdout
    assert "changed" in command("rerun", folder, match, "--seat", 0).stderr
    command("verify", folder)
    command("report", folder)
    assert "champion" in (folder / "report" / "index.html").read_text()


def test_a_round_robin_that_began_with_the_first_champion_plays_on_with_todays(command, tmp_path):
    folder = restored(tmp_path, "round-robin")
    before = exported(folder)
    Path("t.yaml").write_text("rules: {target: 1}\nmatches: 8\nbots: [random, greedy, champion --iterations 20]")
    assert "champion has changed" in command("run", "t.yaml", "--out", folder).stderr
    now = standings(folder)["champion"]
    assert (now["version"] != first_champions_version(), now["matches"]) == (True, 16)
    assert [match["seats"] for match in exported(folder)[: len(before)]] == [match["seats"] for match in before]
