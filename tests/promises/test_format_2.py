"""What users stored in format 2. The files in format_2/ are never edited or made again."""

import csv
import gzip
import io
import json
import shutil
import zipfile
from operator import itemgetter
from pathlib import Path

import pytest
from commands import wait_for
from scripts import write_zip
from serving import Server

from arena.classes.students import read_students
from arena.server.database import ServerDatabase

FORMAT_2 = Path(__file__).with_name("format_2")
GAME_FLAGS = {"stock": [], "draws": ["--game", FORMAT_2 / "noughts.py"], "server": []}
GAME_FLAGS["stakes"] = ["--game", FORMAT_2 / "auction.py"]
# Release 1.1 counted the two pairs of Ann's earlier version, and did not allow for pairing by results.
CORRECTED = {
    ("server", "greedy"): {"matches": 4, "wins": 4, "margin": 7.17},
    ("server", "Ann"): {"elo": 1060.02, "low": 432.48, "high": 1687.55},
    ("server", "random"): {"matches": 8, "wins": 2, "margin": -3.77, "rank": 3},
}
CORRECTED["server", "random"] |= {"elo": 1022.38, "low": 461.72, "high": 1583.03}
# It ranked by Elo where the stakes vary, and gave the largest lead for each of wobbly's forfeits.
CORRECTED |= {
    ("stakes", "random"): {"margin": 1.43, "margin_low": -3.12, "margin_high": 5.97},
    ("stakes", "first"): {"rank": 2, "margin": -0.43, "margin_low": -5.35, "margin_high": 4.49},
    ("stakes", "wobbly"): {"rank": 3},
}


def unpacked(name, folder):
    zipfile.ZipFile(FORMAT_2 / f"{name}.zip").extractall(folder)
    return folder


def released(name):
    return json.loads(gzip.decompress((FORMAT_2 / f"{name}.json.gz").read_bytes()))


def exported(command, folder, like):
    """Without the fields that were added since."""
    return [
        {key: match[key] for key in like[0]} for match in map(json.loads, command("export", folder).stdout.splitlines())
    ]


@pytest.mark.parametrize("name", GAME_FLAGS)
def test_a_folder_opens_whole_and_verifies(command, tmp_path, name):
    folder, then = unpacked(name, tmp_path / "out"), released(name)
    assert exported(command, folder, then["export"]) == then["export"]
    command("verify", folder, *GAME_FLAGS[name])
    now = json.loads(command("standings", folder, "--format", "json").stdout)["bots"]
    by_name = itemgetter("bot")
    for row, before in zip(sorted(now, key=by_name), sorted(then["standings"]["bots"], key=by_name), strict=True):
        expected = before | CORRECTED.get((name, row["bot"]), {})
        assert {key: row[key] for key in before} == pytest.approx(expected, abs=0.01)
    assert command("stats", folder, "--anonymous", "--format", "json").stdout.count(then["alias"])


def test_a_servers_backup_is_graded_wherever_it_is_unpacked(command, tmp_path):
    command("grade", unpacked("server", tmp_path / "out"), "--against", "random", "--matches", 2, "--out", "grades")
    (row,) = csv.DictReader((tmp_path / "grades/grades.csv").open(encoding="utf-8-sig"))
    assert [row[key] for key in ("bot", "student_id", "status", "random_matches", "note")] == [
        "Ann",
        "17",
        "rated",
        "2",
        "",
    ]


@pytest.mark.parametrize(("name", "meetings"), [("stock", 1), ("draws", 1), ("stakes", 3)])
def test_a_tournament_takes_more_matches_and_keeps_its_own(command, tmp_path, name, meetings):
    folder, then = unpacked(name, tmp_path / "out"), released(name)["export"]
    command("run", FORMAT_2 / f"{name}.yaml", "--out", folder, "--matches", len(then) // meetings + 2, "--jobs", 1)
    now = exported(command, folder, then)
    assert (now[: -2 * meetings], {match["rated"] for match in now}) == (then, {True})
    command("verify", folder, *GAME_FLAGS[name])


def test_a_servers_database_keeps_every_row_and_gets_the_shape_of_a_new_one(tmp_path):
    def shape(database):
        query = "SELECT each.name, field.* FROM sqlite_master each LEFT JOIN pragma_table_info(each.name) field"
        return sorted(database.rows(query), key=str), database.value("PRAGMA user_version")

    tables = ("contest", "people", "submissions", "challenges", "tables", "actions")
    with ServerDatabase(unpacked("server", tmp_path / "old")) as old:
        before = {table: old.rows(f"SELECT * FROM {table}") for table in tables}
    with ServerDatabase.create(tmp_path / "old") as old, ServerDatabase.create(tmp_path / "new") as new:
        assert shape(old) == shape(new)
        for table, rows in before.items():
            now = old.rows(f"SELECT * FROM {table}")
            assert [row[: len(then)] for row, then in zip(now, rows, strict=True)] == rows


def test_a_restored_server_knows_its_people_their_uploads_and_their_records(tmp_path):
    unpacked("server", tmp_path / "ladder")
    server = Server(tmp_path, (FORMAT_2 / "server.yaml").read_text())
    try:
        (invited,) = csv.DictReader(io.StringIO((FORMAT_2 / "server-links.csv").read_text()))
        ann, then = server.visitor(invited["token"]), released("server")["standings"]["bots"]
        assert [ann.checked(number)["status"] for number in (1, 2, 3)] == ["replaced", "playing", "rejected"]
        assert ann.ask("/api/submissions/1/source").content == (FORMAT_2 / "first.py").read_bytes()
        assert "#match=" in ann.ask("/challenges/1").text
        assert {row["bot"]: row["version"] for row in then} == {n: r["version"] for n, r in server.standings().items()}
        assert [(server.out / name).stat().st_mode & 0o77 for name in ("results.db", "server.db", "uploads")] == [0] * 3
        challenge = ann.submit("/challenges", rival="random", matches=2).headers["Location"]
        wait_for(lambda: "#match=" in ann.ask(challenge).text)
    finally:
        server.stop()


def test_imported_entries_keep_their_students(command, tmp_path):
    entries = unpacked("entries", tmp_path / "entries")
    students = [(each.name, each.id, each.late) for each in read_students(entries).values()]
    assert sorted(students) == [("first", "11", False), ("second", "12", True)]
    shutil.copy(FORMAT_2 / "download.zip", tmp_path)
    again = json.loads(command("import", "download.zip", "--out", entries, "--format", "json").stdout)
    assert [entry["change"] for entry in again["entries"]] == ["unchanged"] * 2


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        ("github", ["--platform", "folders"], [("Ada Byron", "ada"), ("Bo Chen", "bo"), ("Cy Diaz", "cy")]),
        ("canvas-groups", [], [("1", "4713"), ("foxes_2027", "4712"), ("owls_2027", "4711")]),
        ("canvas-anonymous", [], [("ada", "11"), ("bo", "12")]),
        ("brightspace", [], [("Ada Byron", "5"), ("Bo Chen", "6")]),
        ("moodle-blind", [], [("Participant 5", "5"), ("Participant 6", "6")]),
    ],
)
def test_importing_again_into_a_class_folder_doubles_nobody(command, tmp_path, name, flags, expected):
    folder = unpacked("classes", tmp_path) / name
    before = read_students(folder / "entries")
    if name == "canvas-anonymous":
        first, second = (folder / "entries" / entry / "bot.py" for entry in before)
        write_zip(
            folder / "download.zip", {"ada_11_901_bot.py": first.read_text(), "bo_12_902_bot.py": second.read_text()}
        )
    command("import", folder / "download.zip", "--out", folder / "entries", *flags)
    after = read_students(folder / "entries")
    assert sorted((each.name, each.id) for each in after.values()) == expected
    assert before.keys() <= after.keys() == {path.name for path in (folder / "entries").glob("[!.]*")}
