"""Tournaments that release 1.0 itself left half played: by Ctrl-C, and the knockout by kill -9."""

import gzip
import json
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest
from commands import standings

from arena.entrants.sources import path_source
from arena.entrants.workspace import Workspace
from arena.results import Results
from arena.store.reader import Database
from tournaments import exported

HALF_PLAYED = Path(__file__).with_name("format_1") / "half_played"
DUEL = "duel-greedy-random-7eb056"
REFUSED = ["ada.tar.gz", "bea", "cid.ipynb", "dan.rar", "eva"]


def released(name, file):
    return gzip.decompress((HALF_PLAYED / "stored" / name / f"{file}.gz").read_bytes())


def resume(command, tmp_path, name, *arguments):
    """Play on, and require that what was stored is unchanged and that every bot kept its version."""
    contest = shutil.copytree(HALF_PLAYED, tmp_path / "contest")
    folder = contest / "results" / name
    folder.mkdir(parents=True)
    for file in (HALF_PLAYED / "stored" / name).glob("results.db*"):
        (folder / file.stem).write_bytes(released(name, file.stem))
    os.chdir(contest)  # the `command` fixture changes back
    command("verify", shutil.copytree(folder, tmp_path / "as it was"))
    done = command(*(arguments or ("run", f"{name}.yaml")))

    before = list(map(json.loads, released(name, "export.jsonl").splitlines()))
    after = {match["match"]: {key: match[key] for key in before[0]} for match in exported(folder)}
    assert [after[match["match"]] for match in before] == before
    assert len(after) > len(before)
    now, then = standings(folder), json.loads(released(name, "standings.json"))["bots"]
    for row in then:
        if row["bot"] not in REFUSED or name != "round-robin":
            assert now[row["bot"]]["version"] == row["version"]
    with Results(folder) as results:
        counts = results.matches().set_index("match").rated
    broken = {*REFUSED, "fay"}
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


@pytest.mark.parametrize("name", ["swiss", pytest.param("knockout", marks=pytest.mark.slow)])
def test_a_format_that_cannot_change_resumes_with_its_refused_entries_benched(command, tmp_path, name):
    folder, now, _ = resume(command, tmp_path, name)
    assert {now[bot]["status"] for bot in REFUSED} == {"benched"}
    with Database.open(folder) as database:
        meetings = database.meetings()
    assert (meetings[-1].round, all(meeting.decided_by for meeting in meetings)) == (4, True)
    before = exported(folder)
    command("run", f"{name}.yaml")
    assert (exported(folder), standings(folder)) == (before, now)


@pytest.mark.slow
def test_mixed_partners_resume(command, tmp_path):
    folder, now, _ = resume(command, tmp_path, "mixed")
    assert {row["matches"] for row in now.values()} == {24}
    seatings = Counter(tuple(match["seats"]) for match in exported(folder) if match["match"].endswith("a"))
    assert list(seatings.values()) == [4, 3, 1, 2, 2]


def test_a_duel_resumes(command, tmp_path):
    folder, _, done = resume(command, tmp_path, DUEL, "duel", "greedy", "random", "--target", 5, "--format", "json")
    assert (json.loads(done.stdout)["verdict"], list(folder.parent.iterdir())) == ("stronger", [folder])


@pytest.mark.parametrize(
    ("name", "content", "version"),
    [
        ("a.zip", "PK", "260a5073bffe"),
        ("a.tgz", "damaged", "78d75bde970d"),
        ("a/bot.yaml", "build: make", "f5936344d52d"),
        ("a/bot.yaml", "rnu: a", "5974d549fead"),
        ("a/bot.yaml", "run: make && ./a", "32c750958091"),
        ("a/bot.yaml", "run: [a", "52a486196209"),
    ],
)
def test_other_refusals_are_known_by_the_version_that_was_stored(tmp_path, name, content, version):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    with Workspace(confined=False) as workspace:
        entrant = workspace.enter(path_source(tmp_path / Path(name).parts[0], from_pattern=True))
    assert version in entrant.refused_versions


def test_a_stored_champion_goes_on_as_the_first_and_a_new_tournament_gets_the_newest(command, tmp_path):
    folder = tmp_path / "old"
    folder.mkdir()
    (folder / "results.db").write_bytes(released("round-robin", "results.db"))
    (tmp_path / "t.yaml").write_text("rules: {target: 1}\nmatches: 8\nbots: [random, greedy, champion --iterations 20]")
    (then,) = (row for row in json.loads(released("round-robin", "standings.json"))["bots"] if row["bot"] == "champion")
    assert "champion@1" in command("run", "t.yaml", "--out", folder).stderr
    assert [standings(folder)["champion"][key] for key in ("version", "matches")] == [then["version"], 16]
    match = next(match for match in exported(folder) if match["seats"][0] == "champion")
    rerun = command("rerun", folder, match["match"], "--seat", 0)
    assert "changed" not in rerun.stderr + rerun.stdout
    command("run", "t.yaml", "--matches", 2, "--out", "new")
    assert standings(tmp_path / "new")["champion"]["version"] != then["version"]
