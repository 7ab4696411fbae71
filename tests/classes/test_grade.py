"""`arena grade`: the gradebook, and what it does and does not depend on."""

import re
import shutil
from contextlib import nullcontext
from itertools import permutations
from pathlib import Path

import pytest
from classes.downloads import Pupil, bot, download, gradescope, moodle
from classes.gradebooks import read_gradebook, text_of
from manual import blocks, commands_in
from package_index import serving_index
from scipy.stats import binomtest
from scripts import script, write, write_folder, write_zip

from arena.classes.gradebook import as_csv
from arena.ratings.margins import win_rate_interval
from arena.results import Results
from arena.store.reader import Database

GAME = ("--game", "openspiel:tic_tac_toe")
# "random" lies between these two names, and schedules seat bots by name.
ADA, ZOE = Pupil("Ada", 1, {"bot.py": bot(1)}), Pupil("Şebnem", 2, {"bot.py": bot(2)})
EMPTY = Pupil("Empty", 5, {})


@pytest.fixture
def play(command, import_files):
    def run(pupils, *flags, out="cup"):
        rows = import_files(download("moodle", pupils))
        entries = [f"entries/{name}" for name, row in rows.items() if row["change"] != "absent"]
        command("run", *entries, "--matches", 2, "--jobs", 1, "--out", out, *(flags or GAME))

    return run


@pytest.fixture
def grade(command):
    def run(*flags, folder="cup", out="grades", against=("--against", "random"), status=0):
        done = command("grade", folder, *against, "--matches", 10, "--jobs", 1, "--out", out, *flags, status=status)
        return done.stderr if status else read_gradebook(Path(out), ";" if "--semicolons" in flags else ",")

    return run


def stored_pairs():
    with Database.open("grades/baselines") as database:
        return database.rotation_count()


def plays_of_zoe(folder):
    with Database.open(f"{folder}/baselines") as database:
        return [match.packed for match in database.matches(bot="Şebnem")]


def scores(row):
    return {column: value for column, value in row.items() if column.startswith("random_")}


def test_the_columns_agree_with_the_stored_matches_and_not_with_who_else_entered(command, play, grade):
    play([ADA, ZOE], *GAME, "--seed", 7)
    rows = grade()
    with Results("grades/baselines") as results:
        matches = results.head_to_head().set_index(["bot", "opponent"])
        first_seats = [match.names for match in results.database.matches()]
    assert ["Şebnem" in names for names in first_seats] == [False] * 10 + [True] * 10
    for name, row in rows.items():
        played = matches.loc[name, "random"]
        assert [int(row[f"random_{column}"]) for column in ("matches", "wins", "draws")] == [
            10,
            played.wins,
            played.draws,
        ]
        assert float(row["random_low"]) < float(row["random_win_rate"]) < float(row["random_high"])
        assert float(row["random_win_rate"]) == pytest.approx(played.win_rate, abs=1e-6)

    shutil.rmtree("entries")
    play([ZOE, Pupil("Cy", 4, {"report.pdf": "%"})], *GAME, "--seed", 7, out="other")
    assert scores(grade(folder="other", out="again")["Şebnem"]) == scores(rows["Şebnem"])
    assert plays_of_zoe("again") == plays_of_zoe("grades")
    command("verify", "grades/baselines")


@pytest.mark.parametrize(("wins", "matches"), [(0, 2), (7, 10), (100, 100), (333, 1000)])
def test_the_interval_is_wilsons(wins, matches):
    assert win_rate_interval(wins / matches, matches) == pytest.approx(
        binomtest(wins, matches).proportion_ci(method="wilson"), abs=1e-6
    )


@pytest.mark.slow
def test_grading_again_plays_only_what_is_missing_and_loses_no_edit(play, grade, import_files):
    play([ADA, ZOE])
    first = grade()
    assert (grade(), stored_pairs()) == (first, 10)
    assert (grade("--matches", 14)["Ada"]["random_matches"], stored_pairs()) == ("14", 14)
    with Path("grades/grades.csv").open("a") as file:
        file.write("my own marks\n")
    assert grade() == first
    assert Path("grades/grades (edited 1).csv").read_text().endswith("my own marks\n")

    import_files(download("moodle", [ADA._replace(files={"bot.py": bot(5)}), Pupil("Late", 3, {"bot.py": bot(3)})]))
    rows = grade()
    assert (rows["Şebnem"], stored_pairs()) == (first["Şebnem"], 24)
    assert "changed since" in rows["Ada"]["note"]
    assert [rows["Late"][column] for column in ("status", "rank", "random_matches")] == ["unplayed", "", "10"]
    play([ADA._replace(files={"bot.py": bot(5)}), ZOE, Pupil("Late", 3, {"bot.py": bot(3)})])
    ranked = grade()
    assert [(row["alias"], row["status"], row["note"]) for row in ranked.values()] == [
        (row["alias"], "rated", "") for row in rows.values()
    ]


def test_an_interrupted_grading_resumes_to_the_same_gradebook(play, grade, monkeypatch):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    play([ADA, ZOE])
    with monkeypatch.context() as patch:
        patch.setattr("arena.classes.grading.progress_display", lambda: nullcontext(interrupt))
        assert "To resume" in grade(status=130)
    assert 0 < stored_pairs() < 10
    assert not Path("grades/grades.csv").exists()
    assert grade() == grade(out="at-once")


def test_corrected_held_back_and_deleted_entries_keep_their_rows_and_untried_work_gets_no_0(play, grade, import_files):
    play([ADA, ZOE], *GAME, "--entry-size", "2KB")
    large = Pupil("Large", 3, {"bot.py": bot(), "net.pt": "w" * 3000})
    import_files(moodle(large))
    import_files(moodle(large._replace(name="Left out", number=4)), "--entry-size", "2KB")
    import_files(gradescope({1: [EMPTY], 2: [EMPTY._replace(name="Joins", number=6)]}))
    import_files(gradescope({1: [EMPTY, EMPTY._replace(name="Joins", number=6)]}))
    write_folder(Path("entries/Ada"), {"bot.py": bot(7)})
    import_files(moodle(ADA._replace(files={"bot.py": bot(8)})))
    shutil.rmtree("entries/Şebnem")
    rows = grade("--mark", 7)
    marks = {name: row["mark"] for name, row in rows.items()}
    assert marks == {"Ada": "7", "Empty": "0", "Large": "", "Left out": "", "Şebnem": ""}
    assert (rows["Ada"]["corrected"], "has not taken" in rows["Ada"]["note"]) == ("True", True)
    assert 'id="corrected"' in Path("grades", rows["Ada"]["page"]).read_text()
    assert (rows["Şebnem"]["status"], rows["Şebnem"]["student_id"]) == ("missing", "2")
    Path("entries").rename("moved")
    assert "no longer in" in grade(status=2)


@pytest.mark.slow
def test_a_field_that_was_not_imported_with_baselines_of_the_organisers_own(command, grade):
    for file in ("field/ann.py", "field/random.py", "field/tutor.py", "second/tutor.py"):
        write(file, bot(len(file)))
    command("run", "field/*", "--matches", 2, "--jobs", 1, "--out", "cup", *GAME)
    rows = grade(against=("--against", "field/tutor.py", "random", "--against", "second/tutor.py"))
    assert [(row["student"], row["student_id"], row["late"]) for row in rows.values()] == [
        ("ann", "", ""),
        ("random", "", ""),
    ]
    played = {column: value for column, value in rows["random"].items() if column.endswith("_matches")}
    assert played == dict.fromkeys(("field/tutor_matches", "second/tutor_matches", "random_matches"), "10")

    command("run", "field/ann.py", "field/tutor.py", "--matches", 2, "--jobs", 1, "--out", "cup", *GAME)
    assert list(grade()) == ["ann", "tutor"]
    assert sorted(path.name for path in Path("grades/feedback").iterdir()) == ["ann.html", "tutor.html"]


def test_what_would_give_wrong_grades_is_refused(play, grade):
    play([ADA, ZOE])
    assert "student's entry" in grade(against=("--against", "entries/Ada"), status=2)
    assert "greedy" in grade(against=("--against", "greedy"), status=2)
    assert "among the entries" in grade(out="entries/grades", status=2)
    assert not Path("grades").exists()
    assert "baseline broken is benched" in grade(against=("--against", write("broken.py", "oops(")), status=2)
    assert not Path("grades/grades.csv").exists()


@pytest.mark.slow
def test_matches_that_only_repeat_narrow_no_interval(play, grade):
    play([ADA, ZOE], *GAME, "--opening", 0)
    row = grade(against=("--against", write("fixed.py")))["Ada"]
    assert row["fixed_matches"] == "10"
    interval = float(row["fixed_low"]), float(row["fixed_high"])
    assert interval == pytest.approx(win_rate_interval(float(row["fixed_win_rate"]), 2), abs=1e-6)


@pytest.mark.parametrize(("semicolons", "line"), [(False, "\"'=1,'=2;'@A1\",-0.5"), (True, "\"'=1,'=2;'@A1\";-0,5")])
def test_no_cell_is_a_formula_under_either_separator(semicolons, line):
    assert as_csv([{"bot": "=1,=2;@A1", "margin": -0.5}], semicolons=semicolons).decode().split()[1] == line


@pytest.mark.slow
def test_neither_a_name_nor_a_crash_puts_a_formula_into_the_gradebook(play, grade):
    crash = "raise SystemExit('x,=1+1;@SUM(1) \\x1b[2J')"
    play(
        [Pupil("=1+1", 1, {"bot.py": crash}), Pupil("+a;-b", 2, {"bot.py": bot()}), ZOE._replace(number=3)],
        "--game",
        "openspiel:kuhn_poker",
    )
    commas, semicolons = grade(), grade("--semicolons")
    assert list(commas) == list(semicolons) == ["'+a;'-b", "'=1+1", "Şebnem"]
    assert commas["'=1+1"]["reason"].endswith("x,'=1+1;'@SUM(1) \\x1b[2J")
    for column in ("random_low", "random_margin_low"):
        assert semicolons["Şebnem"][column] == commas["Şebnem"][column].replace(".", ",") != commas["Şebnem"][column]


def test_no_bot_can_read_who_the_students_are(play):
    record = Path("entries/.arena-import/students.json").absolute()
    spy = script(
        f"import os; print(os.listdir(), file=sys.stderr); print(open({str(record)!r}).read(), file=sys.stderr)"
    )
    play([ADA._replace(files={"bot.py": spy}), ZOE._replace(number=987654)])
    log = Path("cup/logs/Ada.log").read_text()
    assert "987654" in record.read_text()
    assert ("['bot.py']" in log, "PermissionError" in log, "987654" in log) == (True, True, False)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["format: knockout", "format: swiss", "partners: mixed"])
def test_any_format_can_be_graded(command, import_files, grade, form):
    crash = Pupil("Cy", 3, {"bot.py": script("if len(legal) == 2: raise ValueError('Cy failed')")})
    import_files(download("moodle", [ADA, ZOE, crash, Pupil("Bo", 4, {"bot.py": bot(4)})]))
    command("run", write("cup.yaml", f"{form}\nmatches: 2\nrules: {{target: 3}}\nbots: [entries/*]"), "--out", "cup")
    rows = grade()
    assert {row["random_matches"] for row in rows.values()} == {"10"}
    assert sorted(row.get("place", "") for row in rows.values()) == (list("1233") if "knockout" in form else [""] * 4)
    assert [name for name, row in rows.items() if "Cy failed" in Path("grades", row["page"]).read_text()] == ["Cy"]


@pytest.mark.slow
def test_the_manuals_four_commands(command):
    write_zip("submissions.zip", download("moodle", [ADA, ZOE]))
    for (_, name, *arguments), _, _ in commands_in(blocks("classes")[0]):
        fewer = {"run": ["--matches", 2, "--target", 1], "grade": ["--matches", 2], "report": ["--replays", 0]}
        command(name, *arguments, *fewer.get(name, []))
    leaderboard = Path("results/class/report/index.html").read_text()
    assert [row["alias"] in leaderboard for row in read_gradebook(Path("grades")).values()] == [True, True]


def test_a_feedback_page_holds_its_own_students_words_and_nobody_elses_and_no_seed(play, grade, tmp_path):
    def talker(name, fails="len(legal) <= 4"):
        return script(
            f"print('log of {name}', file=sys.stderr, flush=True)\n"
            f"assert not ({fails}), 'fault of {name}'\n"
            f"reply = legal[-1] | {{'note': 'note of {name}'}}"
        )

    names = {"Adalgisa": 700101, "Şebnem": 700102}
    pupils = [Pupil(name, number, {"bot.py": talker(name)}) for name, number in names.items()]
    play(pupils, *GAME, "--matches", 4, "--seed", "5ec2e75eed")
    rows = grade("--matches", 4, against=("--against", write("teacher.py", talker("teacher", fails=False))))
    secrets = {str(tmp_path)}
    for folder in ("cup", "grades/baselines"):
        with Database.open(folder) as database:
            secrets.add(database.settings.seed)
    for name, other in permutations(names):
        text = text_of(Path("grades", rows[name]["page"]))
        assert set(re.findall(r"(log|fault|note) of (Adalgisa|Şebnem|teacher)", text)) == {
            (kind, name) for kind in ("log", "fault", "note")
        }
        assert "in the tournament:" in text  # so a match against the other student is on the page
        assert [word for word in (*secrets, other, rows[other]["alias"], str(names[other])) if word in text] == []


def test_without_packages_the_others_are_graded_and_whoever_needs_them_gets_no_0(play, grade, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    play([ADA, ZOE])
    write_folder(Path("entries/Ada"), {"bot.py": f"import tactics_kit\n{bot()}", "requirements.txt": "tactics-kit"})
    with serving_index(monkeypatch) as index:
        rows = grade("--no-packages", "--mark", 7, "--matches", 2)
    assert ({name: row["mark"] for name, row in rows.items()}, index.requests) == ({"Ada": "", "Şebnem": "7"}, [])
