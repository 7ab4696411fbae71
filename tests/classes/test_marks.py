"""`--mark`, and the class list that goes back to the platform with the marks in it."""

import csv
import io
from pathlib import Path
from types import SimpleNamespace

import pytest
from classes.downloads import Pupil, bot, download, gradescope, listing
from classes.gradebooks import read_gradebook

from arena.classes.class_list import read_class_list
from arena.classes.marks import Formula
from arena.classes.students import read_students
from arena.classes.upload import Upload
from arena.errors import InputError

ROW = {"greedy_win_rate": 0.625, "my-bot@2_wins": 3, "late": True, "rank": None, "faults": 0}


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("10 * greedy_win_rate", 6.25),
        ("greedy_win_rate", 0.63),
        ("round(4 * greedy_win_rate)", 3),
        (" max(0, min(10, 20 * greedy_win_rate) - 2 * late)", 8),
        ("my-bot@2_wins ** 2 - -1", 10),
        ("5 * (greedy_win_rate >= 0.5)", 5),
        ("10 - rank", None),
        ("1 / faults", None),
        ("9 ** 9 ** 9 ** 9", None),
        ("1e999 - 1e999", None),
    ],
)
def test_a_mark_is_arithmetic_and_an_unknown_one_is_never_0(text, mark):
    found = Formula(text, ROW).mark(ROW)
    assert (found.value, bool(found.why_none)) == (mark, mark is None)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd()",
        "late.real",
        "'7'",
        "[1][0]",
        "(lambda: 1)()",
        "0,5",
        "2 ^ 3",
        "min(1)",
        "greedy",
        "",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        Formula(text, ROW)


def uploaded(text, marks, **chosen):
    """The rows of upload.csv, if the imported entries have these marks. Those without one are unplayable."""
    listing(text)
    entries = [SimpleNamespace(name=name, student=each) for name, each in read_students(Path("entries")).items()]
    grades = [SimpleNamespace(entry=e, mark=marks.get(e.name, 0), is_playable=e.name in marks) for e in entries]
    content = Upload(read_class_list(Path("class.csv"), chosen), entries, "Cup").content(grades, 0)
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


def column(rows, heading):
    return [row[rows[0].index(heading)] for row in rows[1:]]


def team(name, number):
    return Pupil(name, number, {"bot.py": bot(number)})


WORKSHEET = """Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 3,Ann Lee,Submitted for grading,"R&D: ""A/B"" _team_",,10.00,-,"- good
- short"
Participant 4,=Bo,Submitted for grading,"R&D: ""A/B"" _team_",,10.00,-,
Participant 5,Cy Lee,Submitted for grading,Lee,,10.00,-,
Participant 7,Di Lee,No submission,Idle,,10.00,-,
"""


@pytest.mark.parametrize("folder", ["RD AB  team ", "Ramp;D AB  team "])
def test_each_member_of_a_moodle_group_gets_its_mark_whoever_has_the_groups_number(import_files, folder):
    first, second = import_files(download("moodle", [team(folder, 5), team("Lee", 7)])).keys() - {"Lee"}, "Lee"
    rows = uploaded(WORKSHEET, {first.pop(): 7.5, second: 10})
    assert column(rows, "Grade") == ["7.5", "7.5", "10", "0"]
    given = list(csv.reader(io.StringIO(WORKSHEET)))
    assert [row[:1] + row[5:] for row in rows] == [row[:1] + row[5:] for row in given]
    assert column(rows, "Full name")[1] == "'=Bo"
    with pytest.raises(InputError, match="out of range"):
        uploaded(WORKSHEET, {second: 10.5})


GRADEBOOK = """LastName;FirstName;ID;SIS Login ID;Section;Quiz (11);Bots (12);Current Score
;;;;;;Manual Posting;
    Points Possible;;;;;5,00;10,00;(read only)
Lee;Ann;3;ann;A;-1,50;2,00;
Chen;Bo;4;bo;A;;;
Diaz;Cy;5;cy;A;;EX;
Eze;Di;6;di;A;;4,00;
Student;Test;9;x;A;;;
"""


def test_canvas_gets_its_own_list_back_and_keeps_what_the_teacher_entered(import_files):
    import_files(download("canvas", [team("Ann Lee", 3), team("Cy Diaz", 5)]))
    marks = {"leeann": 7.25, "diazcy": 9}
    with pytest.raises(InputError, match="--column mark="):
        uploaded(GRADEBOOK, marks)
    rows = uploaded(GRADEBOOK, marks, mark="bots")
    assert column(rows, "Bots (12)") == ["Manual Posting", "10,00", "7.25", "0", "EX", "4,00", ""]
    given = [[cell.strip() for cell in row] for row in csv.reader(GRADEBOOK.splitlines(), delimiter=";")]
    assert [row[:6] + row[7:] for row in rows] == [row[:6] + row[7:] for row in given]
    assert column(uploaded("Student,ID,SIS Login ID,Section\nAnn Lee,3,ann,A\n", marks), "Cup") == ["7.25"]


def test_a_canvas_group_member_gets_its_mark_once_the_roster_is_known_and_never_0(import_files):
    import_files(download("canvas", [team("Di Eze", 6)]), *listing(GRADEBOOK))  # the others get empty entries
    files = download("canvas", [team("Owls", 3)])
    import_files(files)
    assert column(uploaded(GRADEBOOK, {"Ann Lee": 8}, mark="Bots"), "Bots (12)")[2:4] == ["8", ""]
    roster = 'name,canvas_user_id,user_id,group_name\n"Lee, Ann",3,a,Owls!\n"Chen, Bo",4,b,Owls!\n'
    assert import_files(files, *listing(roster))["Bo Chen"]["successor"] == "Ann Lee"
    import_files(files)
    assert column(uploaded(GRADEBOOK, {"Ann Lee": 8}, mark="Bots"), "Bots (12)")[2:4] == ["8", "8"]


def test_whoever_handed_in_after_the_download_gets_no_0(import_files):
    def worksheet(*statuses):
        rows = (
            f"Participant {number},{name},{status},\n"
            for number, name, status in zip("3456", "WXYZ", statuses, strict=False)
        )
        return "Identifier,Full name,Status,Grade\n" + "".join(rows)

    import_files(download("moodle", [team("W", 3)]), *listing(worksheet("Submitted", "No submission", "No submission")))
    later = worksheet("Submitted", "No submission", "Submitted - 2 days late", "Draft (not submitted)")
    assert column(uploaded(later, {"W": 8}), "Grade") == ["8", "0", "", ""]


def test_without_names_or_groups_a_worksheets_statuses_must_bear_out_the_numbers(import_files):
    import_files(download("moodle", [team("Owls", 3), team("Foxes", 4)]))
    text = "Identifier,Status,Grade\nParticipant 3,Submitted,\nParticipant 4,Submitted,\nParticipant 5,{},\n"
    assert column(uploaded(text.format("No submission"), {"Owls": 8, "Foxes": 2}), "Grade") == ["8", "2", "0"]
    with pytest.raises(InputError, match="nobody"):  # three people handed in two folders, so those are groups'
        uploaded(text.format("Submitted"), {"Owls": 8, "Foxes": 2})


@pytest.mark.parametrize(
    ("sid", "name", "marks"),
    [("''", "Bo Chen", ["8", "8", "0"]), ("'44'", "Bo Chen", ["8", "", ""]), ("''", "Bob", ["8", "", ""])],
)
def test_a_gradescope_member_without_the_lists_id_gets_no_0(import_files, sid, name, marks):
    files = gradescope({1: [team("Ann Lee", 3), team(name, 4)]})
    (entry,) = import_files({path: text.replace("'04'", sid) for path, text in files.items()})
    assert column(uploaded("Name,ID\nAnn Lee,3\nBo Chen,4\nCy Diaz,5\n", {entry: 8}), "mark") == marks


def test_brightspaces_marks_go_into_its_grade_item_and_one_that_is_replaced_is_named(import_files, caplog):
    import_files(download("brightspace", [team("Ann Lee", 3)]))
    item = "Bots Points Grade <Numeric MaxPoints:10>"
    text = f"Username,Last Name,First Name,Quiz Points Grade,{item},End-of-Line Indicator\n#al,Lee,Ann,1,2.5,#\n"
    assert uploaded(text, {"Ann Lee": 8}, mark="Bots")[1] == ["#al", "Lee", "Ann", "1", "8", "#"]
    assert "Ann Lee (2.5)" in caplog.text


def test_the_gradebook_and_the_upload_have_the_same_marks(command, import_files):
    pupils = [team("Ann", 3), team("Bo", 4), Pupil("Cy", 5, {"bot.py": "oops("}), Pupil("Di", 6, {})]
    text = """Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)
Participant 3,Ann,Submitted for grading,,20,-
Participant 4,Bo,Submitted for grading,,20,-
Participant 5,Cy,Submitted for grading,,20,-
Participant 6,Di,No submission,,20,-
Participant 7,Ed after the download,Submitted for grading,,20,-
Participant 8,Flo after the import,{},,20,-
Participant 9,Gus with a mark,No submission,12,20,-
"""
    import_files(download("moodle", pupils), *listing(text.format("No submission")))
    assert [name for name, each in read_students(Path("entries")).items() if each.has_newer_files] == [
        "Ed after the download"  # who therefore gets no 0 from a grading without the list either
    ]
    flags = listing(text.format("Submitted for grading"))
    common = "--matches", 4, "--jobs", 1
    command("run", "entries/*", "--game", "openspiel:tic_tac_toe", *common, "--out", "cup")
    grade = "grade", "cup", "--against", "random", *common, "--out", "grades", *flags, "--mark"
    assert "random_win_rate" in command(*grade, "random_winrate", status=2).stderr
    assert not Path("grades").exists()

    command(*grade, "10 + 10 * random_win_rate - late", "--unplayable-mark", 1)
    book, upload = read_gradebook(Path("grades")), Path("grades/upload.csv")
    expected = [10 + 10 * float(book[name]["random_win_rate"]) for name in ("Ann", "Bo")] + [1, 1]
    expected = [f"{mark:g}" for mark in expected]
    assert [row["mark"] for row in book.values()] == [*expected, "", "", ""]
    assert [row["Grade"] for row in csv.DictReader(upload.read_text().splitlines())] == [*expected, "", "", "12"]
    assert ["no mark" in row["note"] for row in book.values()] == [False] * 4 + [True] * 3
    assert upload.stat().st_mode & 0o077 == 0
