"""The tutorial and the page on bots, followed as a reader would."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from arena.entrants.manifest import Recipe, read_manifest
from arena.entrants.submissions import versions_of

DOCS = Path(__file__).parents[2] / "docs"


def _blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


def test_the_tutorial_goes_from_a_new_bot_to_a_proven_improvement(command):
    for language, text in _blocks("tutorial.md"):
        if language == "python" and text.startswith(" "):
            bot = Path("mybot.py")
            bot.write_text(re.sub(r" *# An idea to try.*\n", text, bot.read_text()))
        elif language == "python":
            Path("try_mybot.py").write_text(text)
        for line, promised in re.findall(r"^\$ (.*)\n(.*)", text, re.MULTILINE):
            program, *arguments = shlex.split(line)
            if program == "arena":
                shown = command(*arguments).output
            else:
                shown = subprocess.check_output([sys.executable, *arguments], text=True)
            assert promised.removesuffix("…") in shown
    assert list(versions_of("mybot")) == [1, 2]


def test_the_examples_on_writing_a_bot_work(tmp_path, capsys):
    blocks = _blocks("bots.md")
    exec("\n".join(text for language, text in blocks if language == "python"), {"__name__": "example"})
    assert "Played(seat=" in capsys.readouterr().out
    (tmp_path / "bot.yaml").write_text(dict(_blocks("entries.md"))["yaml"])
    assert read_manifest(tmp_path / "bot.yaml", "deep") == Recipe(("out/deep", "--fast"), ("sh", "-c", "make"), "deep")
