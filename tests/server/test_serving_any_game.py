"""Servers of games with one or many sides, with moves made at once, and with a ranking by score."""

import csv
import io
import json
import re

import pytest
from commands import wait_for
from serving import Server
from wide_games import DILEMMA, RACE, prisoner, racer

from arena.server.database import ServerDatabase
from arena.store.reader import Database

QUICK = "game: game.py\nmatches: 4\nprecision: 1000\njobs: 1\nfinal: {matches: 3}\n"


def serve(folder, game, house, more=""):
    for name, source in {"game": game, **house}.items():
        (folder / f"{name}.py").write_text(source)
    return Server(folder, f"{QUICK}bots: [{', '.join(f'{name}.py' for name in house)}]\n{more}")


def enter(server, name, source):
    visitor = server.newcomer(name)
    assert visitor.enter(source.encode())["status"] == "playing"
    wait_for(lambda: server.standings().get(name, {}).get("status") == "rated" or " stopped, and" in server.said())
    assert " stopped, and" not in server.said()
    return visitor


def challenge(visitor, **fields):
    """The page of a challenge that is over, and its matches' ids."""
    address = visitor.submit("/challenges", **fields).headers["Location"]
    page = wait_for(lambda: "matches are over" not in (text := visitor.ask(address).text) and text)
    return page, re.findall(r">(\d+[a-p]) ·", page)


def next_position(visitor):
    """The one in which the person is to play, or the last."""
    return wait_for(lambda: ((seen := visitor.ask("/table/position").json).get("legal") or seen["ending"]) and seen)


def play_on(visitor, choice):
    """Returns every position that the person was asked in, and the last."""
    positions = [next_position(visitor)]
    while not positions[-1]["ending"]:
        assert visitor.submit("/table/choice", step=positions[-1]["step"], choice=choice).status == 200
        positions.append(next_position(visitor))
    return positions


def final_places(server):
    server.organiser.submit("/organise/close")
    wait_for(lambda: "The final has been played" in server.visitor().ask("/").text)
    assert server.visitor().ask("/final/projector.html").status == 200
    return list(csv.DictReader(io.StringIO(server.organiser.ask("/organise/final.csv").content.decode("utf-8-sig"))))


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    house = {"slow": racer(0), "fast": racer(8), "quits": racer("99 if seat < 3 else 0")}
    server = serve(tmp_path_factory.mktemp("race"), RACE, house)
    server.ann = enter(server, "Ann", racer(6))
    yield server
    server.stop()


def test_a_challenge_plays_whole_rotations_and_each_match_can_be_watched(race):
    assert race.ann.submit("/challenges", rival="slow", matches=10).status == 400
    page, matches = challenge(race.ann, rival="slow", matches=4)
    assert [match[-1] for match in matches] == list("abcd")
    assert all(race.visitor().ask(f"/replays/{match}.js").status == 200 for match in matches)
    assert race.visitor().ask(f"/replays/{matches[0][:-1]}e.js").status == 404
    own, rival = map(float, re.findall(r"is (\d\.\d\d)", page))
    assert own < 2 < 3 <= rival


def test_a_table_tells_nothing_of_a_step_before_the_persons_own_play_is_in(race):
    def sit_last(opponent):
        with ServerDatabase(race.out) as database:
            database.execute("DELETE FROM tables")
            seats = json.dumps([opponent] * 3 + [None])
            database.execute("INSERT INTO tables (person, seats) SELECT id, ? FROM people WHERE name = 'Ann'", seats)
        return play_on(race.ann, 2)

    slow, fast, quits = map(sit_last, ("slow", "fast", "quits"))
    first, *others = ({**each[0], "table": None, "seats": None, "version": None} for each in (slow, fast, quits))
    assert others == [first, first]
    assert [offer["play"] for offer in first["legal"]] == [{"pace": 0}, {"pace": 1}, {"pace": 2}]
    assert fast[1]["captions"][-1] == [["", seat, f" plays pace {pace}"] for seat, pace in enumerate((8, 8, 8, 2))]
    assert (len(quits), quits[1]["forfeited"], quits[-1]["places"]) == (4, [0, 1, 2], [2, 2, 2, 1])
    assert fast[-1]["places"][3] == 4


def test_an_entrant_that_breaks_check_play_stops_neither_the_ladder_nor_the_final(race):
    # It passes the check, whose other seats are random, and misbehaves only behind a bot that is faster than those.
    enter(race, "Odd", racer("'full' if max(view['gone']) > 5 * view['round'] else 0"))
    wait_for(lambda: "TypeError" in (race.out / "arena.log").read_text())
    enter(race, "Bob", racer(9))
    assert "has stopped" not in race.organiser.ask("/organise").text
    rows = final_places(race)
    assert [row["name"] for row in rows] == ["Bob", "Ann", "Odd"]
    assert float(rows[0]["mean_place"]) < float(rows[2]["mean_place"])


def test_a_ladder_plays_on_after_a_reply_has_made_the_game_fail(tmp_path):
    fails_once = f"""
    def apply(self, plays):
        if {{"pace": 9}} in plays.values() and not Path("{tmp_path}/failed").exists():
            Path("{tmp_path}/failed").touch()
            raise OverflowError
"""
    game = "from pathlib import Path" + RACE.replace("\n    def apply(self, plays):\n", fails_once)
    server = serve(tmp_path, game, {"slow": racer(0), "wild": racer(9)}, "rules: {players: 3}\n")
    try:
        enter(server, "Ann", racer(6))
        wait_for(lambda: "OverflowError" in (server.out / "arena.log").read_text())
        enter(server, "Bob", racer(5))
    finally:
        server.stop()


@pytest.mark.slow
def test_the_dilemma_has_no_chance_and_is_ranked_by_score(tmp_path):
    server = serve(tmp_path, DILEMMA, {"mirror": prisoner("all(view['theirs'][-1:])")})
    try:
        kind, _ = enter(server, "Kind", prisoner(True)), enter(server, "Mean", prisoner(False))
        page, matches = challenge(kind, rival="Mean", matches=2)
        assert (len(matches), re.findall(r"is (\d+)", page)) == (2, ["0", "20"])
        kind.submit("/play", opponent="mirror")
        last = play_on(kind, 1)[-1]
        assert last["score"][last["own_seat"]] == 8
        assert [(row["name"], float(row["score"])) for row in final_places(server)] == [("Mean", 20), ("Kind", 0)]
    finally:
        server.stop()


@pytest.mark.slow
def test_a_solo_task_needs_no_rival_and_no_second_finalist(tmp_path):
    server = serve(tmp_path, RACE, {"slow": racer(0)}, "rules: {players: 1}\n")
    try:
        ann = enter(server, "Ann", racer(9))
        assert len(challenge(ann, matches=2)[1]) == 2
        ann.submit("/play")
        assert play_on(ann, 2)[-1]["score"][0] >= 6
        assert "Elo" not in ann.ask("/me").text + server.organiser.ask("/organise").text
        (row,) = final_places(server)
        with Database.open(server.out / "final") as final:
            scores = [match.score[0] for match in final.matches()]
        assert (row["name"], row["elo"], float(row["score"])) == ("Ann", "", pytest.approx(sum(scores) / 3))
    finally:
        server.stop()


@pytest.mark.parametrize(("final", "players"), [("swiss", 4), ("knockout", 1)])
def test_a_final_that_needs_two_sides_is_refused_at_the_start(command, tmp_path, final, players):
    (tmp_path / "game.py").write_text(RACE)
    (tmp_path / "contest.yaml").write_text(f"game: game.py\nrules: {{players: {players}}}\nfinal: {final}\n")
    assert "two sides" in command("serve", tmp_path / "contest.yaml", "--out", tmp_path / "ladder", status=2).stderr
    assert not (tmp_path / "ladder").exists()
