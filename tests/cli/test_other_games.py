"""Starting and submitting bots for other games than the default."""

import json
import shutil
from pathlib import Path

import pytest
from small_games import BRISCOLA, bot, nim
from tools import STARTERS, need_tools_for, slow

from arena.entrants.submissions import SUBMITTED, VERSIONS
from arena.errors import InputError
from arena.tournament.config import config_for


def field(*arguments, **flags):
    config = config_for(arguments, **flags)
    return config.game.name, [each.default_name for each in config.bots]


def test_a_submitted_bot_plays_its_own_game_and_no_other(command, tmp_path):
    command("submit", bot(tmp_path, "taker", "legal[view['sticks'] * 0]"), "--game", nim(tmp_path))
    assert field() == ("nim", ["random", "taker"])
    assert field("taker@*", "random") == ("nim", ["taker@1", "random"])
    command("check", "taker")
    command("duel", "taker@1", "random", "--matches", 2, "--jobs", 1)
    listed = json.loads(command("bots", "--format", "json").stdout)["bots"]
    assert [(each["bot"], each["game"]) for each in listed] == [("random", "nim"), ("taker", "nim")]

    command("submit", bot(tmp_path, "first"), "--game", BRISCOLA)
    with pytest.raises(InputError, match=r"--game.*briscola\.py, nim\.py"):
        field()
    assert field(game="nim.py") == ("nim", ["random", "taker"])
    command("submit", "first.py")
    assert field() == ("scopa", ["random", "greedy", "expert", "first"])
    Path("t.yaml").write_text("bots: [greedy, bots/submitted/*]")
    assert field("t.yaml") == ("scopa", ["greedy", "first"])
    assert "submitted for nim" in command("run", "taker", "greedy", "--game", "scopa", status=2).stderr


def test_a_bot_that_remembers_no_game_plays_any(command, tmp_path):
    command("submit", bot(tmp_path, "old"), "--game", nim(tmp_path))
    (VERSIONS / "old" / "1" / ".game").unlink()
    shutil.copy("old.py", SUBMITTED / "copied.py")
    assert field() == ("scopa", ["random", "greedy", "expert", "copied", "old"])
    assert field(game="nim.py") == ("nim", ["random", "copied", "old"])


@pytest.mark.parametrize("language", ["python", "c", *slow("javascript", "java", "rust", "go")])
def test_a_starter_shows_a_real_turn_however_long_and_odd(command, tmp_path, language):
    need_tools_for(STARTERS[language])
    odd = r'''{"k" * size: 'é\\\n*/"""' * 99 for size in range(1, 400)}'''
    game = nim(tmp_path, '{"sticks": self.sticks}', '{"sticks": self.sticks} | ' + odd)
    command("new", "made/b", "--lang", language, "--game", game)
    (file,) = (path for path in Path("made").rglob("*") if path.is_file())
    text = file.read_text()
    assert ('"sticks": 1' in text, '{"take": 3}' in text, len(text) < 8000) == (True, True, True)
    command("check", file, "--game", game)
