import json
from pathlib import Path

import pytest
from scripts import script, write
from stored import deals_of
from tables import ONE_DEAL

from arena.referee.faults import Fault
from arena.scopa import Play
from arena.store.reader import Database
from arena.store.records import BotRecord, Fixture, MatchRecord, Rotation
from arena.tournament.config import config_for
from arena.tournament.duel import Duel, duel_config

QUICK = ("--rules", "scopone-scientifico", "--seed", 1)


def _review(command, *args, status=0):
    return json.loads(command("duel", *args, *QUICK, "--format", "json", status=status).stdout)


@pytest.mark.slow
def test_the_review_agrees_with_the_stored_matches_up_to_the_verdict(command):
    review = _review(command, "random", "greedy", "--jobs", 2, "--require", "not-weaker", status=1)
    assert (review["verdict"], review["a"]["bot"]) == ("weaker", "random")
    assert review["high"] < 0
    with Database.open(review["folder"]) as database:
        matches = {match.id: match for match in database.matches() if match.fixture.id <= review["matches"] // 2}
    team = {name: [bot.name for bot in match.seats].index("random") for name, match in matches.items()}
    points = [deal.points[team[name]] for name, match in matches.items() for deal in deals_of(match)]
    assert review["a"]["wins"] == sum(match.winner == team[name] for name, match in matches.items())
    assert review["a"]["points"]["scope"] == pytest.approx(sum(each.scope for each in points) / len(points), abs=1e-4)
    assert review["mistakes"]
    for mistake in review["mistakes"]:
        match = matches[mistake["match"]]
        seat, *play = deals_of(match)[mistake["deal"] - 1].plays[mistake["play"] - 1]
        assert (match.seats[seat].name, Play(*play)) == ("random", Play.of(**mistake["made"]))

    assert _review(command, "random", "greedy", "--jobs", 1) == review
    swapped = _review(command, "greedy", "random", "--require", "stronger")
    assert (swapped["verdict"], swapped["folder"], swapped["a"]) == ("stronger", review["folder"], review["b"])


def test_an_undecided_duel_goes_on_and_twins_get_distinct_names(command):
    twins = ("duel", "greedy", "greedy", *QUICK, "--margin", 150, "--jobs", 1)
    assert command(*twins, "--matches", 4, "--require", "not-weaker", status=1).stdout.startswith("Undecided after 4 ")
    again = command(*twins, "--require", "not-weaker")
    assert again.stdout.startswith("There is no difference beyond 150 Elo between greedy (A) and greedy (B)")
    assert "with 4 matches that count" in again.stderr


@pytest.mark.slow
def test_a_broken_bot_gets_no_verdict_and_mending_it_just_works(command):
    for text, problem in (("import nothing_such", "was benched"), (script("1 / 0"), "forfeits too often")):
        shown = command("duel", "greedy", write("mine.py", text), *QUICK, "--jobs", 1).stdout
        assert shown.startswith(f"No verdict: mine {problem}")
        assert "Elo" not in shown
        assert (
            "The fault is reproduced" in command(*shown.split("Reproduce it: arena ")[1].split()[:3], status=1).stdout
        )
    write("mine.py", script('reply = min(legal, key=lambda play: len(play["take"]))'))
    assert _review(command, "greedy", "mine.py", "--jobs", 1)["verdict"] == "stronger"
    assert len(list(Path("results").iterdir())) == 1


def test_a_forfeit_by_a_fails_a_requirement_whatever_the_verdict(command):
    rarely_crashes = script("""
if view["deal"] == 1 and view["play"] < 5 and view["hand"][:2] == ["1d", "1c"]: 1 / 0
reply = max(legal, key=lambda play: len(play["take"]))""")
    review = _review(
        command, write("mine.py", rarely_crashes), "random", "--jobs", 1, "--require", "stronger", status=1
    )
    assert (review["verdict"], review["a"]["forfeits"], review["matches"] - review["counted"]) == ("stronger", 1, 0)


def test_a_rare_forfeit_is_a_loss_in_the_test():
    sides = [BotRecord(bot, name, "", 0, "", (), True, None) for bot, name in ((1, "a"), (2, "b"))]
    duel = Duel(20, ONE_DEAL)

    def add(number, fault=None):
        first = MatchRecord((2, 1), (0, 0), "", b"", (fault,)) if fault else MatchRecord((1, 2), (0, 0), "", b"", ())
        legs = (first, MatchRecord((2, 1), (0, 0), "", b"", ()))
        return duel.add(sides, Rotation(Fixture(number, (1, 2), number, 1), legs, 0))

    assert not add(1, Fault(0, "crash", "", "", "{}"))
    assert duel.outcome == "forfeits"
    last = next(number for number in range(2, 100) if add(number))
    assert (duel.outcome, len(duel.counted), duel.forfeits) == ("stronger", last, {1: 1})
    assert duel.wins == {1: 2 * last - 1, 2: 1}


def test_the_folder_is_the_duels_own_and_follows_the_settings():
    def folder(trust_bots=False, **flags):
        return duel_config("greedy", "random", trust_bots=trust_bots, **flags).folder

    folders = [config_for(["greedy", "random"]).folder, folder(), folder(True), folder(seed="1"), folder(move_time=2.0)]
    assert len(set(folders)) == len(folders)
    assert folder(matches=10, jobs=1) == folder()
