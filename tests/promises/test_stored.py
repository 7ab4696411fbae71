"""What users stored with a released version. The files in format_1/ are never edited or made again."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from commands import arena, standings
from tables import PLAIN_BOT, play, scopa
from tools import slow

from arena.entrants.sources import find_bot
from arena.scopa import PRESETS
from arena.store.opening import FORMAT_VERSION
from arena.store.reader import Database
from arena.tournament.config import load_config, with_flags
from arena.tournament.run import run_tournament
from tournaments import match_objects

FORMAT_1 = Path(__file__).with_name("format_1")
# Release 1.0 left out a deal that a forfeit cut short, which rewarded crashing in one that was going badly.
CORRECTED_MARGINS = {("round-robin", "flaky"): -12.5}
# It counted a bot that lost every match into the mean, and fitted a knockout as if its pairings had been planned.
CORRECTED_RATINGS = {
    ("round-robin", "first"): (1500, 1361.00, 1639.00),
    ("round-robin", "Niccolò"): (1500, 1361.00, 1639.00),
    ("round-robin", "flaky"): (1007.82, None, 1479.35),
    ("knockout", "first"): (1500, 1328.01, 1671.99),
    ("knockout", "twin"): (1500, 1289.51, 1710.49),
    ("knockout", "last"): (1500, 1289.51, 1710.49),
}


def unpacked(name, folder):
    folder.mkdir()
    (folder / "results.db").write_bytes(gzip.decompress((FORMAT_1 / f"{name}.db.gz").read_bytes()))
    return folder


def exported(folder, like):
    """The export, without the fields that were added since."""
    with Database.open(folder) as database:
        return [{key: match[key] for key in like[0]} for match in match_objects(database)]


def released_export(name):
    return list(map(json.loads, gzip.decompress((FORMAT_1 / f"{name}.jsonl.gz").read_bytes()).splitlines()))


@pytest.mark.parametrize("name", ["round-robin", "knockout", "mixed"])
def test_a_format_1_database_opens_whole_and_verifies(name, tmp_path):
    folder, matches = unpacked(name, tmp_path / "out"), released_export(name)
    assert exported(folder, matches) == matches
    assert f"Verified {len(matches)} matches" in arena("verify", folder, cwd=tmp_path).stdout
    now = standings(folder)
    for row in json.loads((FORMAT_1 / f"{name}.json").read_text())["bots"]:
        expected = row | {"margin": CORRECTED_MARGINS.get((name, row["bot"]), row["margin"])}
        expected |= zip(("elo", "low", "high"), CORRECTED_RATINGS.get((name, row["bot"]), ()), strict=False)
        assert {key: now[row["bot"]][key] for key in row} == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("name", "place"), [("round-robin", 1), ("round-robin", -1), ("knockout", 0), ("mixed", -1)])
def test_a_pair_deleted_from_a_format_1_database_is_noticed(name, place, tmp_path):
    folder = unpacked(name, tmp_path / "out")
    pair = [match["pair"] for match in released_export(name) if "broken" not in match["seats"]][place]
    with closing(sqlite3.connect(folder / "results.db")) as database:
        database.executescript(
            f"DELETE FROM faults WHERE match / 2 = {pair}; DELETE FROM matches WHERE id / 2 = {pair};"
            f"DELETE FROM pairs WHERE id = {pair}"
        )
    done = arena("verify", folder, cwd=tmp_path, ok=False)
    assert (done.returncode, "a pair of" in done.stdout) == (1, True)


@pytest.mark.parametrize("name", ["round-robin", "knockout", "mixed"])
def test_a_format_1_tournament_resumes_with_the_same_versions_and_schedule(name, tmp_path):
    folder, matches = unpacked(name, tmp_path / "out"), released_export(name)
    with closing(sqlite3.connect(folder / "results.db")) as database, database:
        last = int(matches[-1]["pair"])
        database.executescript(
            f"DELETE FROM faults WHERE match >= {2 * last}; DELETE FROM matches WHERE id >= {2 * last};"
            f"DELETE FROM pairs WHERE id = {last}"
        )
    assert len(exported(folder, matches)) == len(matches) - 2
    run_tournament(with_flags(load_config(FORMAT_1 / f"{name}.yaml")), folder)
    assert exported(folder, matches) == matches


def test_submitted_bots_keep_their_versions(tmp_path):
    shutil.copytree(FORMAT_1 / "bots", tmp_path / "bots")
    listed = json.loads(arena("bots", "--format", "json", cwd=tmp_path).stdout)["bots"][-1]
    assert [listed[key] for key in ("bot", "version", "versions", "origin")] == [
        "mine",
        "56aaa0e07418",
        [1, 2],
        "mine.py",
    ]
    assert "mine@3" in arena("submit", "mine@1", cwd=tmp_path).stdout


@pytest.mark.parametrize("preset", ["scopa-dassi", *slow(*list(PRESETS)[1:])])
def test_a_version_1_bot_plays(preset):
    played = play(find_bot(str(PLAIN_BOT)), find_bot("greedy"), game=scopa(preset))
    assert (len(played.matches), played.faults) == (2, [])


@pytest.mark.parametrize("command", [["standings"], ["export"], ["run", "greedy", "random", "--out"]])
def test_a_database_from_a_newer_version_is_refused_and_left_untouched(command, tmp_path):
    file = unpacked("knockout", tmp_path / "out") / "results.db"
    with closing(sqlite3.connect(file)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = file.read_bytes()
    done = arena(*command, file.parent, cwd=tmp_path, ok=False)
    assert (done.returncode, "written by a newer Scopa Arena" in done.stderr) == (2, True)
    assert file.read_bytes() == before
