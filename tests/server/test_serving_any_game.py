"""Servers of games with one or many sides, with moves made at once, and with a ranking by score."""

import json
import re
from pathlib import Path

import pytest
from commands import wait_for
from serving import Server
from wide_games import DILEMMA, RACE, prisoner, racer

from arena.results import Results
from arena.server.database import ServerDatabase
from arena.store.reader import Database

QUICK = "game: game.py\nmatches: 4\nprecision: 1000\njobs: 1\nfinal: {matches: 3}\n"

# A file in the server's folder makes the game fail: once at a table with Ann or `fast`, in a check, or in the final.
FAILING = """
    def apply(self, plays):
        if any(play["pace"] in (6, 8) for play in plays.values()) and Path("{folder}/fail-once").exists():
            Path("{folder}/fail-once").unlink(missing_ok=True)
            raise OverflowError
        if {{"pace": 9}} in plays.values() and Path("{folder}/fail-in-" + Path(sys.argv[0]).stem).exists():
            raise ArithmeticError("the organiser's own bug")
"""
# Such a bot passes the check, whose other seats are random, and misbehaves only behind one that is faster than those.
IS_BEHIND = "max(view['gone']) > 5 * view['round']"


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
    wait_for(lambda: "The final has been played" in server.visitor().ask("/").text)
    assert server.visitor().ask("/final/projector.html").status == 200
    return server.table("final.csv")


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    house = {"slow": racer(0), "fast": racer(8), "quits": racer("99 if seat < 3 else 0")}
    folder = tmp_path_factory.mktemp("race")
    game = RACE.replace("\n    def apply(self, plays):\n", FAILING.format(folder=folder))
    server = serve(folder, f"import sys\nfrom pathlib import Path{game}", house)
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


def test_a_benched_version_is_called_that_everywhere_and_displaces_no_other(race, command, tmp_path):
    cid, source = enter(race, "Cid", racer(0)), racer(f"__import__('time').sleep(99) if {IS_BEHIND} else 0")
    (tmp_path / "bot.py").write_text(source)
    number = cid.enter(source.encode())["id"]
    wait_for(lambda: cid.checked(number)["status"] == "benched")
    assert f"/submissions/{number}/retry" in race.needs()
    assert cid.submit("/challenges", rival="slow", matches=4).status == 409
    assert cid.submit(f"/submissions/{number - 1}/restore").status == 303
    assert cid.submit(f"/submissions/{number}/restore").status == 409
    assert "benched" in command("submit", "bot.py", "--to", f"{race.url}/signin#{cid.token}", status=1).stderr
    assert [cid.checked(number + step)["status"] for step in (-1, 0, 1)] == ["playing", "benched", "benched"]
    assert "/retry" not in race.needs()
    race.organiser.submit(f"{race.page_of('Cid')}/withdraw")


def test_a_contest_comes_to_its_winner_though_the_game_fails_at_every_stage(race, command, tmp_path):
    boss, public, log = race.organiser, race.visitor(), race.out / "arena.log"
    (race.folder / "fail-once").touch()
    enter(race, "Odd", racer(f"(sys.exit('a secret of Odd') if seat else 'full') if {IS_BEHIND} else 0"))
    wait_for(lambda: "TypeError" in log.read_text() and "OverflowError" in log.read_text())
    race.newcomer("Unlucky").enter(b"print(")

    # The strongest bot comes in time, and cannot be checked. The final waits for it.
    (race.folder / "fail-in-matches").touch(), (race.folder / "fail-in-final").touch()
    bob = race.newcomer("Bbo")
    number = bob.upload(racer(9).encode()).json["id"]
    with ServerDatabase(race.out) as database:
        wait_for(lambda: "own bug" in race.needs())
        database.execute("UPDATE contest SET closed_at = 1")  # so long ago that only this upload holds the final up
        database.execute("UPDATE submissions SET check_began = NULL")
        wait_for(lambda: database.value("SELECT check_began FROM submissions WHERE id = ?", number))
        assert not database.state().final
    assert bob.ask(f"/api/submissions/{number}").json["status"] == "queued"
    assert "own bug" not in bob.ask(f"/submissions/{number}").text + bob.ask(f"/api/submissions/{number}").text
    boss.submit("/organise/pause")
    (race.folder / "fail-in-matches").unlink()
    assert bob.checked(number)["status"] == "playing"
    boss.submit("/organise/resume")

    wait_for(lambda: "own bug" in race.needs() and "/organise/set-aside" in race.needs())
    assert (boss.ask("/organise/final.csv").status, boss.submit(f"{race.page_of('Ann')}/withdraw").status) == (409, 409)
    assert race.standings()["Bbo"]["matches"] == 0  # the final did not wait for the ladder
    assert "own bug" not in public.ask("/").text + bob.ask("/me").text
    (race.folder / "fail-in-final").unlink()
    rows = final_places(race)
    assert [(row["place"], row["name"]) for row in rows] == [("1", "Bbo"), ("2", "Ann"), ("3", "Odd")]
    assert "own bug" not in race.needs() and "has stopped" not in boss.ask("/organise").text

    boss.submit(f"{race.page_of('Bbo')}/name", name="Bob")
    for page in ("/", "/projector.html", "/final/index.html"):
        wait_for(lambda page=page: "<bdi>Bob</bdi></b> won" in public.ask(page).text)
    assert race.table("final.csv")[0] == rows[0] | {"name": "Bob", "bot": "Bob"}
    command("verify", race.out / "final", "--game", race.folder / "game.py")

    flags = ("--game", race.folder / "game.py", "--against", "random", "--matches", 4, "--jobs", 1, "--out", "grades")
    command("grade", race.out, *flags)
    pages = {re.search("Feedback for (\\w+)", text)[1]: text for text in map(Path.read_text, tmp_path.rglob("*.html"))}
    assert [name for name, text in pages.items() if "a secret of Odd" in text] == ["Odd"]
    assert [name for name, text in pages.items() if re.search(r"\bBob\b", text)] == ["Bob"]
    assert "SyntaxError" in pages["Unlucky"] and "alias</dt>" not in pages["Unlucky"]

    boss.submit("/organise/set-aside", reopen="yes")
    wait_for(lambda: public.ask("/final/index.html").status == 404 and "</b> won" not in public.ask("/").text)
    assert bob.enter(racer(5).encode())["status"] == "playing"
    with Results(race.out / "final-set-aside-1") as kept, Results(race.out) as ladder:
        assert kept.database.settings.seed != ladder.database.settings.seed
        assert list(kept.standings().bot) == ["Bob", "Ann", "Odd"]
    assert "set the final aside" in boss.ask("/organise/log").text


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
        server.organiser.submit("/organise/close")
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
        server.organiser.submit("/organise/close")
        (row,) = final_places(server)
        assert (row["place"], row["wins"]) == ("1", "")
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
