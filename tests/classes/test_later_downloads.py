"""Importing into a folder that holds an earlier import, and the organiser's own changes."""

import json
import re
import shutil
from pathlib import Path

import pytest
from classes.downloads import Pupil, bot, canvas, download, files_in, gradescope, listing, moodle, with_helper, zipped
from commands import standings
from scripts import write_folder, write_zip

from arena.classes.class_folder import open_class_folder
from arena.entrants.sources import STUDENTS_FILE
from arena.store.reader import Database

ADA, BO = Pupil("Ada", 5, with_helper(1)), Pupil("Bo", 6, {"bot.py": bot(2)})


def changes(rows):
    return {name: row["change"] for name, row in rows.items()}


CY, DEE = Pupil("Cy", 7, {"bot.py": bot(3), "old.txt": ""}), Pupil("Dee", 8, {"x.pdf": "%"})
FIRST = download("canvas", [ADA, BO, CY, DEE])
LATER = canvas(ADA._replace(has_uploaded_before=True)) | download(
    "canvas", [CY._replace(files={"bot.py": bot(4)}, late=True), Pupil("Ada", 1, {"bot.py": bot(5)})]
)


def test_a_later_download_adds_and_replaces(import_files):
    import_files(FIRST)
    rows = import_files(LATER)
    assert changes(rows) == {"ada": "unchanged", "ada-2": "new", "bo": "absent", "cy": "changed", "dee": "absent"}
    assert (rows["ada"]["student_id"], rows["cy"]["late"]) == ("5", True)
    assert files_in("entries/cy") == {"bot.py": bot(4)}
    assert files_in("entries/.arena-import/replaced/cy/1") == CY.files


@pytest.mark.slow
def test_unchanged_entries_keep_their_matches(command, import_files):
    def play():
        command("run", "entries/*", "--target", 1, "--matches", 2, "--jobs", 1, "--out", "cup")
        with Database.open("cup") as database:
            return {match.id: set(match.names) for match in database.matches() if match.rated}

    import_files(FIRST)
    write_folder(Path("entries"), {"README.md": "The organiser's notes"})
    before = play()
    rows = import_files(LATER)
    after = play()
    assert [after[match] for match in before.keys() & after.keys()] == [{"ada", "bo"}] * 2
    statuses = {name: row["status"] for name, row in standings(Path("cup").absolute()).items()}
    assert statuses == dict.fromkeys(rows, "rated") | {"dee": "benched"}


def ids(rows):
    return {name: row["student_id"] for name, row in rows.items()}


@pytest.mark.parametrize(
    ("first", "later", "expected"),
    [
        (("anon_aB3_901", "anon_cD4_902"), ("bo_12_902", "ada_11_901"), {"anon_aB3": "11", "anon_cD4": "12"}),
        (("ada_11_901", "bo_12_902"), ("anon_cD4_902", "anon_aB3_901"), {"ada": "11", "bo": "12"}),
        (("owls_11_901", "foxes_12_902"), ("owls_13_901", "foxes_11_902"), {"owls": "13", "foxes": "11"}),
        (("team1_11_901", "team2_12_902"), ("team1_12_903", "team2_11_904"), {"team1": "12", "team2": "11"}),
        (("owls_11_901",), ("eagles_11_905",), {"owls": "11"}),
    ],
    ids=["anonymity is lifted", "and put back", "another first member", "and new files", "a new name"],
)
def test_a_change_of_canvas_ids_doubles_nobody(import_files, first, later, expected):
    import_files({f"{prefix}_bot.py": bot() for prefix in first})
    assert ids(import_files({f"{prefix}_bot.py": bot() for prefix in later})) == expected


@pytest.mark.parametrize(
    ("first", "answer", "expected"),
    [
        ("anon_aB3", ("--same", "13=anon_aB3"), {"anon_aB3": "13"}),
        ("owls_11", ("--others-new",), {"owls": "11", "owls-2": "13"}),
        ("owls_11", ("--class-list", "class.csv"), {"owls": "13"}),
    ],
)
def test_new_files_under_a_new_id_are_a_question(command, import_files, first, answer, expected):
    import_files({f"{first}_901_bot.py": bot(1)})
    before, later = files_in("entries"), {"owls_13_905_bot.py": bot(2)}
    assert "--same" in command("import", write_zip("later.zip", later), "--out", "entries", status=2).stderr
    assert files_in("entries") == before
    listing("Student,ID\nAda Byron,11\nBo Chen,13\n")
    assert ids(import_files(later, *answer)) == ids(import_files(later)) == expected


def test_gradescope_students_keep_their_entry_when_they_submit_again_or_join_and_part(import_files):
    import_files(gradescope({1: [ADA], 2: [BO]}))
    assert changes(import_files(gradescope({3: [ADA._replace(files=BO.files)], 2: [BO]}))) == {
        "Ada": "changed",
        "Bo": "unchanged",
    }
    rows = import_files(gradescope({3: [ADA, BO]}))
    assert [(row["student"], row["successor"]) for row in rows.values()] == [("Ada & Bo", None), ("Bo", "Ada")]
    assert (rows["Bo"]["change"], files_in("entries/.arena-import/replaced/Bo/1")) == ("merged", BO.files)
    assert changes(import_files(gradescope({3: [ADA, BO]}))) == {"Ada": "unchanged"}
    rows = import_files(gradescope({3: [ADA], 4: [BO]}))
    assert [(row["student"], row["successor"]) for row in rows.values()] == [("Ada", None), ("Bo", None)]
    assert files_in("entries/Bo") == BO.files


def test_gradescope_students_who_typed_one_id_stay_apart(import_files):
    def with_one_id(teams):
        return {name: re.sub(r"'?0[56]'?\n", "none\n", text) for name, text in gradescope(teams).items()}

    import_files(with_one_id({1: [ADA], 2: [BO]}))
    assert changes(import_files(with_one_id({3: [BO]}))) == {"Ada": "absent", "Bo": "unchanged"}


def test_a_limit_on_size_empties_no_entry_and_a_raised_one_reaches_the_whole_import(import_files):
    first, raised = {"owls_11_901_bot.py": bot(), "owls_11_902_net.pt": "w" * 2000}, ("--entry-size", "3KB")
    assert "--entry-size" in import_files(first, "--entry-size", "1KB")["owls"]["problem"]
    assert import_files(first, *raised)["owls"]["problem"] is None
    assert changes(import_files(first, "--entry-size", "1KB")) == {"owls": "held back"}
    again = {name.replace("11_90", "12_95"): text for name, text in first.items()}  # known only by its contents
    assert changes(import_files(again, *raised)) == {"owls": "unchanged"}


def test_the_same_files_zipped_again_are_unchanged(import_files):
    import_files(moodle(ADA))
    wrapped = zipped({f"final/{name}": text for name, text in ADA.files.items()})
    assert changes(import_files(moodle(ADA._replace(files={"v2.zip": wrapped}, online_text="Hi")))) == {
        "Ada": "unchanged"
    }


def test_corrections_stay_when_the_student_changes_other_files_or_none(import_files):
    import_files(moodle(ADA._replace(files=ADA.files | {"junk.py": "x"})))
    own = {"main.py": bot(9), "bot.yaml": "run: python main.py"}
    write_folder(Path("entries/Ada"), own).joinpath("junk.py").unlink()
    assert changes(import_files(moodle(ADA._replace(files=ADA.files | {"junk.py": "x"})))) == {"Ada": "unchanged"}
    assert changes(import_files(moodle(ADA._replace(files=with_helper(2) | {"junk.py": "x"})))) == {"Ada": "changed"}
    assert files_in("entries/Ada") == with_helper(2) | own


@pytest.mark.parametrize(
    ("own", "later"),
    [
        ({"tactics.py": "corrected"}, with_helper(2)),
        ({"tactics.py": "corrected"}, {"main.py": bot()}),
        ({"bot.yaml": "added"}, ADA.files | {"bot.yaml": "run: python main.py"}),
        ({"data": "added"}, ADA.files | {"data/weights": "1"}),
        ({"data/weights": "added"}, ADA.files | {"data": "1"}),
    ],
)
def test_a_submission_that_would_replace_a_correction_waits_for_replace(import_files, own, later):
    import_files(moodle(ADA))
    write_folder(Path("entries/Ada"), own)
    files = download("moodle", [ADA._replace(files=later), BO])
    for _ in range(2):
        row = import_files(files)["Ada"]
        assert (row["change"], next(iter(own)) in row["held_back_by"]) == ("held back", True)
        assert files_in("entries/Ada") == ADA.files | own
    assert changes(import_files(files, "--replace")) == {"Ada": "changed", "Bo": "unchanged"}
    assert files_in("entries/Ada") == later
    assert files_in("entries/.arena-import/replaced/Ada/1") == ADA.files | own


def test_nothing_is_written_through_a_link(import_files):
    import_files(download("moodle", [ADA, BO]))
    outside = write_folder(Path.cwd() / "outside", {"weights": "mine"})
    Path("entries/Ada/data").symlink_to(outside)
    shutil.rmtree("entries/Bo")
    Path("entries/Bo").symlink_to(outside)
    later = [ADA._replace(files=ADA.files | {"data/weights": "1"}), BO._replace(files={"weights": "2"})]
    assert changes(import_files(download("moodle", later), "--replace")) == {"Ada": "changed", "Bo": "held back"}
    assert files_in(outside) == {"weights": "mine"}


def test_an_unplayable_entry_that_the_organiser_mends_is_no_longer_listed(import_files):
    files = moodle(ADA._replace(files={}, online_text="print('my bot')"))
    assert "online text" in import_files(files)["Ada"]["problem"]
    write_folder(Path("entries/Ada"), {"bot.py": bot()})
    assert import_files(files)["Ada"]["problem"] is None


def test_a_deleted_entry_comes_back(import_files):
    import_files(canvas(ADA))
    shutil.rmtree("entries/ada")
    assert changes(import_files(canvas(ADA))) == {"ada": "new"}
    assert files_in("entries/ada") == ADA.files


def test_a_first_import_that_was_killed_in_an_earlier_release_goes_on_without_doubling_anyone(import_files):
    import_files(files := download("moodle", [ADA, BO]))
    record = json.loads(Path("entries", STUDENTS_FILE).read_text())
    for student in record["entries"].values():
        student["files"] = None  # that release stored the names first, and the files at the end
    Path("entries", STUDENTS_FILE).write_text(json.dumps(record))
    Path("entries/Ada/main.py").unlink()
    assert changes(import_files(files)) == {"Ada": "new", "Bo": "new"}
    assert files_in("entries/Ada") == ADA.files


def test_a_damaged_or_busy_folder_is_left_alone(command, import_files):
    import_files(moodle(ADA))
    again, record = ("import", "download.zip", "--out", "entries"), Path("entries", STUDENTS_FILE)
    with open_class_folder(Path("entries")):
        assert "in use" in command(*again, status=2).stderr
    text = record.read_text()
    for damaged, cause in [
        (text[:50], "damaged"),
        (text.replace('"main.py"', '"../../main.py"'), "outside"),
        (text.replace('"format": 1', '"format": 2'), "newer"),
    ]:
        record.write_text(damaged)
        assert cause in command(*again, status=2).stderr
        assert (record.read_text(), files_in("entries/Ada")) == (damaged, ADA.files)
