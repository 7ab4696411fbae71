import re

import pytest
from small_games import BRISCOLA, nim
from tools import slow
from wide_games import RACE

from arena.errors import InputError
from arena.game import GameError, check_game
from arena.game.finding import find_game
from arena.game.json_session import JsonSession
from arena.game.storage import Storage

TAKE = 'self.sticks -= play["take"]'
VIEW = 'return {"sticks": self.sticks}'
PICTURE = "def picture"
JUDGE = "def judge(self, view, plays, random): return "
BROKEN = {
    "never ends": ((TAKE, "self.max_plays = 50", "has_chance = False", "max_plays = 50"), "has not ended"),
    "a view with a set": ((VIEW, 'return {"sticks": {1}}'), "not JSON"),
    "a view with NaN": ((VIEW, 'return {"sticks": float("nan")}'), "not JSON"),
    "a view that is a list": ((VIEW, "return [1]"), "JSON object"),
    "chance of its own": (
        (
            VIEW,
            'return {"n": self.n}',
            "self.sticks, self",
            "self.n = __import__('os').urandom(8).hex(); self.sticks, self",
        ),
        "same seed",
    ),
    "chance that it denies": (
        (VIEW, 'return {"n": self.n}', "self.sticks, self", "self.n = random.random(); self.sticks, self"),
        "has_chance",
    ),
    "a position on the class": (
        ("has_chance = False", "seen = []", TAKE, f"{TAKE}; self.seen.append(1)", VIEW, 'return {"n": len(self.seen)}'),
        "same seed",
    ),
    "a view that changes it": (
        (VIEW, "self.looks = getattr(self, 'looks', 0) + 1; return {'n': self.looks}"),
        "looking",
    ),
    "a legal play that fails": ((TAKE, f'{TAKE} + 0 // (play["take"] - 3)'), "ZeroDivisionError"),
    "no legal play": (("if take <= self.sticks", "if take < self.sticks"), "is empty"),
    "plays that are numbers": (('{"take": take} for', "take for"), "JSON object"),
    "the same play twice": (("(1, 2, 3)", "(1, 2, 2)"), "are the same"),
    "a seat that is not there": (("return self.mover", "return self.mover + 1"), "seat_on_turn"),
    "a winner that is no side": (("Outcome(self.sides[", "Outcome(2 + self.sides["), "winner"),
    "a score without a max_lead": (('"last_wins"]])', '"last_wins"]], (1, 0))'), "max_lead"),
    "no picture": (("def picture", "def pictur"), "needs picture"),
    "an attribute that hides a method": (
        ("self.sticks, self", "self.outcome = None; self.sticks, self"),
        "self.outcome hides",
    ),
    "legal plays not returned": (("return [{", "[{"), "returns nothing"),
    "a drawing for no seat": ((PICTURE, f"def drawing(self): pass\n    {PICTURE}"), "TypeError"),
    "a drawing not returned": ((PICTURE, f"def drawing(self, seat): pass\n    {PICTURE}"), "drawing"),
    "a drawing without xmlns": ((PICTURE, f"def drawing(self, seat): return '<svg/>'\n    {PICTURE}"), "xmlns"),
    "a drawing that is no XML": (
        (PICTURE, f"def drawing(self, seat): return '<svg>&</svg>'\n    {PICTURE}"),
        "well-formed",
    ),
    "a judge that reads the match": ((PICTURE, f"{JUDGE}[self.sticks] * len(plays)\n    {PICTURE}"), "only `view`"),
    "a judge that gives one value": ((PICTURE, f"{JUDGE}1\n    {PICTURE}"), "for each of the 3 plays"),
    "a judge that gives NaN": ((PICTURE, f"{JUDGE}[float('nan')] * len(plays)\n    {PICTURE}"), "finite"),
    "a judge with chance of its own": (
        (PICTURE, f"{JUDGE}[__import__('random').random() for _ in plays]\n    {PICTURE}"),
        "other values",
    ),
    "a preset with a misspelt option": (('{"sticks": 9}', '{"stick": 9}'), "'stick'"),
    "a preset that fails": (('{"sticks": 9}', '{"sticks": -1}'), "is empty"),
}


@pytest.mark.parametrize(("game", "matches"), [("scopa", 1), (BRISCOLA, 1), *slow((BRISCOLA, 10))], ids=str)
def test_our_games_conform(game, matches):
    check_game(str(game), matches=matches)


@pytest.mark.slow
def test_partnership_scopa_with_a_stock_conforms():
    game = find_game().configured("scopa", {"players": "4"})
    game.presets = {}
    check_game(game.rules, matches=2)


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_game_is_caught(tmp_path, fault):
    check_game(str(nim(tmp_path)), matches=2)
    changes, finding = BROKEN[fault]
    with pytest.raises(GameError, match=finding):
        check_game(str(nim(tmp_path, *changes)))


def test_a_session_that_takes_plays_that_are_not_legal_is_caught(tmp_path, monkeypatch):
    class Lenient(JsonSession):
        def reply(self, line):
            self.play_listed(0)

    game = find_game(str(nim(tmp_path)))
    monkeypatch.setattr(Storage, "start_session", lambda _, key, leg: Lenient(game.rules, key, leg))
    with pytest.raises(GameError, match="was accepted"):
        check_game(game.rules)


@pytest.mark.parametrize(
    ("changes", "error", "cause"),
    [
        (("class Nim(Game)", "class Nim"), InputError, "defines 0"),
        (("class Nim(Game):", "class Other(Game): pass\nclass Nim(Game):"), InputError, "defines 2"),
        (("def view(self, seat):", "def view(self, seat)"), GameError, "SyntaxError"),
        (("has_chance = False", "sides = (0, 2)"), GameError, "sides"),
        (("has_chance = False", "sides = range(17)"), GameError, "sides"),
        (("has_chance = False", "ranked_by = 'points'"), GameError, "ranked_by"),
        ((PICTURE, f"def name(self): pass\n    {PICTURE}"), GameError, "`name`.*rename"),
        ((PICTURE, f"def __init__(self, size): pass\n    {PICTURE}"), GameError, "`options`"),
        (("class Nim", "import nim\nclass Nim"), GameError, "folder"),
        (('"sticks": 21', '"sticks": [21]'), GameError, "option"),
    ],
)
def test_a_file_that_is_no_game_is_refused_with_the_cause(tmp_path, changes, error, cause):
    with pytest.raises(error, match=cause):
        find_game(str(nim(tmp_path, *changes)))


def test_the_command_tests_a_game(command, tmp_path):
    assert "sticks=21" in command("games", nim(tmp_path)).stdout
    assert "nim.py" in command("games", nim(tmp_path, TAKE, "1 / 0"), status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_notepad_loads_or_says_how_to_save_it(tmp_path, encoding):
    file = nim(tmp_path)
    file.write_text(f"# Niccolò's\n{file.read_text()}", encoding, newline="\r\n")
    if encoding == "utf-8-sig":
        check_game(str(file), matches=1)
    else:
        with pytest.raises(InputError, match="UTF-8"):
            find_game(str(file))


def test_what_a_game_prints_stays_out_of_the_data(tmp_path, capsys):
    check_game(str(nim(tmp_path, TAKE, f"{TAKE}; print('taken')")), matches=1)
    out, err = capsys.readouterr()
    assert (out, "taken" in err) == ("", True)


def test_a_game_can_be_tested_under_other_options(command, tmp_path):
    assert "sticks=5" in command("games", nim(tmp_path), "--matches", 1, "--option", "sticks=5").stdout
    command("games", nim(tmp_path), "--matches", 1, "--option", "sticks=-1", status=1)


@pytest.mark.parametrize(("typed", "status"), [("2.5", 0), ("nan", 2), ("inf", 2)])
def test_an_option_is_a_number_that_json_can_hold(command, tmp_path, typed, status):
    game = nim(tmp_path, '"sticks": 21', '"sticks": 21, "komi": 0.5')
    command("games", game, "--matches", 1, "--option", f"komi={typed}", status=status)


def test_a_free_form_match_may_be_over_before_its_first_play(tmp_path):
    free_form = f"def check_play(self, seat, reply):\n        return reply\n    {PICTURE}"
    check_game(str(nim(tmp_path, '"sticks": 21', '"sticks": 0', PICTURE, free_form)), matches=1)


CHECKS_NOTHING = "def check_play(self, seat, reply):\n        return {}\n    def picture"
SLIPS = {
    "plays_are_public": ("has_chance = False", "has_chance = False; plays_public = False"),
    "KeyError|TypeError": (PICTURE, CHECKS_NOTHING.format("reply")),
    "should raise IllegalPlay": (PICTURE, CHECKS_NOTHING.format('{"take": (1, 2, 3)[reply["take"] - 1]}')),
}


@pytest.mark.parametrize("warning", SLIPS)
def test_a_likely_slip_gets_a_warning(command, tmp_path, warning):
    assert re.search(warning, command("games", nim(tmp_path, *SLIPS[warning])).stderr)


@pytest.mark.parametrize(("attribute", "warns"), [("", True), ("min_score = -99", False)])
def test_negative_scores_need_a_min_score(command, tmp_path, attribute, warns):
    (tmp_path / "race.py").write_text(RACE.replace("[0] * len", "[-30] * len") + f"    {attribute}\n")
    assert ("min_score" in command("games", tmp_path / "race.py").stderr) == warns
