"""A platform's list of the class adds names, lateness and the students who handed in nothing."""

import csv
import io
from pathlib import Path

import pytest
from classes.downloads import DUE, PLATFORMS, Pupil, bot, class_list, download, files_in, listing, messy_class
from openpyxl import Workbook
from scripts import write_zip

from arena.classes.class_list import names_and_ids
from arena.classes.platforms.moodle import read_status

PUPILS = messy_class(4)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_names_and_lateness_come_from_the_list_and_the_absent_get_an_entry(import_files, platform):
    def summary(rows):
        assert len(rows) == len(pupils)
        return [(rows[p.name]["student"], rows[p.name]["late"], bool(rows[p.name]["problem"])) for p in pupils]

    pupils = [*PUPILS[:2], PUPILS[3]]
    flags = *listing(class_list(platform, pupils)), *(["--due", f"{DUE} UTC"] * (platform not in ("moodle", "canvas")))
    expected = [(pupil.name, pupil.late, False) for pupil in pupils[:2]]
    for _ in range(2):
        assert summary(import_files(download(platform, pupils[:2]), *flags)) == [*expected, ("王小明", None, True)]
    assert summary(import_files(download(platform, pupils)))[:2] == expected
    rows = import_files(download(platform, pupils[:1]), *flags)
    assert (len(rows), rows["王小明"]["change"]) == (3, "absent")
    assert files_in("entries/王小明") == pupils[2].files


def workbook(text):
    book = Workbook()
    book.active.append(["The list is on the next sheet"])
    sheet = book.create_sheet()
    for name, number in csv.reader(text.splitlines()):
        sheet.append([name, int(number) if number.isdigit() else number])
        sheet.cell(sheet.max_row, 2).number_format = "000"
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",0", ";0").replace(",s", ";s").replace('"', "").encode("cp1252"),
        lambda text: text.replace(",0", "\t0").replace(",s", "\ts").encode("utf-16"),
        lambda text: ("Spring term,,\n\n" + text.replace("name,student_id", " NAME , Student ID ") + ",,\n").encode(),
        lambda text: f"```csv\n{text}```\n".encode(),
        lambda text: f"{text}Total,2\n".encode(),
        workbook,
    ],
    ids=["Excel's UTF-8", "Windows-1252", "UTF-16", "a title", "a fence", "a total", "xlsx"],
)
def test_a_list_as_it_is_really_saved(command, saved):
    Path("class.csv").write_bytes(saved('name,student_id\nSøren Lefèvre,017\n"Peña, Niccolò",018\n'))
    assert names_and_ids(Path("class.csv"), {}) == [("Søren Lefèvre", "017"), ("Peña, Niccolò", "018")]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("name", ["Søren NÚÑEZ", "Ángel VÄÄNÄNEN"])
def test_a_short_list_with_many_accents_is_not_garbled(command, name, encoding):
    listing(f"name\n{name}\n", encoding)
    assert names_and_ids(Path("class.csv"), {}) == [(name, None)]


@pytest.mark.parametrize(
    "text",
    [
        "Surname,Name,ID\nByron,Ada,7\n",
        "Name;Vorname;Matrikelnummer\nByron;Ada;7\n",
        "Full name,Last name,ID number\nAda Byron,Byron,7\n",
        "ID,Vollständiger Name\nTeilnehmer/in7,Ada Byron\n",
        "Last Name,First Name,Username,Student ID\nByron,Ada,7,99\n",
        "LastName,FirstName,ID,Section\n,,,\n  Points Possible,,,\nByron,Ada,7,A\nStudent,Test,8,A\n",
        f'Student,ID,SIS Login ID\nAda Byron,7,ada\n"Prueba, Estudiante de",8,{"c0" * 20}\n',
    ],
)
def test_whole_names_and_ids_under_other_headings(command, text):
    listing(text)
    assert names_and_ids(Path("class.csv"), {}) == [("Ada Byron", "7")]


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("Nimi,Numero\nAda Byron,7\n", ["name=Nimi", "id=Numero"]),
        ("Sukunimi,Name,ID\nByron,Ada,7\n", ["last=Sukunimi"]),
        ("Etunimi,Surname,ID\nAda,Byron,7\n", ["first=Etunimi"]),
        ("Name,ID,Town\nAda,7,Turin\n", ["last="]),
    ],
)
def test_an_invitation_asks_about_a_column_that_it_would_drop(command, text, answers):
    flags = list(listing(text))
    for answer in answers:
        assert f"--column {answer.partition('=')[0]}=" in command("invite", "site", *flags, status=2).stderr
        flags += ["--column", answer]
    (row,) = csv.DictReader(command("invite", "site", *flags).stdout.splitlines())
    assert (row["name"], row["student_id"]) == ("Ada" if "Town" in text else "Ada Byron", "7")


ANN, BO = Pupil("Ann Lee", 3, {"bot.py": bot(1)}), Pupil("Bo Chen", 4, {"bot.py": bot(2)})


@pytest.mark.parametrize(
    ("status", "late"),
    [
        ("Submitted for grading - Graded", False),
        ("Submitted for grading - 1 day 2 hours late - Graded", True),
        ("Submitted for grading -  - ", False),
        ("Zur Bewertung abgegeben", False),
        ("Consegnato per la valutazione - 3 giorni in ritardo", True),
        ("Submitted for grading - overdue", None),
        ("Palautettu arvioitavaksi - 2 tuntia myöhässä", None),
        ("Draft (not submitted)", None),
        ("No submission - Assignment is overdue by: 2 days", None),
    ],
)
def test_work_is_on_time_only_if_its_status_says_so(status, late):
    assert read_status(status).late is late


def test_a_worksheet_in_an_unknown_language_is_read_by_its_cells_and_takes_back_on_time(import_files):
    files = download("moodle", [ANN])
    assert import_files(files, *listing(class_list("moodle", [ANN])))["Ann Lee"]["late"] is False
    worksheet = "Tunniste,Koko nimi,Status\nOsallistuja 3,Ann Lee,Palautettu - myöhässä\nOsallistuja 4,Bo Chen,Ei\n"
    rows = import_files(files, *listing(worksheet))
    assert [(name, row["student_id"], row["late"]) for name, row in rows.items()] == [
        ("Ann Lee", "3", None),
        ("Bo Chen", "4", None),
    ]


def test_blind_marking_and_drafts(import_files):
    worksheet = "Identifier,Status\nParticipant 3,Draft (not submitted)\nParticipant 4,Submitted for grading\n"
    rows = import_files(
        download("moodle", [each._replace(name="Participant") for each in (ANN, BO)]), *listing(worksheet)
    )
    assert [(name, row["draft"], row["late"]) for name, row in rows.items()] == [
        ("Participant 3", True, None),
        ("Participant 4", False, False),
    ]
    assert [row["student"] for row in import_files(download("moodle", [ANN, BO])).values()] == ["Ann Lee", "Bo Chen"]


def test_the_other_members_of_a_canvas_group_get_no_empty_entry(import_files):
    rows = import_files(download("canvas", [ANN._replace(name="owls")]), *listing(class_list("canvas", [ANN, BO])))
    assert [row["student"] for row in rows.values()] == ["owls"]


def test_canvas_test_student_is_nobody(import_files):
    pupils = [ANN, Pupil("Test Student", 9, {"bot.py": bot()})]
    assert list(import_files(download("canvas", pupils), *listing(class_list("canvas", pupils)))) == ["Ann Lee"]


def test_namesakes_are_not_matched_by_name_and_get_no_third_entry(import_files):
    pupils = [ANN, BO, BO._replace(number=5)]
    rows = import_files(download("brightspace", pupils), *listing(class_list("brightspace", pupils)))
    assert sorted(row["student_id"] for row in rows.values()) == ["3", "4", "5"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (class_list("moodle", PUPILS), "another course"),
        ("Identifier,Full name\nParticipant 3,Someone Else\n", "another course"),
        ("Identifier,Group\nParticipant 3,Another group\n", "another course"),
        ("Identifier,Full name,Group\nParticipant 1,A,Ann/ Lee\nParticipant 2,B,Ann Lee:\n", "rename one"),
        ("name,id\nAnn Lee,3\nBo Chen,3\n", "line 3"),
        ("name,id\nAnn Lee,1.2E+11\n", "rounded"),
        ("Tunnus,Osoite\n3,Turku\n", "--column"),
        ("PK\x03\x04", "workbook"),
        ("", "empty"),
    ],
    ids=range(9),
)
def test_a_list_that_cannot_be_used_names_the_cause(command, text, cause):
    write_zip("class.zip", download("moodle", [ANN, BO]))
    assert cause in command("import", "class.zip", "--out", "entries", *listing(text), status=2).stderr
    assert not Path("entries").exists()


def test_an_oversized_list_is_refused_before_anything_is_imported(command):
    write_zip("class.zip", download("canvas", PUPILS))
    flags = listing(class_list("canvas", PUPILS) + "Ann,101,A\n" * 1_000_000)
    assert "20,000 rows" in command("import", "class.zip", "--out", "entries", *flags, status=2).stderr
    assert not Path("entries").exists()
