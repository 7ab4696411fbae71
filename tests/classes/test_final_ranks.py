"""Grading a server's folder, which holds a ladder and perhaps a final."""

import shutil
import zipfile
from pathlib import Path

from classes.downloads import listing
from classes.gradebooks import read_gradebook
from stored import store

from arena.entrants.sources import Source, find_bot
from arena.results import Results
from arena.server.participants import participants_of
from arena.tournament.config import Config
from arena.tournament.run import run_tournament

SERVER = Path(__file__).parents[1] / "promises" / "format_2" / "server.zip"


def test_the_ranks_are_the_finals_once_it_is_over(command):
    def grade():
        marks = "--mark", "elo_high", *listing("name,student_id\nAnn,17\n")
        done = command("grade", "cup", "--against", "random", "--matches", 2, "--jobs", 1, "--out", "grades", *marks)
        return read_gradebook(Path("grades"))["Ann"], done.stderr

    def standing(folder):
        with Results(folder) as results:
            return next(row for row in results.ranking.standings if row.bot == "Ann"), results.database.settings

    zipfile.ZipFile(SERVER).extractall("cup")
    on_ladder, settings = standing("cup")
    store(Path("cup/final"), {"Ann": 0, "Bo": 1}, pairs=1, matches=10)
    before, said = grade()
    assert float(before["elo_high"]) == round(on_ladder.high, 1)
    assert "unfinished" in said

    shutil.rmtree("cup/final")
    game = settings.game_with_rules(None)
    upload = participants_of(Path("cup")).files["Ann", on_ladder.version]
    bots = Source(upload, "Ann", name="Ann", from_pattern=True), find_bot("random", game=game)
    final = Config(bots=bots, matches=8, game=game, limits=settings.limits, jobs=1, seed="final", final_of=settings)
    run_tournament(final, Path("cup/final"))
    in_final, _ = standing("cup/final")
    after, said = grade()
    assert float(after["elo_high"]) == round(in_final.high, 1) != float(before["elo_high"])
    assert "cup/final" in said
    assert (after["alias"], after["random_wins"]) == (before["alias"], before["random_wins"])
    assert Path("grades/upload.csv").read_text().split()[1] == f"Ann,17,{after['mark']}"
