import json
import shutil
import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest
from stored import store

from arena.results import Results
from arena.scopa import Rules
from tournaments import field, run

FORMATS = {
    "round robin": {},
    "gauntlet": {"format": "gauntlet"},
    "swiss": {"format": "swiss", "rounds": 2},
    "knockout": {"format": "knockout"},
    "mixed": {"partners": "mixed"},
}


def completion(folder):
    with Results(folder) as results:
        return results.completion


@pytest.mark.parametrize(
    "form", [form if form == "knockout" else pytest.param(form, marks=pytest.mark.slow) for form in FORMATS]
)
def test_a_run_that_is_stopped_knows_how_many_matches_it_would_have_played(tmp_path, form):
    matches = run(tmp_path / "whole", field(5), matches=4, jobs=1, **FORMATS[form])
    assert completion(tmp_path / "whole") == (len(matches), len(matches))
    for last in (matches[1], matches[-3]):
        part = shutil.copytree(tmp_path / "whole", tmp_path / last["match"])
        with closing(sqlite3.connect(part / "results.db")) as connection, connection:
            connection.execute("DELETE FROM rotations WHERE id > ?", [int(last["pair"])])
            connection.execute("DELETE FROM meetings WHERE round > ?", [last["round"]])
            undecided = "UPDATE meetings SET winner = NULL, decided_by = NULL WHERE round = ?"
            connection.execute(undecided, [last["round"]])
        assert completion(part) == (matches.index(last) + 1, len(matches))


def test_a_benched_bots_matches_are_not_awaited(tmp_path, arena):
    store(tmp_path, dict.fromkeys("abc", 1), pairs=1, lineups=["ab"], benched={"c": "broken"}, rules=Rules(target=1))
    document = json.loads(arena("standings", tmp_path, "--format", "json"))
    assert (document["played"], document["planned"]) == (2, 2)


@pytest.mark.parametrize("settings", [{"format": "ladder"}, {"is_duel": True}, {"name": "duel-a-b-0a1b2c"}])
def test_a_ladder_and_a_duel_have_no_planned_end(tmp_path, settings):
    store(tmp_path, dict.fromkeys("ab", 1), pairs=1, matches=20_000, rules=Rules(target=1), **settings)
    assert completion(tmp_path) == (2, None)


def test_a_round_robin_of_a_bot_called_duel_is_no_duel(tmp_path, command):
    command("new", "duel")
    command("run", "duel.py", "greedy", "--matches", 2, "--jobs", 1, "--target", 1)
    (folder,) = (tmp_path / "results").iterdir()
    store(tmp_path / "old", {"duel": 1, "greedy": 1}, pairs=1, name=folder.name, rules=Rules(target=1))
    assert completion(folder) == completion(tmp_path / "old") == (2, 2)
    with Results(folder) as results:
        assert results.name == "Round robin of Scopa d'Assi to 1"


def test_counting_pairs_takes_steps_for_the_lineups_that_played_and_not_for_every_possible_one(tmp_path):
    def steps(size):
        names = [f"bot {number}" for number in range(size)]
        store(tmp_path / str(size), dict.fromkeys(names, 0.0), pairs=1, lineups=list(pairwise(names)))
        taken = []
        with Results(tmp_path / str(size)) as results:
            results.database.connection.set_progress_handler(lambda: taken.append(1), 10)
            assert results.database.counted_matches == 2 * (size - 1)
        return len(taken)

    assert steps(24) < 5 * steps(6)
