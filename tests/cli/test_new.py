import json
import subprocess
from pathlib import Path

import pytest
from scripts import write
from tables import HELLO
from tools import STARTERS, need_tools_for, slow

from arena.entrants.sources import find_bot
from arena.entrants.workspace import Workspace
from arena.referee.limits import Limits
from arena.sdk import position


def _with_news(value):
    """As a later release might send it: in another order, and with unknown fields that hold misleading text."""
    if isinstance(value, dict):
        news = {"note": 'a "type":"hello", ]} \\', "extra": {"type": "hello", "card": "1b", "legal": [], "table": []}}
        return news | {key: _with_news(value[key]) for key in reversed(value)}
    return [_with_news(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize(
    ("language", "bot"),
    [
        ("python", "b.py"),
        ("c", "b.c"),
        *slow(("javascript", "b.js"), ("java", "b"), ("rust", "b.rs"), ("go", "b.go")),
    ],
)
def test_a_starter_passes_the_check_beats_random_and_ignores_what_it_does_not_know(command, language, bot):
    need_tools_for(STARTERS[language])
    assert f"arena check {bot} " in command("new", "b", "--lang", language).stderr
    assert "It repeats itself" in command("check", bot).stdout
    duel = command("duel", bot, "random", "--jobs", 1, "--seed", 1, "--rules", "scopone-scientifico")
    assert duel.stdout.startswith("b is stronger than random")

    messages = [
        {"type": "hello", "protocol": 1, "game": "scopa", "rules": {"name": "scopa-dassi"}},
        {"type": "match_start", "seat": 0, "seed": 1},
        {"type": "turnabout"},
        position(table="4c 6s", hand="4b 10s 9d").message,
    ]
    lines = "".join(json.dumps(_with_news(message), separators=(",", ":")) + "\n" for message in messages)
    with Workspace(confined=True) as workspace:
        program = workspace.prepare(workspace.enter(find_bot(bot)), Limits(), HELLO)
        done = subprocess.run(
            program.argv, cwd=program.folder, env=program.environment, input=lines, capture_output=True, text=True
        )
    ready, reply = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, ready, reply["card"], reply["take"]) == (0, {"ready": True}, "10s", ["4c", "6s"])


@pytest.mark.parametrize(
    ("name", "file"), [("a.js", "a.js"), ("my bots/è.v2", "my bots/è.v2.py"), ("a.java", "a/Bot.java")]
)
def test_the_name_may_hold_a_folder_and_a_suffix(command, name, file):
    command("new", name)
    assert [path for path in Path().rglob("*") if path.is_file()] == [Path(file)]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["mine"], "mine.py already exists"),
        (["greedy"], "a house bot's name"),
        (["a@1"], "cannot be a bot's name"),
        (["."], "cannot be a bot's name"),
        (["x.c", "--lang", "java"], "--lang asks for java"),
        (["mine.py/x"], "cannot write"),
    ],
)
def test_new_refuses_and_overwrites_nothing(command, arguments, problem):
    mine = write("mine.py", "my work")
    assert problem in command("new", *arguments, status=2).stderr
    assert (list(Path().iterdir()), mine.read_text()) == ([mine], "my work")
