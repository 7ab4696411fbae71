"""NumPy's numbers and arrays, wherever a game hands the arena a value."""

import json

import pytest
from small_games import bot, nim

from arena.game import GameError, check_game
from arena.game.finding import find_game
from arena.game.json_session import JsonSession

GAME = """
import numpy as np
from arena.game import Game, Outcome

def value(number):
    return {value}

class Limits:
    max_plays = value(50)

class Cells(Limits, Game):
    sides = value([0, 1])
    has_chance = value(False)
    options = {{"cells": value(4), "weight": value(0.5), "wrap": value(True)}}
    presets = {{"small": {{"cells": value(2)}}}}

    def __init__(self):
        self.stakes_vary = value(True)

    @property
    def max_lead(self):
        return value(100)

    def set_up(self, random):
        self.board, self.mover = [0] * self.options["cells"], 0

    def seat_on_turn(self):
        return value(self.mover)

    def view(self, seat):
        return {{"board": value([self.board]), "by cell": {{value(1): value(0.25)}}, "free": (value(True),)}}

    def legal_plays(self):
        free = [cell for cell, owner in enumerate(self.board) if not owner]
        return [{{"cell": value(cell), "path": value([cell, 1])}} for cell in free]

    def apply(self, play):
        assert type(play["path"]) is type(value([1]))
        self.board[play["cell"]], self.mover = self.mover + 1, 1 - self.mover

    def outcome(self):
        if all(self.board):
            return Outcome(value(self.board[0] - 1), value([self.board[1], 2 * self.board[0]]), value("full"))

    def picture(self, seat):
        return value(str(self.board))

    def own_export_fields(self):
        return {{"board": value(self.board), "mean": value(1.5)}}
"""


def everything_from(command, folder, value):
    """What bots and people get to see of a tournament of the game."""
    folder.mkdir()
    game, out = folder / "cells.py", folder / "out"
    game.write_text(GAME.format(value=value))
    listed = json.loads(command("games", game, "--matches", 2, "--format", "json").stdout)["games"][0]
    flags = ["--game", game, "--option", "cells=6", "--seed", 1, "--matches", 4, "--jobs", 1, "--out", out]
    command("run", "random", bot(folder, "last", "legal[-1]"), *flags)
    command("verify", out, "--game", game)
    matches = [json.loads(line) for line in command("export", out).stdout.splitlines()]
    return (
        json.dumps([listed["options"], listed["presets"]]),
        json.dumps([[match[name] for name in ("winner", "score", "reason", "plays", "board")] for match in matches]),
        command("rerun", out, "1a", "--seat", 0, "--game", game, "--messages").stdout,
        command("replay", out, "1a", "--game", game).stdout,
    )


def test_a_game_in_numpy_plays_just_as_one_in_plain_python(command, tmp_path):
    in_numpy = everything_from(command, tmp_path / "numpy", "np.array(number)[()]")
    assert in_numpy == everything_from(command, tmp_path / "plain", "number")


@pytest.mark.parametrize("kind", ["uint8", "int32", "uint64", "float16", "float32", "longdouble"])
def test_every_width_of_number_can_be_a_score(tmp_path, kind):
    score = f'"last_wins"]], __import__("numpy").array([1, 3], "{kind}"))'
    game = nim(tmp_path, '"last_wins"]])', score, "has_chance = False", "max_lead = 2", '"sticks": 21', '"sticks": 1')
    session = JsonSession(find_game(str(game)).rules, b"")
    session.reply(b'{"take":1}')
    assert json.loads(session.notices(0).splitlines()[-1])["score"] == [1, 3]


def test_a_reply_is_compared_with_the_plays_as_they_were_sent(tmp_path):
    game = nim(tmp_path, '{"take": take}', '{"take": __import__("numpy").int64(take)}')
    session = JsonSession(find_game(str(game)).rules, b"")
    with pytest.raises(session.illegal):
        session.reply(b'{"take":[1]}')


@pytest.mark.parametrize("value", ["object()", "__import__('numpy').array([1j])", "'\\ud800'", "{(1, 2): 3}"])
@pytest.mark.parametrize(
    ("method", "old", "new"),
    [
        ("view", '{"sticks": self.sticks}', '{"sticks": VALUE}'),
        ("legal_plays", '{"take": take}', '{"take": take, "more": VALUE}'),
        ("own_export_fields", "def picture", 'def own_export_fields(self): return {"a": VALUE}\n    def picture'),
    ],
    ids=["view", "plays", "export"],
)
def test_any_other_value_is_the_games_error_and_its_method_is_named(tmp_path, method, old, new, value):
    with pytest.raises(GameError, match=rf"{method}\(\) is not JSON") as caught:
        check_game(str(nim(tmp_path, old, new.replace("VALUE", value))), matches=1)
    assert "Traceback" not in str(caught.value)
