"""A platform's list of the class adds names, lateness and the students who handed in nothing."""

from pathlib import Path

import pytest
from classes.downloads import DUE, PLATFORMS, Pupil, bot, class_list, download, files_in, messy_class
from scripts import write_zip

PUPILS = messy_class(4)


def listing(text, encoding="utf-8"):
    Path("class.csv").write_bytes(text.encode(encoding))
    return "--class-list", "class.csv"


@pytest.mark.parametrize("platform", PLATFORMS)
def test_names_and_lateness_come_from_the_list_and_the_absent_get_an_entry(import_files, platform):
    def summary(rows):
        by_id = {row["student_id"]: row for row in rows.values()}
        assert len(by_id) == len(PUPILS)
        return [
            (row["student"], row["late"], bool(row["problem"])) for row in (by_id[p.id_on(platform)] for p in PUPILS)
        ]

    flags = *listing(class_list(platform, PUPILS)), *(["--due", f"{DUE} UTC"] * (platform in ("blackboard", "github")))
    rows = import_files(download(platform, PUPILS[:3]), *flags)
    expected = [(pupil.name, pupil.late, False) for pupil in PUPILS[:3]]
    assert summary(rows) == [*expected, (PUPILS[3].name, False if platform == "github" else None, True)]
    assert summary(import_files(download(platform, PUPILS)))[:3] == expected
    assert import_files(download(platform, PUPILS[:1]), *flags)[PUPILS[3].name]["change"] == "absent"
    assert files_in(Path("entries", PUPILS[3].name)) == PUPILS[3].files


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: "Spring term,,\n\n" + text.replace("Student,ID", " STUDENT , Id ") + ",,\n",
    ],
)
def test_a_list_as_a_spreadsheet_saves_it(import_files, saved):
    rows = import_files(download("canvas", PUPILS), *listing(saved(class_list("canvas", PUPILS))))
    assert sorted((row["student_id"], row["student"]) for row in rows.values()) == [
        (str(p.number), p.name) for p in PUPILS
    ]


def test_groups_keep_one_entry(import_files):
    team = Pupil("Team 1", 3, {"bot.py": bot()})
    worksheet = (
        "Identifier,Full name,Status,Group\nParticipant 3,Ann,Submitted - 1 day late,Team 1\nParticipant 4,Bo,,Team 1\n"
    )
    (row,) = import_files(download("moodle", [team]), *listing(worksheet)).values()
    assert (row["student"], row["late"]) == ("Team 1", True)
    grades = "roster_identifier,student_repository_name\nAnn,bot-contest-team3\nBo,bot-contest-team3\n"
    assert set(import_files(download("github", [team]), *listing(grades))) == {"Team 1", "Ann & Bo"}


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (class_list("github", PUPILS), "utf-16", "UTF-8"),
        (class_list("canvas", PUPILS), "utf-8", "student_repository_name"),
        (class_list("github", PUPILS[3:]), "utf-8", "another course"),
        (class_list("github", PUPILS).replace("2027-03-02", "2/3/27"), "utf-8", "line 3"),
    ],
    ids=range(4),
)
def test_a_list_that_cannot_be_used_names_the_cause(command, text, encoding, cause):
    write_zip("class.zip", download("github", PUPILS[:3]))
    assert cause in command("import", "class.zip", "--out", "entries", *listing(text, encoding), status=2).stderr
    assert not Path("entries").exists()


def test_a_worksheet_older_than_the_work_leaves_its_lateness_unknown(import_files):
    pupils = [Pupil("Ann", 3, {"bot.py": bot()}), Pupil("Bo", 4, {"bot.py": bot()})]
    worksheet = "Identifier,Full name,Status\nParticipant 3,Ann,Submitted for grading\nParticipant 4,Bo,No submission\n"
    rows = import_files(download("moodle", pupils), *listing(worksheet))
    assert {name: row["late"] for name, row in rows.items()} == {"Ann": False, "Bo": None}


def test_an_oversized_list_is_refused_before_anything_is_imported(command):
    write_zip("class.zip", download("canvas", PUPILS))
    flags = listing(class_list("canvas", PUPILS) + "Ann,101,A\n" * 1_000_000)
    assert "20,000 rows" in command("import", "class.zip", "--out", "entries", *flags, status=2).stderr
    assert not Path("entries").exists()
