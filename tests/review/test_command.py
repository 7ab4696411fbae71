"""`arena review`, and its marks in the other commands."""

import gzip
import json
import re
import shlex
import shutil
import zipfile
from pathlib import Path
from textwrap import indent

import pytest
from manual import code_in, follow, section_of
from promises.test_described import keys_in, undescribed
from reviews import ROOT, remarks_in, reviewed
from scripts import script
from small_games import nim
from stored import deals_of, store
from wide_games import RACE

from arena import api
from arena.errors import InputError
from arena.game.finding import find_game
from arena.game.json_session import unpack_plays
from arena.review import judging
from arena.review.mistakes import glaring_mistakes
from arena.scopa import Play, Rules
from arena.sdk import position
from arena.server.app import create_app
from arena.server.contest import load_contest
from arena.server.database import ServerDatabase
from arena.server.http_server import ARRIVED
from arena.server.processes import Setup
from arena.store.reader import Database

SHORT = Rules(target=5)
SKILLS = {"careless": 0.0, "keen": 1.0}
NIM_JUDGE = """def judge(self, view, plays, random):
        print("thinking")
        return [(view["sticks"] - play["take"]) % 4 == 0 or (0, "left a win") for play in plays]

    def picture"""


def opened(command, mistake):
    """The first play that its command shows, and the line under that."""
    lines = command(*shlex.split(mistake["command"])[1:]).stdout.splitlines()
    place = next(place for place, line in enumerate(lines) if re.match(r" *\d+\. ", line))
    return lines[place], lines[place + 1]


def test_a_mistake_is_the_bots_own_stored_play_and_its_command_opens_it(command):
    store(Path("my cup"), SKILLS, pairs=1, rules=SHORT)
    found = reviewed(command, "my cup", "careless", "--deals", 2)
    losses = [mistake["loss"] for mistake in found["mistakes"]]
    assert (found["bot"], found["deals"], losses) == ("careless", 2, sorted(losses, reverse=True))
    assert undescribed(keys_in(found, "made", "better"), section_of("review", "The fields")) == []
    with Database.open("my cup") as database:
        for mistake in found["mistakes"]:
            match = database.match(mistake["match"])
            seat, *made = deals_of(match)[mistake["deal"] - 1].plays[mistake["play"] - 1]
            assert (seat, match.names[seat], Play(*made)) == (mistake["seat"], "careless", Play.of(**mistake["made"]))
            legal = eval(mistake["position"], {"position": position, "Rules": Rules}).legal
            assert Play.of(**mistake["better"]) in set(legal) - {Play(*made)}
    worst = found["mistakes"][0]
    play, mark = opened(command, worst)
    assert play.split()[:3] == [f"{worst['play']}.", "seat", str(worst["seat"])]
    assert worst["kind"] in mark
    assert worst["better_words"] in mark
    assert "mistake" not in command("replay", "my cup", worst["match"], "--seat", (worst["seat"] + 1) % 4).stdout
    printed = command("review", "my cup", "--bot", "careless", "--deals", 2).stdout
    assert all(part in printed for part in (worst["command"], worst["position"], found["caveat"], "import Rules"))


def test_neither_the_jobs_nor_what_is_kept_changes_a_review(command, monkeypatch):
    store(Path("cup"), SKILLS, pairs=1, rules=SHORT)
    first = reviewed(command, "cup", "careless", "--deals", 3)
    assert [path.stat().st_mode & 0o077 for path in (Path("cup/reviews"), *Path("cup/reviews").iterdir())] == [0, 0, 0]
    with monkeypatch.context() as patch:
        patch.setattr(judging, "verdict_on", None)
        assert reviewed(command, "cup", "careless", "--deals", 3) == first
    for path in Path("cup/reviews").iterdir():
        path.write_bytes(path.read_bytes()[:99])
    assert api.review("cup", "careless", deals=3, jobs=2, progress=False) == first

    # Other matches under the same ids have no marks.
    Path("cup/results.db").unlink()
    store(Path("cup"), SKILLS, pairs=1, rules=SHORT, seed="another")
    match = first["mistakes"][0]["match"]
    assert "mistake" not in command("replay", "cup", match).stdout
    assert "mistake" in command("replay", "cup", match, "--review").stdout

    shutil.rmtree("cup/reviews")
    Path("cup/reviews").touch()
    assert "cannot be written" in command("review", "cup", "--bot", "careless", "--deals", 1).stderr


def test_a_copy_of_the_database_is_reviewed_and_the_files_beside_it_are_left_alone(command):
    store(Path("cup"), SKILLS, pairs=1, rules=Rules(target=1))
    shutil.copy("cup/results.db", "copy.db")
    Path("reviews").mkdir(0o755)
    before = Path("reviews").stat().st_mode
    worst = reviewed(command, "copy.db", "careless")["mistakes"][0]
    assert worst["kind"] in opened(command, worst)[1]
    assert (Path("reviews").stat().st_mode, list(Path("reviews").iterdir())) == (before, [])


def test_an_opening_and_a_forfeit_leave_only_the_bots_own_plays(command):
    store(Path("cup"), SKILLS, pairs=2, faults={"careless": 1}, opening=8)
    found = reviewed(command, "cup", "careless")
    with Database.open("cup") as database:
        played = [[match.names[seat] for seat, _, _ in deals_of(match)[0].moves[8:]] for match in database.matches()]
        judge = judging.Judging(database, database.game)
        deals = [deal for match in database.matches() for deal in judge.deals_of(match, database.bots[1])]
    own = [names.count("careless") for names in played if "careless" in names]
    assert (found["deals"], found["decisions"]) == (len(own), sum(own))
    assert min(mistake["play"] for mistake in found["mistakes"]) > 8
    total = sum(verdict.rival.quick_loss for deal in deals for verdict in deal.known.values() if verdict.rival)
    assert found["loss_per_deal"] == pytest.approx(20 * total / sum(own), abs=1e-3)


def test_the_newest_version_is_reviewed_unless_another_is_named(command):
    for version in ("aaa111", "bbb222"):
        store(Path("cup"), SKILLS, pairs=1, rules=Rules(target=1), versions={"careless": version})
    new, old = reviewed(command, "cup", "careless"), reviewed(command, "cup", "careless", "--version", "aa")
    assert (new["version"], new["other_versions"], old["version"]) == ("bbb222", ["aaa111"], "aaa111")
    assert [{mistake["match"][0] for mistake in each["mistakes"]} for each in (old, new)] == [{"1"}, {"2"}]
    assert "bbb222, aaa111" in command("review", "cup", "--bot", "careless", "--version", "c", status=2).stderr
    assert "'careless'?" in command("review", "cup", "--bot", "careless.py", status=2).stderr
    with pytest.raises(InputError, match="deals"):
        api.review("cup", "careless", deals=0)


def test_the_results_of_both_earlier_releases_are_reviewed_unchanged_and_a_site_shows_no_marks(command):
    promises = ROOT / "tests" / "promises"
    Path("first").mkdir()
    Path("first/results.db").write_bytes(gzip.decompress((promises / "format_1/mixed.db.gz").read_bytes()))
    for name in ("stock", "server"):
        zipfile.ZipFile(promises / f"format_2/{name}.zip").extractall(name)
    for folder, bot in {"first": "a", "stock": "first", "server": "random"}.items():
        before = Path(folder, "results.db").read_bytes()
        worst = reviewed(command, folder, bot, "--deals", 2)["mistakes"][0]
        assert worst["kind"] in opened(command, worst)[1]
        assert Path(folder, "results.db").read_bytes() == before

    # The organiser's review is not for the site's visitors.
    with ServerDatabase.open(Path("server")) as database:
        setup = Setup(Path("server").absolute(), load_contest(promises / "format_2/server.yaml"))
        visitor = create_app(setup, database.state(), {}).test_client()
    replay = visitor.get(f"/replays/{worst['match']}.js", environ_base={f"HTTP_{ARRIVED}": "0"})
    assert remarks_in(replay.text) == []


def test_a_report_publishes_the_marks_unless_it_is_anonymous(command, monkeypatch):
    monkeypatch.setattr("arena.report.charts.Charts.render", lambda *_: b"<svg/>")
    store(Path("cup"), SKILLS, pairs=3, rules=Rules(target=1))
    found = reviewed(command, "cup", "careless", "--deals", 3)["mistakes"]
    command("report", "cup", "--replays", 2)
    remarks = remarks_in(Path(f"cup/report/replays/{found[0]['match']}.js").read_text())
    assert {(each["deal"], each["play"]) for each in remarks} == {
        (each["deal"], each["play"]) for each in found if each["match"] == found[0]["match"]
    }
    assert found[0]["link"].replace("&", "&amp;") in Path("cup/report/bots/careless.html").read_text()
    command("report", "cup", "--anonymous", "--out", "public")
    assert [remarks_in(path.read_text()) for path in Path("public/replays").iterdir()] == [[]] * 6
    assert not any("remark=" in path.read_text() for path in Path("public/bots").iterdir())


def test_another_games_judge_serves_a_duel_a_review_and_a_students_page(command, tmp_path):
    game = ("--game", nim(tmp_path, "def picture", NIM_JUDGE))
    Path("ada.py").write_text(script())
    flags = ("--matches", 4, "--jobs", 1, "--seed", 1, "--out")
    duel = json.loads(command("duel", "ada.py", "random", *game, *flags, "duel", "--format", "json").stdout)
    assert "left a win" in opened(command, duel["mistakes"][0])[1]

    found = reviewed(command, "duel", "ada", *game)
    assert all(mistake in found["mistakes"] for mistake in duel["mistakes"])
    errors = set()
    with Database.open("duel") as database:
        for match in database.matches():
            stored, sticks = unpack_plays(match.packed), 21
            for number, made in enumerate(stored["plays"], 1):
                could_win, sticks = sticks % 4, sticks - made["play"]["take"]
                if number > stored["opening"] and match.names[made["seat"]] == "ada" and could_win and sticks % 4:
                    errors.add((match.id, number))
    assert {(mistake["match"], mistake["play"]) for mistake in found["mistakes"]} == errors
    assert (found["unit"], found["loss_per_deal"]) == ("match", len(errors) / 4)

    command("grade", "duel", "--against", "random", *game, "--matches", 2, "--jobs", 1, "--out", "grades")
    page = Path("grades/feedback/ada.html").read_text()
    assert re.search(r'href="#match=\w+&amp;deal=1&amp;remark=\d+&amp;seat=\d">Left a win', page)
    assert '"kind": "mistake"' in page

    nim(tmp_path)
    assert "nim has no judge" in command("review", "duel", "--bot", "ada", *game, status=2).stderr
    assert "add --game" in command("review", "duel", "--bot", "ada", status=2).stderr


def test_a_judge_that_fails_takes_no_verdict_from_a_duel(command, tmp_path):
    game = ("--game", nim(tmp_path, "def picture", NIM_JUDGE.replace('print("thinking")', "1 / 0")))
    done = command("duel", "random", "random", *game, "--matches", 2, "--jobs", 1, "--out", "duel")
    assert done.stdout.startswith("Undecided")
    assert "ZeroDivisionError" in done.stderr
    assert "ZeroDivisionError" in command("review", "duel", "--bot", "random (A)", *game, "--jobs", 2, status=1).stderr


def test_a_judge_whose_process_dies_takes_nothing_from_a_grading(command, tmp_path):
    file = nim(tmp_path, "def picture", NIM_JUDGE.replace('print("thinking")', "import os; os._exit(1)"))
    command("run", "random", "random", "--game", file, "--matches", 2, "--jobs", 1, "--out", "cup")
    with Database.open("cup") as database:
        game = database.settings.game_with_rules(find_game(str(file)))
        played = [(bot, database.matches()) for bot in database.bots.values()]
        assert glaring_mistakes(database, game, played, jobs=2) == [[], []]


def test_plays_made_at_once_are_judged_from_the_same_position_and_stand_ins_are_not(command):
    judge = "def judge(self, view, plays, random): return [play['pace'] - 99 * view['round'] for play in plays]"
    Path("race.py").write_text(f"{RACE}\n    {judge}")
    Path("tired.py").write_text(script('reply = {"pace": 1 if view["round"] < 2 else -1}'))
    game = ("--game", "race.py", "--option", "players=3")
    command("run", "tired.py", "random", *game, "--matches", 3, "--jobs", 1, "--out", "cup")
    found = reviewed(command, "cup", "tired", *game[:2])
    assert found["decisions"] == len(found["mistakes"]) == 2 * found["deals"] > 0
    for mistake in found["mistakes"]:
        assert (mistake["made"], mistake["better"], mistake["loss"]) == ({"pace": 1}, {"pace": 2}, 1)
    shown = command(*shlex.split(found["mistakes"][-1]["command"])[1:]).stdout
    assert shown.count("mistake") == 1


def test_the_manuals_examples_run(command):
    follow("review", command, "--jobs", 1)
    Path("nim.py").write_text(code_in("games", "python")[0] + indent(code_in("review", "python")[0], "    "))
    command("games", "nim.py")
    command("run", "random", "random", "--game", "nim.py", "--matches", 2, "--jobs", 1, "--seed", 1, "--out", "nim")
    assert reviewed(command, "nim", "random", "--game", "nim.py")["kinds"][0]["kind"] == "gave away a win"
