"""The contest file, the class list, and the rules for admitting an upload."""

import csv
import io
from datetime import UTC, datetime

import pytest
from manual import code_in

from arena.errors import InputError
from arena.server import people, submissions
from arena.server.contest import load_contest
from arena.server.database import Refusal, ServerDatabase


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
