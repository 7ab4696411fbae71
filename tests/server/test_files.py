"""The contest file, the class list, and the rules for admitting an upload."""

import csv
import io
import os
import random
import socket
import subprocess
import tracemalloc
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from commands import ARENA
from manual import code_in
from stored import store

from arena.classes import spreadsheet
from arena.entrants.toolchains import Toolchains
from arena.errors import InputError
from arena.server import people, submissions
from arena.server.backup import backup_of
from arena.server.contest import load_contest
from arena.server.database import Refusal, ServerDatabase
from arena.store.reader import Database


@pytest.fixture
def contest(tmp_path):
    def load(text):
        (tmp_path / "contest.yaml").write_text(text)
        return load_contest(tmp_path / "contest.yaml")

    return load


@pytest.mark.parametrize(
    "typed", ["2027-03-01 18:00 +01:00", "2027-03-01T17:00:00Z", "2027-03-01 18:00 UTC+1", "'2027-03-01 9:00 UTC-08'"]
)
def test_the_close_is_one_moment_however_it_is_written(contest, typed):
    assert contest(f"closes: {typed}").closes == datetime(2027, 3, 1, 17, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("closes: 2027-03-01 18:00", "offset"),
        ("format: swiss", "final"),
        ("quota: {upload: 3}", "uploads"),
        ("final: {rounds: 3}", "swiss"),
        ("joincode: x", "join_code"),
        ("bots: []", "at least one"),
    ],
)
def test_a_doubtful_contest_file_is_refused_with_its_cause(contest, text, cause):
    with pytest.raises(InputError, match=cause):
        contest(text)


def test_an_upload_is_judged_by_when_it_arrived(contest, tmp_path):
    closed = contest("closes: 2020-01-01 00:00 UTC\nquota: {uploads: 1}")
    with ServerDatabase.create(tmp_path / "out") as database:
        submissions.prepare_folder(database.folder)
        people.add(database, "Ann", ())

        def refusal(seconds_late):
            arrived, ann = closed.closes.timestamp() + seconds_late, people.with_name(database, "Ann")
            try:
                submissions.receive(database, closed, ann, [("bot.py", io.BytesIO(b"x"))], arrived)
            except Refusal as refused:
                return refused.status

        # The first is more than an hour old by the second, and counts because it is still pending.
        assert [refusal(-9000), refusal(-1)] == [None, 429]
        database.execute("UPDATE submissions SET state = 'rejected'")
        assert [refusal(0.001), refusal(-0.001)] == [403, None]


def invited(command, *arguments, **options):
    return list(csv.DictReader(io.StringIO(command("invite", "out", *arguments, **options).stdout)))


@pytest.mark.parametrize(
    "text",
    [
        "name,student_id\nAnna Rossi,17\nAnna Rossi,18\n",
        "\ufeffStudent ID;Name;Mail\r\n17;Anna Rossi;a\r\n;;\r\n18;Anna  Rossi;b\r\n",
        "Identifier,Full name\nParticipant 17,Anna Rossi\nParticipant 18,Anna Rossi\n",
        "Student,ID\n    Points Possible,\nAnna Rossi,17\nAnna Rossi,18\n",
        "Last Name\tFirst Name\tUsername\nRossi\tAnna\t17\nRossi\tAnna\t18\n",
    ],
)
def test_a_class_list_is_matched_by_student_id(command, tmp_path, text):
    (tmp_path / "class.csv").write_text(text)
    rows = invited(command, "--from", "class.csv", "--url", "https://arena.example.org/")
    assert [(row["name"], row["student_id"]) for row in rows] == [("Anna Rossi", "17"), ("Anna Rossi (2)", "18")]
    assert [row["link"] for row in rows] == [f"https://arena.example.org/signin#{row['token']}" for row in rows]
    (tmp_path / "class.csv").write_text("name,student_id\nAnna Bianchi,17\nLate Comer,19\n")
    assert [row["name"] for row in invited(command, "--from", "class.csv")] == ["Late Comer"]


@pytest.mark.parametrize(
    "text", ["name\nBo\nBO\n", "name,student_id\nBo,1\nRossi, Anna,2\n", "Bo\nAnna\n", "name\nBo\ngreedy"]
)
def test_a_doubtful_class_list_invites_nobody(command, tmp_path, text):
    (tmp_path / "class.csv").write_text(text)
    assert invited(command, "--from", "class.csv", status=2) == []
    assert [row["name"] for row in invited(command, "Bo")] == ["Bo"]


def test_someone_invited_by_name_gets_their_id_from_a_later_list(command, tmp_path):
    invited(command, "Wanda")
    (tmp_path / "class.csv").write_text("name,student_id\nWanda,005\nWanda,006\n")
    assert [row["student_id"] for row in invited(command, "--from", "class.csv")] == ["006"]
    assert [row["student_id"] for row in invited(command, "Wanda", "--replace")] == ["005"]


def test_a_tournaments_folder_is_not_taken_for_a_servers(command, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/results.db").touch()
    command("invite", "out", "Ann", status=2)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["results.db"]


def test_the_manuals_contest_file_is_read_as_it_says(contest):
    read = contest(code_in("tournament-file", "yaml")[1])
    assert (len(read.house), read.final.matches, read.closes.hour) == (3, 100, 18)


def peak_memory(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("headings", "row", "rows", "cause"),
    [
        ("name,student_id\n", "Ann,17\n", 1_000_000, "20,000 rows"),
        ("name,student_id\n", "Ann,17\n", 5001, "5,000 people"),
        ("", "Ann,17\n", 1_000_000, "20,000 rows"),
        ("Student,ID\n", "a,", 4_000_000, "characters"),
        ("Student,ID\n", '"\n",', 2_000_000, "characters"),
    ],
    ids=["rows", "people", "no headings", "a long line", "a row of many lines"],
)
def test_an_oversized_list_is_refused_in_little_memory_and_makes_no_folder(command, headings, row, rows, cause):
    def refuse():
        assert cause in command("invite", "out", "--from", "class.csv", status=2).stderr

    Path("class.csv").write_text(headings + row * rows)
    command("invite", "other", "Ann")  # the imports are not measured
    assert peak_memory(refuse) < 2 * spreadsheet.MAX_SIZE
    assert not Path("out").exists()


def test_a_spreadsheets_million_empty_rows_do_not_count(command, tmp_path):
    (tmp_path / "class.csv").write_text("name;student_id\nAnn;17\nBo;\n" + ";\r\n" * 1_000_000)
    assert [(row["name"], row["student_id"]) for row in invited(command, "--from", "class.csv")] == [
        ("Ann", "17"),
        ("Bo", ""),
    ]


def test_the_sites_form_refuses_too_many_names_before_it_stores_one(tmp_path):
    with ServerDatabase.create(tmp_path / "out") as database, pytest.raises(Refusal, match="5,001"):
        next(people.invite(database, [(f"Person {number}", None) for number in range(5001)], (), by="boss"))


def test_namesakes_are_numbered_without_trying_every_earlier_number(tmp_path):
    statements = []
    with ServerDatabase.create(tmp_path / "out") as database, database.transaction():
        people.add(database, "Ann (2)", ())
        database._connection.set_trace_callback(statements.append)
        names = [each.name for each in people.invite(database, [("Ann", f"s{n}") for n in range(200)], (), by="boss")]
    assert names == ["Ann", *(f"Ann ({number})" for number in range(3, 202))]
    assert len(statements) < 200 * 15


def test_a_toolchain_that_is_installed_while_the_server_runs_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    toolchains = Toolchains()
    assert toolchains.find("zig-99") is None
    (tmp_path / "zig-99").touch(0o700)
    assert toolchains.find("zig-99") == tmp_path / "zig-99"


def test_a_backup_is_sent_as_it_is_made_and_restores_everything(tmp_path):
    database = ServerDatabase.create(tmp_path)  # it stays open, so the new row is not yet in server.db itself
    token = people.add(database, "Ann", ()).token
    store(tmp_path, {"Ann": 0.0, "own": 0.0}, pairs=1, format="ladder")
    files = {"uploads/digest/model.bin": random.randbytes(4 << 20), "final-set-aside-1/logs/Ann.log": b"words"}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(content)
    pieces = list(backup_of(tmp_path, None))
    assert pieces[0] and max(map(len, pieces)) < 2 << 20
    (tmp_path / "backup.zip").write_bytes(b"".join(pieces))
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        assert {name: backup.read(name) for name in files} == files
        backup.extractall(tmp_path / "restored")
    database.close()
    with ServerDatabase.open(tmp_path / "restored") as restored, Database.open(tmp_path / "restored") as results:
        assert (people.with_token(restored, token).name, results.rotation_count()) == ("Ann", 1)


def test_the_organisers_link_stays_out_of_the_journal(tmp_path):
    (tmp_path / "contest.yaml").write_text("bots: [random]\njobs: 1\n")
    journal, stream = socket.socketpair()  # as systemd gives a service, and names in JOURNAL_STREAM
    status, link = os.fstat(stream.fileno()), tmp_path / "ladder" / "organiser-link.txt"
    command = [*ARENA, "serve", "contest.yaml", "--out", "ladder", "--port", "0"]
    environment = os.environ | {"JOURNAL_STREAM": f"{status.st_dev}:{status.st_ino}"}
    with stream:
        server = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=stream, stderr=stream)
    with journal, journal.makefile() as lines:
        try:
            said = lines.readline() + lines.readline()
        finally:
            server.terminate()
            server.wait()
        said += lines.read()
    assert "ladder/organiser-link.txt" in said
    assert link.read_text().strip().partition("/signin#")[2] not in said
    assert link.stat().st_mode & 0o077 == 0
