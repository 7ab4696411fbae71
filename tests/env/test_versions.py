"""NAME@* and the house bots' versions."""

import json
from pathlib import Path

import pytest
from scripts import script, write

from arena.api import run
from arena.entrants.sources import find_bot, find_bots
from arena.errors import InputError


def names(reference):
    return [(source.default_name, *source.args) for source in find_bots(reference)]


def test_every_submitted_version_enters_one_tournament(command):
    command("submit", write("my bot.py", script()))
    command("submit", write("my bot.py", script("reply = legal[-1]")))
    run(["my bot@*", "my bot@2", "greedy@1"], matches=2, target=1, jobs=1, out="progress", chart=False).close()
    bots = json.loads(command("standings", "progress", "--format", "json").stdout)["bots"]
    assert sorted(bot["bot"] for bot in bots) == ["greedy@1", "my bot@1", "my bot@2"]
    assert len({bot["version"] for bot in bots}) == 3
    assert [bot["matches"] for bot in bots] == [4, 4, 4]
    command("submit", "my bot@*", status=2)
    assert Path("bots/submitted/my bot.py").read_text() == script("reply = legal[-1]")


def test_versions_come_in_order_and_take_arguments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("bots/submitted/mine.py", script())
    assert names("mine@*") == [("mine",)]
    for number in (10, 2):
        write(f"bots/submitted/.versions/mine/{number}/mine.py", script())
    assert names("mine@* --depth 3") == [("mine@2", "--depth", "3"), ("mine@10", "--depth", "3")]
    assert names("champion@*") == [("champion@2",)]
    assert names("other@*") == []
    with pytest.raises(InputError, match="every version"):
        find_bot("mine@*")
    write("mine@home.py", script())
    assert [source.path for source in find_bots("mine@*")] == [Path("mine@home.py").absolute()]


def test_a_house_bot_has_only_its_newest_version():
    numbered = find_bot("champion@2 --think 5ms")
    assert (numbered.is_house, numbered.args, numbered.path) == (True, ("--think", "5ms"), find_bot("champion").path)
    for reference in ("champion@1", "champion@1 --think 5ms", "champion@3"):
        with pytest.raises(InputError, match="champion@2"):
            find_bot(reference)
