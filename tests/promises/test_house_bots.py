"""A house bot's version changes when its play does, and only then.

When a bot is meant to play otherwise, raise its number and declare its new version in arena/adapters/scopa/house.py,
and give it its line here.
"""

import hashlib
import json
import runpy
import subprocess
import sys

import pytest
from games import random_deal

from arena.adapters.scopa.house import HOUSE_BOTS
from arena.entrants.sources import find_bot
from arena.entrants.workspace import Workspace
from arena.scopa import ALL_PRESETS, PRESETS

PLAY_OF_VERSION = {
    "65b106c7f0c8": "2c54fff15e10f57d",
    "964b2226820b": "15f7324862206eca",
    "7a7d0e699139": "d0e91ee27fe261f6",
    "78cd55b10f9e": "2701ee1433c445a6",
    "77bcd5e8223e": "b116db30aa4593ab",
}
# A search by the clock never repeats itself, so its play is pinned at a number of iterations.
ARGUMENTS = {"ismcts": ["--iterations", "60"], "champion": ["--iterations", "24"]}


def version(reference):
    with Workspace(confined=False) as workspace:
        return workspace.enter(find_bot(reference)).version


def messages(name, presets):
    """Every turn of some random deals under each preset, a seat at a time."""
    for number, rules in enumerate(presets.values()):
        yield {"type": "hello", "protocol": 1, "game": "scopa", "rules": rules._asdict()}
        for seed in range(number % 4, 4 if name in ARGUMENTS else 40, 4):
            turns = [state.view(10**7).message for state in random_deal(seed, rules) if not state.is_over]
            for seat in [number % 4] if name in ARGUMENTS else range(4):
                yield {"type": "match_start", "seat": seat, "seed": seed}
                yield from (turn for turn in turns if turn["view"]["seat"] == seat)


def play_of(name, number):
    presets = ALL_PRESETS if number > 1 else PRESETS  # first versions were pinned before there was a stock
    lines = "".join(json.dumps(message) + "\n" for message in messages(name, presets))
    command = [sys.executable, HOUSE_BOTS[name].path, *ARGUMENTS.get(name, [])]
    replies = subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout
    return hashlib.sha256(str(list(map(json.loads, replies.splitlines()))).encode()).hexdigest()[:16]


@pytest.mark.parametrize(("name", "number"), [(name, bot.number) for name, bot in HOUSE_BOTS.items()])
def test_a_version_stands_for_one_way_of_playing(name, number):
    assert PLAY_OF_VERSION[version(f"{name}@{number}")] == play_of(name, number)


def test_no_two_versions_play_alike():
    assert len(set(PLAY_OF_VERSION.values())) == len(PLAY_OF_VERSION)


@pytest.mark.parametrize(
    ("name", "search", "effort"),
    [
        ("ismcts", "ismcts", (4000, None)),
        ("champion@2", "best_play", (None, 0.05)),
    ],
)
def test_a_search_bots_default_effort_is_part_of_its_play(name, search, effort, monkeypatch):
    asked = []
    monkeypatch.setattr(
        f"arena.search.{search}", lambda view, iterations, think, **_: asked.append((iterations, think))
    )
    monkeypatch.setattr("arena.sdk.run", lambda play: play(None))
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(find_bot(name).path, run_name="__main__")
    assert asked == [effort]


def test_arguments_give_the_versions_that_they_gave():
    assert (version("ismcts --iterations 50"), version("champion --think 20ms")) == ("30884f715a94", "30fb7d4def50")


def test_a_comment_makes_no_new_version(tmp_path, monkeypatch):
    before = version("greedy")
    (tmp_path / "greedy.py").write_text(HOUSE_BOTS["greedy"].path.read_text() + "# a comment\n")
    monkeypatch.setitem(HOUSE_BOTS, "greedy", HOUSE_BOTS["greedy"]._replace(path=tmp_path / "greedy.py"))
    assert version("greedy") == before
