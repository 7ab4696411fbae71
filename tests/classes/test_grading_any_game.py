"""Grading games of one or many sides, and games that are ranked by score."""

import re
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from classes.gradebooks import read_gradebook
from scripts import write
from stored import store
from wide_games import DILEMMA, RACE, prisoner, racer

from arena.classes.performance import Gauntlet, win_rate_of
from arena.errors import InputError
from arena.ratings.scores import Tables, surprise_of
from arena.store.reader import Database


@pytest.fixture
def grade(command):
    """Play a tournament between the entries, and grade it against tutor.py."""

    def run(game, entries, tutor, *options, matches, status=0):
        common = "--game", write("game.py", game), "--jobs", 1
        files = [write(f"{name}.py", source) for name, source in entries.items()]
        command("run", *files, *common, *options, "--matches", 4, "--seed", 1, "--out", "cup")
        flags = "--against", write("tutor.py", tutor), "--matches", matches, "--out", "grades"
        done = command("grade", "cup", *common, *flags, status=status)
        return done.stderr if status else read_gradebook(Path("grades"))

    return run


def stored(name, folder="grades/baselines"):
    with Database.open(folder) as database:
        return list(database.matches(bot=name))


def page(name):
    return Path(f"grades/feedback/{name}.html").read_text()


def test_an_entry_meets_copies_of_the_baseline_and_answers_for_its_own_faults_alone(grade):
    entries = {"ann": racer(2), "bob": racer("99 if seat == 1 else 9"), "cyril": racer("99 if view['round'] else 0")}
    rows = grade(RACE, entries, racer(1), matches=3)
    places = [(match.places[match.names.index("ann")], match.places) for match in stored("ann")]
    ahead = [(sum(other > own for other in all) + (all.count(own) - 1) / 2) / 3 for own, all in places]
    assert rows["ann"]["tutor_matches"] == "4"  # a whole rotation
    assert float(rows["ann"]["tutor_mean_place"]) == pytest.approx(fmean(own for own, _ in places))
    assert float(rows["ann"]["tutor_win_rate"]) == pytest.approx(fmean(ahead))
    assert [float(rows["bob"][f"tutor_{column}"]) for column in ("wins", "win_rate", "mean_place")] == [3, 0.75, 1.75]

    cup = stored(None, "cup")
    assert any(len(match.faults) > 1 for match in cup)
    for name, against_tutor in {"ann": 0, "bob": 1, "cyril": 4}.items():
        in_cup = sum(match.names[fault.seat] == name for match in cup for fault in match.faults)
        assert int(rows[name]["faults"]) == in_cup + against_tutor
        assert not re.search("|".join(rf"\b{other}\b" for other in entries if other != name), page(name))


RACE_OF_TWO = RACE.replace("    options =", "    max_lead = 40\n    options =")
LOSERS, TWO = {"ann": racer(0), "bob": racer(0) + "# another"}, ("--option", "players=2")


@pytest.mark.slow
def test_too_many_forfeits_of_a_baseline_stop_the_grading(grade):
    assert "forfeited" in grade(RACE_OF_TWO, LOSERS, racer("99 if seed % 4 == 0 else 9"), *TWO, matches=20, status=2)
    assert not Path("grades/grades.csv").exists()


@pytest.mark.parametrize(("faulty", "outcome"), [("ann", nullcontext()), ("tutor", pytest.raises(InputError))])
def test_only_a_baselines_own_forfeits_make_it_no_fair_measure(tmp_path, faulty, outcome):
    bots = store(tmp_path, {"ann": 0.0, "tutor": 0.0}, pairs=1, faults={faulty: 1})
    with Database.open(tmp_path) as database, outcome:
        Gauntlet(database, [bots["tutor"]], 2).check_baselines()


def test_a_baselines_forfeits_win_nothing(grade):
    rows = grade(RACE_OF_TWO, LOSERS, racer("99 if seed % 60 == 0 else 9"), *TWO, matches=200)
    spoiled = {name: {match.fixture.id for match in stored(name) if is_spoiled(match)} for name in LOSERS}
    assert any(spoiled.values())
    for name, row in rows.items():
        assert (int(row["tutor_matches"]), row["tutor_wins"]) == (200 - 2 * len(spoiled[name]), "0")
        assert bool(row["note"]) == bool(spoiled[name])


def is_spoiled(match):
    return bool(match.faults) and all(bot.active for bot in match.seats)


@pytest.mark.slow
def test_the_dilemma_is_graded_by_score_and_a_bound_is_no_rating(grade):
    entries = {"kind": prisoner(True), "mean": prisoner(False)}
    rows = grade(DILEMMA, entries, prisoner("all(view['theirs'][-1:])"), matches=4)
    scores = {name: (row["score"], row["tutor_score"], row["tutor_baseline_score"]) for name, row in rows.items()}
    assert scores == {"kind": ("0", "12", "12"), "mean": ("20", "8", "3")}
    assert (rows["mean"]["tutor_score_low"], rows["mean"]["tutor_score_high"]) == (
        "8",
        "8",
    )  # nothing is left to chance
    assert [(row["elo"], bool(row["elo_low"]), bool(row["elo_high"])) for row in rows.values()] == [
        ("", False, True),
        ("", True, False),
    ]
    assert list(rows["kind"])[7:11] == ["rank", "elo", "faults", "tutor_matches"]


def test_a_rotation_that_repeats_another_narrows_no_interval():
    once = win_rate_of(np.array([0.5]), np.array([False]), 2)
    assert win_rate_of(np.full(50, 0.5), np.arange(50) > 0, 2) == once


def test_a_forfeit_is_no_surprise_to_come():
    tables = Tables(np.zeros((4, 1), int), np.array([[9.0], [10.0], [11.0], [-50.0]]), np.ones((4, 1), bool))
    assert surprise_of(tables, tables.scores < 0, None) == 1


@pytest.mark.slow
def test_a_solo_task_puts_the_entrys_own_score_beside_the_baselines(grade):
    entries = {"ann": racer(5), "quits": racer("99 if seed % 2 else 5")}
    rows = grade(RACE, entries, racer(1), "--option", "players=1", matches=10)
    ann, tutor = (fmean(match.score[0] for match in stored(name)) for name in ("ann", "tutor"))
    row = rows["ann"]
    assert float(row["solo_score_low"]) < float(row["solo_score"]) == pytest.approx(ann)
    assert {float(each["tutor_baseline_score"]) for each in rows.values()} == {round(tutor, 6)}
    finished = [match.score[0] for match in stored("quits") if not match.faults]
    assert 0 < len(finished) < 10
    assert float(rows["quits"]["solo_score"]) == pytest.approx(sum(finished) / 10)
    assert not {"elo", "tutor_win_rate"} & row.keys()


@pytest.mark.parametrize(("sides", "edge"), [(3, 0.0), (4, 0.6), (8, 0.6)])
def test_the_rates_interval_covers_the_truth(sides, edge):
    """Each side's result is its strength and Gumbel noise, so the entry is ahead of a copy with a known chance."""
    random, truth, covered = np.random.default_rng(1), 1 / (1 + np.exp(-edge)), 0
    for _ in range(1000):
        results = random.gumbel(size=(-(-100 // sides), sides, sides))
        results[:, 0] += edge
        shares = (results[:, :1] > results[:, 1:]).mean(axis=(1, 2))
        _, low, high = win_rate_of(shares, np.zeros(len(shares), bool), sides)
        covered += low <= truth <= high
    assert 930 <= covered <= 975
