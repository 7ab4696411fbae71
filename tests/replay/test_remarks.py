"""Mistakes and notes in a replay at the terminal."""

import re
from pathlib import Path

from small_games import bot, nim

from arena import api
from arena.game.finding import find_game
from arena.replay.screen import Screen
from arena.store.reader import Database

JUDGE = """def judge(self, view, plays, random):
        return [int((view["sticks"] - play["take"]) % 4 == 0) for play in plays]

    def picture"""


def test_the_key_m_goes_round_the_mistakes_that_the_viewer_may_see(command, monkeypatch, capsys):
    nim(Path(), "def picture", JUDGE, '"sticks": 21', '"sticks": 8')
    bots = [bot(Path(), name, 'legal[0] | {"note": view}') for name in ("one", "other")]
    api.run(bots, game="nim.py", opening=0, matches=2, jobs=1, out="out", chart=False).close()
    command("replay", "out", "1a", "--game", "nim.py", "--review")
    with Database.open(Path("out")) as database:
        screen = Screen(database, find_game("nim.py"), "1a", None)
    keys = iter("mmmmm0mmq")
    monkeypatch.setattr("click.getchar", lambda: next(keys))
    capsys.readouterr()
    screen.step_from(0)
    screens = capsys.readouterr().out.split("q quit")[:-1]

    # Taking one stick is right only from 5 and from 1, and nothing is better from 8 or from 4.
    assert [each.count("|") for each in screens] == [8, 7, 6, 3, 2, 7, 7, 6, 2]
    remarks = [re.findall(r"Seat (\d)'s (\w+)", each) for each in screens]
    assert remarks[5:8] == [[("1", "mistake"), ("1", "note")], [], [("0", "mistake"), ("0", "note")]]
