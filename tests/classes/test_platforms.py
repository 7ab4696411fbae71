"""Each platform's download becomes one entry for each student."""

import json
import unicodedata
import zipfile
from pathlib import Path

import pytest
from classes.downloads import (
    DUE,
    PLATFORMS,
    Pupil,
    blackboard,
    bot,
    brightspace,
    canvas,
    download,
    files_in,
    gradescope,
    messy_class,
    moodle,
    with_helper,
    zipped,
)
from scripts import write_folder, write_zip

PUPILS = messy_class(16)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_everyone_gets_an_entry_with_their_own_files_whether_the_download_is_zipped_or_not(
    command, import_files, platform
):
    files = download(platform, PUPILS)
    rows = {row["student_id"]: row for row in import_files(files).values()}
    by_number = {pupil.number: rows.pop(pupil.id_on(platform)) for pupil in PUPILS}
    assert not rows
    assert [not row["problem"] for row in by_number.values()] == [p.plays or p.number == 106 for p in PUPILS]
    entries = {number: files_in(Path("entries", row["bot"])) for number, row in by_number.items()}
    assert entries[101] == with_helper(1)
    assert entries[102] == {"bot.py": bot(2)}
    assert entries[103] == {"agent.py": bot(3)}
    assert entries[112] == with_helper(12) | {"plot.py": "print(1)", "notes.pdf": "%"}
    assert entries[113] == {"bot.py": bot(13)}
    if platform != "canvas":
        assert [row["student"] for row in by_number.values()] == [pupil.name for pupil in PUPILS]
    lateness = [pupil.late if platform == "canvas" else None for pupil in PUPILS]
    assert [row["late"] for row in by_number.values()] == lateness

    write_folder(Path("unpacked/wrapper"), files | {".DS_Store": ""})
    again = json.loads(command("import", "unpacked", "--out", "entries", "--format", "json").stdout)
    assert (again["platform"], again["strays"]) == (platform, [])
    assert [row["change"] for row in again["entries"]] == ["unchanged"] * len(PUPILS)


def test_the_summary_counts_the_entries_and_names_those_with_nothing_playable(command):
    write_zip("class.zip", download("canvas", PUPILS) | {"notes\x1b[2J.txt": ""})
    shown = command("import", "class.zip", "--out", "entries").stdout
    assert "16 new, 0 changed, 0 unchanged" in shown.splitlines()[-1]
    assert [pupil.number for pupil in PUPILS if f"({pupil.number})" in shown] == [107, 108, 109, 114]
    assert "notes\\x1b[2J.txt" in shown


@pytest.mark.parametrize(
    ("path", "student", "student_id", "file"),
    [
        ("Ada Byron_7_assignsubmission_file_/my_bot.py", "Ada Byron", "7", "my_bot.py"),
        ("Ada Byron_7_assignsubmission_file_my_1_2_bot.py", "Ada Byron", "7", "my_1_2_bot.py"),
        ("Team 4_12_assignsubmission_file/bot.py", "Team 4", "12", "bot.py"),
        ("Default group_assignsubmission_file/bot.py", "Default group", "", "bot.py"),
        (unicodedata.normalize("NFD", "Zoé_7_assignsubmission_file/bot.py"), "Zoé", "7", "bot.py"),
        ("byronada_7_900_my_1_2_bot.py", "byronada", "7", "my_1_2_bot.py"),
        ("team4_LATE_7_900_bot.py", "team4", "7", "bot.py"),
        ("team_4_555_900_bot.py", "team_4", "555", "bot.py"),
        ("team_4_LATE_555_900_bot.py", "team_4", "555", "bot.py"),
        ("ada_555_900_01_bot.py", "ada", "555", "01_bot.py"),
        ("byron_ada_late_7_900_bot.py", "byron_ada", "7", "bot.py"),
        ("LATE_anon_x9Qp2_900_bot.py", "anon_x9Qp2", "anon_x9Qp2", "bot.py"),
        ("anon_12345_900_bot.py", "anon_12345", "anon_12345", "bot.py"),
        ("Bots_abyron_attempt_2027-03-01-10-00-00_my_1_2_bot.py", "abyron", "abyron", "my_1_2_bot.py"),
        ("Bots_Team 4_tentativo_2027-03-01-10-00-00_bot.py", "Team 4", "Team 4", "bot.py"),
        ("1_4711_90001_bot.py", "1", "4711", "bot.py"),
        ("owls_2027_4711_90001_bot.py", "owls_2027", "4711", "bot.py"),
        ("ada_4711_90001_2_bot.py", "ada", "4711", "2_bot.py"),
        ("_4711_90001_bot.py", "4711", "4711", "bot.py"),
        ("Participant_7_assignsubmission_file/bot.py", "Participant 7", "7", "bot.py"),
        ("55-7001 - Ada Byron-King - Mar 1, 2027 540 PM - my - bot.py", "Ada Byron-King", "55", "my - bot.py"),
        ("55-7001 - Team - Owls - 1 maart 2027 1740/bot.py", "Team - Owls", "55", "bot.py"),
    ],
)
def test_the_platforms_other_namings(import_files, path, student, student_id, file):
    (row,) = import_files({path: bot()}).values()
    assert (row["student"], row["student_id"], bool(row["late"])) == (student, student_id, "late_" in path.lower())
    assert files_in(Path("entries", row["bot"])) == {file: bot()}


@pytest.mark.parametrize(
    ("uploads", "expected"),
    [
        ({"main-2.py": "", "tactics-1-1.py": "", "bot-1.yaml": ""}, ["main.py", "tactics.py", "bot.yaml"]),
        ({"main-0f8fad5b-d9cb-469f-a165-70867728950e.py": "", "Makefile-1": ""}, ["main.py", "Makefile"]),
        ({"main.py": "first", "main-1.py": "second"}, ["old/main.py", "main.py"]),
        ({"main-1.py": "open('weights.json')", "weights-3.json": ""}, ["main.py", "weights.json"]),
        ({"main.py": "open(f'layer-{n}.npy')", "layer-1.npy": "1", "layer-2.npy": "2"}, None),
        ({"main.py": "open('model-2.bin')", "model-2.bin": "", "hw-2027.py": "x"}, None),
        ({"bot.yaml": "run: python agent-2.py", "agent-2.py": ""}, None),
    ],
)
def test_canvas_numbers_are_undone_unless_the_student_chose_them(import_files, uploads, expected):
    import_files(canvas(Pupil("Ada Byron", 7, uploads)))
    assert files_in("entries/byronada") == dict(zip(expected or uploads, uploads.values(), strict=True))


def test_blackboard_gives_the_last_attempt_with_files_under_the_names_on_its_receipt(import_files):
    ada = Pupil("Ada Byron (née King)", 7, {"my bot.py": bot(2)})
    files = blackboard(ada._replace(files={"first.py": bot(1)}), "2027-02-01-10-00-00")
    files |= blackboard(ada, "2027-03-01-17-00-00") | blackboard(ada._replace(files={}), "2027-03-05-10-00-00")
    rows = import_files(files | blackboard(Pupil("Bo Late", 8, {"bot.py": bot()}, late=True)), "--due", DUE)
    assert files_in(f"entries/{ada.name}") == {"my bot.py": bot(2)}
    assert {name: row["late"] for name, row in rows.items()} == {ada.name: False, "Bo Late": True}
    assert not import_files(blackboard(ada._replace(late=True)), "--due", "2027-03-02")[ada.name]["late"]


@pytest.mark.parametrize(
    "times",
    [
        ("Mar 1, 2027 1215 AM", "Mar 1, 2027 115 AM"),
        ("Mar 1, 2027 1015 AM", "Mar 1, 2027 540 PM"),
        ("Feb 28, 2027 1159 PM", "Apr 2, 2027 101 AM"),
        ("30 juin 2027 2300", "1 juillet 2027 0900"),
    ],
)
def test_brightspace_gives_the_last_attempt(import_files, times):
    first, last = (Pupil("Ada", 7, {"bot.py": bot(number)}) for number in (1, 2))
    assert list(import_files(brightspace(first, times[0]) | brightspace(last, times[1]))) == ["Ada"]
    assert files_in("entries/Ada") == last.files


@pytest.mark.parametrize("platform", ["moodle", "brightspace", "gradescope"])
def test_a_platforms_download_is_never_read_as_plain_folders(import_files, platform):
    rows = import_files(download(platform, PUPILS[:2]), "--platform", "folders")
    assert set(rows) == {pupil.name for pupil in PUPILS[:2]}


def test_gradescope_gives_a_group_one_entry_and_nobody_a_submission_without_a_name(command):
    files = gradescope({1: PUPILS[:2]}) | {"assignment_7_export/submission_2/bot.py": bot()}
    done = json.loads(command("import", write_zip("x.zip", files), "--out", "entries", "--format", "json").stdout)
    assert [(row["student"], row["student_id"]) for row in done["entries"]] == [
        ("Niccolò D'Amico & María José Peña", "0101 & 0102")
    ]
    assert done["strays"] == ["submission_2"]


@pytest.mark.parametrize(
    "owners",
    [
        {"owls_2027_4711_90001_": "4711", "foxes_2027_4712_90002_": "4712"},
        {"room_101_4711_90001_": "4711", "hall_101_4712_90002_": "4712"},
        {"room_101_4711_90001_": "4711", "ada_4712_90002_": "4712"},
        {"1_4711_90001_": "4711", "2_4712_90002_": "4712", "2027_3_LATE_4713_90003_": "4713"},
        {"ada_4711_90001_12345678_": "4711", "bo_4712_90002_": "4712"},
    ],
)
def test_numbers_in_canvas_names_are_told_apart_by_the_rest_of_the_download(import_files, owners):
    rows = import_files({f"{prefix}main.py": f"# {number}" for prefix, number in owners.items()})
    files = {row["student_id"]: list(files_in(Path("entries", name)).values()) for name, row in rows.items()}
    assert files == {number: [f"# {number}"] for number in owners.values()}


def test_a_canvas_name_with_two_readings_is_a_question_that_the_class_list_answers(command, import_files):
    files = {"room_101_4711_90001_main.py": bot()}
    assert "--class-list" in command("import", write_zip("x.zip", files), "--out", "entries", status=2).stderr
    Path("class.csv").write_text("Student,ID\nAda,4711\n")
    assert import_files(files, "--class-list", "class.csv")["room_101"]["student_id"] == "4711"


@pytest.mark.parametrize(
    "names",
    [
        ("2027_0301_ada.py", "2027_0301_bo.py"),
        ("2027_11_15_ada.py", "2027_11_16_bo.py"),
        ("hw_2027_1115_ada.py", "hw_2027_1116_bo.py"),
        ("ada_2027_11_15.py", "bo_2027_11_15.py"),
        ("hw_1_2_ada.py", "hw_1_3_bo.py"),
        ("cs_101_500_ada.py", "cs_101_500_bo.py"),
        ("ada_101_500_final.py", "bo.py", "cy.py"),
    ],
)
def test_names_that_only_look_like_canvas_are_a_question(command, import_files, names):
    files = dict.fromkeys(names, bot())
    assert "--platform folders" in command("import", write_zip("x.zip", files), "--out", "entries", status=2).stderr
    assert len(import_files(files, "--platform", "folders")) == len(names)


def test_a_receipt_cannot_send_a_file_out_of_its_entry(import_files):
    files = blackboard(Pupil("Ada Byron", 7, {"bot.py": bot()}))
    import_files(
        {name: text.replace("Original filename: ", "Original filename: ../../../../") for name, text in files.items()}
    )
    assert [str(path) for path in Path().rglob("bot.py")] == ["entries/Ada Byron/bot.py"]


def test_any_name_gives_a_folder_of_its_own_that_arena_run_can_take(import_files):
    names = ["greedy", "ADA", "Ada", ".hidden", "-rf", "x.yaml", "a:b*c@2", "\x1b[2J", "é" * 110, "...", "Mine"]
    write_folder(Path("entries"), {"mine.py": "the organiser's"})
    rows = import_files(download("moodle", [Pupil(name, n, {"bot.py": bot(n)}) for n, name in enumerate(names)]))
    entries = [bot for bot, _ in sorted(rows.items(), key=lambda item: int(item[1]["student_id"]))]
    assert entries == [
        "greedy-2",
        "ADA",
        "Ada-2",
        "hidden",
        "rf",
        "x yaml",
        "a b c 2",
        "[2J",
        "é" * 60,
        "student",
        "Mine-2",
    ]
    assert [files_in(Path("entries", entry)) for entry in entries] == [{"bot.py": bot(n)} for n in range(len(names))]


def test_names_that_a_zip_does_not_mark_as_utf8_keep_their_accents(command):
    content = write_zip("class.zip", {"zoXX_7_900_bot.py": bot()}).read_bytes()
    Path("class.zip").write_bytes(content.replace(b"zoXX", "zoé".encode()))
    command("import", "class.zip", "--out", "entries")
    assert files_in("entries/zoé") == {"bot.py": bot()}


def test_a_clone_brings_no_link_or_virtual_environment_and_an_empty_one_is_still_an_entry(command):
    secret = write_folder(Path.cwd(), {"secret.txt": "key"}) / "secret.txt"
    files = {"bot.py": bot(), "venv/pyvenv.cfg": "", "venv/lib/x.py": "", "data_1_2_x.csv": "1"}
    write_folder(Path("repos/hw-ada"), files).joinpath("link.txt").symlink_to(secret)
    Path("repos/hw-bo/.git").mkdir(parents=True)
    again = "import", "repos", "--out", "repos/entries", "--platform", "folders"
    command(*again)
    assert "2 unchanged" in command(*again).stdout
    assert files_in("repos/entries/hw-ada") == {"bot.py": bot(), "data_1_2_x.csv": "1"}
    assert list(Path("repos/entries/hw-bo").iterdir()) == []


def test_any_other_layout_is_refused_until_it_is_named_as_folders(command, import_files):
    files = {"work/Ada/bot.py": bot(1), "work/Bo.zip": zipped({"bot.py": bot(2)}), "work/Cy.py": bot(3)}
    files |= {"README.md": "The teacher's", "work/class.csv": "name"}
    refusal = command("import", write_zip("other.zip", files), "--out", "entries", status=2)
    assert "--platform folders" in refusal.stderr
    assert not Path("entries").exists()
    assert list(import_files(files, "--platform", "folders")) == ["Ada", "Bo", "Cy"]
    assert files_in("entries/Bo") == {"bot.py": bot(2)}
    alone = {f"Di/{name}": text for name, text in with_helper(1).items()}
    assert list(import_files(alone, "--platform", "folders")) == ["Ada", "Bo", "Cy", "Di"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere.zip"], "no download"),
        (["cut.zip"], "cut short"),
        (["empty.zip"], "not those of"),
        (["twice.zip"], "2 submissions"),
        (["class.zip", "--platform", "canvas"], "Canvas"),
        (["class.zip", "--due", DUE], "--class-list"),
        (["class.zip", "--due", "1/3/2027"], "2027-03-01 18:00"),
        (["class.zip", "--out", "."], "lies in"),
        (["class.zip", "--out", "cut.zip/entries"], "cannot write"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(command, arguments, cause):
    Path("cut.zip").write_bytes(write_zip("class.zip", moodle(PUPILS[0])).read_bytes()[:-30])
    write_zip("empty.zip", {})
    write_zip("twice.zip", download("moodle", [PUPILS[0], PUPILS[0]._replace(name="Another")]))
    assert cause in command("import", "--out", "entries", *arguments, status=2).stderr
    assert {path.suffix for path in Path().iterdir()} == {".zip"}


def test_bad_archives_are_their_own_students_problem_and_the_limits_hold_inside_them(import_files):
    nested = zipped({"bot.py": bot()})
    for _ in range(4):
        nested = zipped({"inner.zip": nested})
    most = bytes(700 << 10)
    handed_in = {
        "limit of 1 MB": {"bot.py": bot(), "data": bytes(2 << 20)},
        "limit of 1 MB ": {"a.zip": zipped({"b.zip": zipped({"bot.py": bot(), "data": bytes(2 << 20)})})},
        "limit of 1 MB  ": {"a.zip": zipped({"data": most, "b.zip": zipped({"bot.py": bot(), "more": most})})},
        "archives within archives": {"a.zip": nested},
        "escapes": {"a.zip": zipped({"../../escaped.py": bot()})},
        "no files": {"../../escaped.py": bot()},
    }
    pupils = [Pupil(f"P{number}", number, files) for number, files in enumerate(handed_in.values())]
    rows = import_files(download("moodle", [*pupils, Pupil("Ada", 9, {"bot.py": bot()})]), "--entry-size", "1MB")
    assert rows["Ada"]["problem"] is None
    for pupil, cause in zip(pupils, handed_in, strict=True):
        assert cause.strip() in rows[pupil.name]["problem"]
    assert sum(path.stat().st_size for path in Path("entries").rglob("*") if path.is_file()) < 100 << 10
    assert not list(Path.cwd().parent.rglob("escaped.py"))


def test_a_download_with_too_many_files_or_students_is_refused(command, monkeypatch):
    write_zip("class.zip", download("moodle", PUPILS))
    for limit in ("importing.MAX_STUDENTS", "download.MAX_FILES"):
        monkeypatch.setattr(f"arena.classes.{limit}", 3)
        refusal = command("import", "class.zip", "--out", "entries", status=2).stderr
        assert f"limit of 3 {limit.rpartition('_')[2].lower()}" in refusal
    assert not Path("entries").exists()


def test_a_file_that_is_damaged_in_the_download_replaces_nothing(command, import_files):
    ada, bo = Pupil("Ada", 1, {"bot.py": "# first"}), Pupil("Bo", 2, {"bot.py": "# third"})
    import_files(moodle(ada))
    with zipfile.ZipFile("damaged.zip", "w") as archive:
        for name, text in download("moodle", [ada, bo, Pupil("Cy", 3, {"bot.py": bot()})]).items():
            archive.writestr(name, text)
    Path("damaged.zip").write_bytes(
        Path("damaged.zip").read_bytes().replace(b"# first", b"# f1rst").replace(b"# third", b"# th1rd")
    )
    rows = json.loads(command("import", "damaged.zip", "--out", "entries", "--format", "json").stdout)["entries"]
    assert [(row["change"], bool(row["problem"])) for row in rows] == [
        ("held back", False),
        ("new", True),
        ("new", False),
    ]
    assert files_in("entries/Ada") == ada.files
    assert import_files(moodle(bo))["Bo"]["problem"] is None


def test_github_classroom_is_read_as_folders(command):
    assert "--platform folders" in command("import", "repos", "--out", "e", "--platform", "github", status=2).stderr
