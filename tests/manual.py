"""The manual's pages, and following one as a reader would."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md")))}


class Block(NamedTuple):
    language: str
    text: str
    file: str | None
    """What the paragraph before it says to save it as."""


def blocks(page):
    *parts, _ = re.split(r"^```(\w+)\n(.*?)^```", PAGES[page].read_text(), flags=re.DOTALL | re.MULTILINE)
    found = []
    for before, language, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        saved = re.search(r"[Ss]ave (?:this|it) as `(.+?)`", " ".join(before.strip().rpartition("\n\n")[2].split()))
        found.append(Block(language, text, saved and saved[1]))
    return found


def code_in(page, language):
    return [block.text for block in blocks(page) if block.language == language]


def section_of(page, heading):
    return PAGES[page].read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def commands_in(block):
    """Each command's words, the file that its output goes to, and the output that the block shows for it."""
    if block.language == "sh":
        typed = [(line, "") for line in block.text.splitlines()]
    else:
        typed = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE)
    for line, shown in typed:
        words = shlex.split(line, comments=True)
        yield (words[:-2], words[-1], shown) if {">", ">>"} & {*words} else (words, None, shown)


def follow(page, command, *flags, **own_flags):
    """Save its files, run its commands and its Python, and compare what is printed with what it shows.

    To shorten it, `flags` are added to each run and duel, and `own_flags` to the command that each is named after.
    """
    for block in blocks(page):
        if block.file:
            Path(block.file).write_text(block.text)
        elif block.language == "python" and page == "tutorial":
            _change_the_tutorials_bot(block.text)
        elif block.language == "python":
            exec(block.text, {"__name__": "example"})
        for (program, *arguments), file, shown in commands_in(block) if block.language in ("sh", "console") else ():
            if program == "arena" and "--to" not in arguments:  # that address is made up
                added = own_flags.get(arguments[0], flags if arguments[0] in ("run", "duel") else ())
                done = command(*arguments, *added)
                output = done.stdout if file else done.output
            elif program.startswith("python"):
                output = subprocess.check_output([sys.executable, *arguments], text=True)
            else:
                continue
            if file:
                Path(file).write_text(output)
            if page == "tutorial":  # its deals are random, so its figures and its examples vary
                shown, output = (_without_figures(text) for text in (shown.partition("\n")[0], output))
            assert " ".join(shown.split()).removesuffix("…") in " ".join(output.split())


def _change_the_tutorials_bot(lines):
    bot = Path("mybot.py")
    place = r" *# An idea to try.*\n" if lines.startswith(" ") else r"(?<=, run\n)"
    bot.write_text(re.sub(place, lines, bot.read_text()))


def _without_figures(text):
    """Without an interval too, and what leads up to it, since a bot that won every match has only a bound."""
    return re.sub(r"(?<![@\d])\d[\d.,]*\b", "N", re.sub(r"(: [^:\n]*Elo)? \(95%.*", "", text))
