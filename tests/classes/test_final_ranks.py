"""Grading a server's folder, which holds a ladder and perhaps a final."""

import re
import shutil
import zipfile
from pathlib import Path

from classes.downloads import listing
from classes.gradebooks import read_gradebook
from scripts import write
from stored import store

from arena.entrants.sources import Source, find_bot
from arena.results import Results
from arena.scopa import Rules
from arena.server.database import ServerDatabase
from arena.server.grading import participants_of, ranks_for_grades
from arena.store.records import Meeting
from arena.tournament.config import Config
from arena.tournament.run import run_tournament

SERVER = Path(__file__).parents[1] / "promises" / "format_2" / "server.zip"
UPLOAD = """INSERT INTO submissions (person, arrived, file_name, digest, size, state, log)
            VALUES (?, 1, 'bot.py', 'digest', 1, ?, ?)"""


def test_the_ranks_are_the_finals_once_it_is_over_and_those_without_a_bot_learn_why(command):
    def grade():
        marks = "--mark", "elo_high", *listing("name,student_id\nAnn,17\n")
        done = command("grade", "cup", "--against", "random", "--matches", 2, "--jobs", 1, "--out", "grades", *marks)
        return read_gradebook(Path("grades"))["Ann"], done.stderr

    def standing(folder):
        with Results(folder) as results:
            return next(row for row in results.ranking.standings if row.bot == "Ann"), results.database.settings

    zipfile.ZipFile(SERVER).extractall("cup")
    on_ladder, settings = standing("cup")
    with ServerDatabase.open(Path("cup")) as database:
        for name, state, log in ("Refused", "rejected", "It crashed.\nLog\n  <b>oops</b>"), ("Waits", "queued", ""):
            command("invite", "cup", name)
            person = database.value("SELECT id FROM people WHERE name = ?", name)
            database.execute(UPLOAD, person, state, log)
    store(Path("cup/final"), {"Ann": 0, "Bo": 1}, pairs=1, matches=10)
    before, said = grade()
    assert float(before["elo_high"]) == round(on_ladder.high, 1)
    assert "unfinished" in said
    book, page = read_gradebook(Path("grades")), Path("grades/feedback/Refused.html").read_text()
    assert (book["Refused"]["mark"], book["Waits"]["mark"]) == ("0", "")
    assert book["Refused"]["reason"].endswith("bot.py: It crashed.")
    assert ("Log\n  &lt;b&gt;oops" in page, book["Refused"]["alias"] in page) == (True, False)

    shutil.rmtree("cup/final")
    game = settings.game_with_rules(None)
    with Results("cup") as ladder:
        upload = participants_of(ladder).files["Ann", on_ladder.version]
    bots = Source(upload, "Ann", name="Ann", from_pattern=True), find_bot("random", game=game)
    final = Config(bots=bots, matches=8, game=game, limits=settings.limits, jobs=1, seed="final", final_of=settings)
    run_tournament(final, Path("cup/final"))
    in_final, _ = standing("cup/final")
    after, said = grade()
    assert float(after["elo_high"]) == round(in_final.high, 1) != float(before["elo_high"])
    assert "cup/final" in said
    assert (after["alias"], after["random_wins"]) == (before["alias"], before["random_wins"])
    assert Path("grades/upload.csv").read_text().split()[1] == f"Ann,17,{after['mark']}"

    with ServerDatabase.open(Path("cup")) as database:
        database.execute("UPDATE contest SET finals_set_aside = 1, final = NULL")
        assert ranks_for_grades(Path("cup")).folder == Path("cup")
        database.execute("UPDATE contest SET final = 'over'")
        assert ranks_for_grades(Path("cup")).folder == Path("cup/final")


def test_a_swiss_final_gives_the_places_of_the_site_although_the_ratings_disagree(command, monkeypatch, tmp_path):
    def meetings(ids):
        return [Meeting(1, 0, ids["weak"], ids["strong"], 2, 0, ids["weak"], "wins")]

    skills = {"weak": 0.0, "strong": 1.0}
    command("invite", "cup", *skills)
    for name in skills:
        write(f"entries/{name}.py")
    monkeypatch.setattr("stored.SOURCES", tmp_path / "entries")
    store(Path("cup/final"), skills, pairs=6, format="swiss", rounds=1, meetings=meetings, rules=Rules(target=1))
    flags = "--against", "random", "--matches", 2, "--jobs", 1, "--out", "grades", "--mark", "11 - place"
    done = command("grade", "cup", *flags)
    book = read_gradebook(Path("grades"))
    assert {name: [row[column] for column in ("rank", "place", "reached", "mark")] for name, row in book.items()} == {
        "strong": ["1", "2", "0 points", "9"],
        "weak": ["2", "1", "1 point", "10"],
    }
    assert re.search(r"weak +rated +1 ", done.stdout + done.stderr)
    assert "Place in the final</dt><dd><b>1st" in Path("grades/feedback/weak.html").read_text()
