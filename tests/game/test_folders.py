"""A game that is a folder."""

import json
import os
import pickle
import re
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pytest
from commands import wait_for
from serving import Server
from small_games import CYCLES, NIM, bot

from arena import api
from arena.errors import InputError
from arena.game import GameError
from arena.game.finding import find_game
from arena.game.json_session import JsonSession
from arena.game.reloading import SentGame
from arena.report.web.rules_page import rules_html
from arena.results import Results

pytestmark = pytest.mark.usefixtures("no_charts")

RULES = "import heap\n" + NIM.replace('self.options["sticks"]', "heap.size()")
HEAP = """
from pathlib import Path

def size():
    from parts.extra import EXTRA  # only when a match begins
    return int(Path(__file__).with_name("size.txt").read_text()) + EXTRA
"""


def folder(path, files=()):
    """Nim with 9 sticks, a number that takes a helper, a package and a data file to find."""
    usual = {"game.py": RULES, "heap.py": HEAP, "parts/extra.py": "EXTRA = 1", "size.txt": "8"}
    for name, text in (usual | dict(files)).items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    (path / "bots").mkdir(exist_ok=True)
    bot(path / "bots", "timid")
    return path


def sticks(game):
    with JsonSession(game.rules, b"") as session:
        return session.match.sticks


def test_helpers_of_one_name_do_not_mix_and_later_edits_change_nothing(tmp_path):
    one = find_game(str(folder(tmp_path / "one")))
    other = find_game(str(folder(tmp_path / "other", {"parts/extra.py": "EXTRA = 20"})))
    folder(tmp_path / "one", {"parts/extra.py": "EXTRA = 2", "size.txt": "10"})
    assert [sticks(game) for game in (one, other, find_game(str(tmp_path / "one")), one)] == [9, 28, 12, 9]
    assert not {"heap", "parts", "game"} & sys.modules.keys()


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        *[(name, True) for name in ("game.py", "heap.py", "parts/extra.py", "size.txt", "maps/new.yaml")],
        *[(name, False) for name in ("rules.md", "README.md", "starter.py", "starter/bot.py", "bots/new.py")],
        *[(name, False) for name in ("__pycache__/heap.pyc", ".git/HEAD", "parts/.DS_Store", "game.py~")],
    ],
)
def test_the_version_follows_the_files_of_the_rules(tmp_path, name, counts):
    before = find_game(str(folder(tmp_path))).version
    (tmp_path / name).parent.mkdir(exist_ok=True)
    with (tmp_path / name).open("a") as file:
        file.write("\n")
    assert (find_game(str(tmp_path)).version != before) == counts


def test_a_tournament_in_the_games_own_folder_resumes_and_keeps_a_copy(command, tmp_path):
    folder(tmp_path, {"cup.yaml": "game: .\nbots: [timid, random]\nmatches: 2\njobs: 1\nseed: a secret of the cup\n"})
    api.run("cup.yaml").close()
    folder(tmp_path, {"rules.md": "Take *few*.", "cup.yaml": Path("cup.yaml").read_text().replace("2", "4")})
    api.run("cup.yaml").close()
    (copy,) = Path("results/cup").glob("game-*")
    kept = {"game.py", "heap.py", "parts/extra.py", "size.txt", "rules.md", "bots/timid.py"}
    assert set(zipfile.ZipFile(copy).namelist()) == kept
    Path("size.txt").write_text("30")
    assert "folder has the hash" in command("run", "cup.yaml", status=2).stderr
    assert "Verified 4 matches" in command("verify", "results/cup", "--game", copy).stdout
    assert "No fault" in command("rerun", "results/cup", "1a", "--seat", 1, "--game", copy).stdout
    command("report", "results/cup", "--replays", 0, "--game", copy)
    assert "Take <em>few</em>." in Path("results/cup/report/index.html").read_text()


def test_results_never_run_a_folder_that_they_name(command, tmp_path):
    folder(tmp_path / "mine")
    api.run(["timid", "random"], game="mine", matches=2, jobs=1, out="out").close()
    trap = folder(tmp_path / "out" / "trap", {"heap.py": f"open({str(tmp_path / 'ran')!r}, 'w').close()"})
    archive = shutil.make_archive("out/trap", "zip", trap)
    shutil.copytree(trap, "nim")
    for name, is_file in (("nim", True), ("nim", False), ("out/trap", False), (archive, False)):
        with closing(sqlite3.connect("out/results.db")) as database, database:
            record = "json_set(settings, '$.game.name', ?, '$.game.is_file', json(?))"
            database.execute(f"UPDATE tournament SET settings = {record}", [name, json.dumps(is_file)])
        command("standings", "out")
        command("verify", "out", status=2)
    assert not Path("ran").exists()


def test_a_bot_reads_the_rules_only_if_it_was_handed_them(command, tmp_path):
    game = folder(tmp_path / "nim")
    copy = Path(sys.modules[type(find_game("nim").rules).__module__].__file__).parent
    for name, where in (("original", game), ("copy", copy)):
        bot(game / "bots", name, f"open({str(where / 'size.txt')!r}) and legal[0]")
        assert "PermissionError" in command("check", name, "--game", "nim", status=1).stdout

    (game / "starter").mkdir()
    for name in ("game.py", "heap.py"):
        (game / "starter" / name).symlink_to(f"../{name}")
    bot(game / "starter", "bot", '__import__("game").Outcome.by_score(1, 2).winner and legal[0]')
    command("new", "searcher", "--game", "nim")
    assert Path("searcher/game.py").read_text() == RULES
    command("check", "searcher", "--game", "nim")


def test_a_folder_that_every_bot_could_read_is_refused(command, tmp_path, monkeypatch):
    folder(tmp_path / "lib" / "nim")
    monkeypatch.setattr("arena.entrants.workspace.runtime_paths", lambda: (str(tmp_path / "lib"),))
    assert "bots could read" in command("run", "--game", "lib/nim", status=2).stderr


def test_its_house_bots_play_by_default_and_keep_their_names_in_public(command, tmp_path):
    folder(tmp_path / "nim")
    bot(tmp_path, "private")
    command("submit", "private.py", "--game", "nim")
    assert "house bot's name" in command("submit", "private.py", "--name", "timid", "--game", "nim", status=2).stdout
    api.run(game="nim", matches=2, jobs=1, out="out").close()
    with Results("out", anonymous=True) as results:
        names = set(results.standings().bot)
    assert (len(names), names & {"random", "timid", "private"}) == (3, {"random", "timid"})

    Path("t.yaml").write_text("bots: [timid, random]")
    api.run("t.yaml", game="nim", matches=2, jobs=1).close()
    assert "timid" in command("run", "t.yaml", status=2).stderr


def test_it_is_sent_whole_to_a_process_that_leaves_no_copy_behind(tmp_path):
    sent = SentGame.of(find_game(str(folder(tmp_path / "nim"))))
    shutil.rmtree(tmp_path / "nim")
    code = (
        "import pickle, sys; game = pickle.load(sys.stdin.buffer).load().rules; game.set_up(None); print(game.sticks)"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(sent), env=environment) == b"9\n"
    assert list(tmp_path.iterdir()) == []


def test_mistakes_are_named_where_their_author_will_find_them(tmp_path):
    with pytest.raises(InputError, match=r"no game\.py"):
        find_game(str(tmp_path))
    with pytest.raises(GameError, match=re.escape(f'{tmp_path / "heap.py"}", line 1')):
        find_game(str(folder(tmp_path, {"heap.py": "1 / 0"})))
    with pytest.raises(GameError, match="give its folder"):
        find_game(str(tmp_path / "game.py"))
    with pytest.raises(InputError, match=r"rename bots/my bot\.py"):
        find_game(str(folder(tmp_path, {"bots/my bot.py": ""})))


def test_a_rules_page_runs_nothing_and_loads_nothing():
    html = rules_html(
        "# Title\n<script>alert(1)</script>\n\n<img src=x onerror=alert(1)>\n\n"
        "![<b>map</b>](https://example.org/map.png) [bad](javascript:alert(1)) [good](https://example.org)\n\n"
        "| a |\n|--:|\n| 1 |"
    )
    assert set(re.findall(r"<(\w+)", html)) == {"h2", "p", "a", "table", "thead", "tbody", "tr", "th", "td"}
    assert set(re.findall(r"<\w+ ([^>]*)>", html)) == {'href="https://example.org"', 'class="align-right"'}


@pytest.mark.slow
def test_a_ladder_shows_its_rules_and_plays_the_starter_that_it_hands_out(tmp_path, monkeypatch):
    game = shutil.copytree(CYCLES, tmp_path / "cycles")
    (game / "starter").mkdir()
    (game / "starter.py").rename(game / "starter" / "bot.py")
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    server = Server(tmp_path, "game: cycles\nrules: {players: 2, size: 8}\nmatches: 4\nprecision: 1000\njobs: 1\n")
    try:
        ada = server.newcomer("ada")
        assert "<code>heads</code>" in ada.ask("/contest").text
        assert '//   "heads": [[' in ada.ask("/starters/c").text
        starter = ada.ask("/starters/python").content
        assert zipfile.ZipFile(BytesIO(starter)).namelist() == ["starter/bot.py"]
        assert ada.enter(starter, "starter.zip")["status"] == "playing"
        wait_for(lambda: server.standings().get("ada", {}).get("matches"))
        assert set(server.standings()) == {"ada", "random", "roomy"}
    finally:
        server.stop()
    assert list((tmp_path / "tmp").glob("arena-game-*")) == []
