"""Reading an entry's requirements.txt. Only packages' names and versions are taken from it."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging import requirements
from packaging.utils import canonicalize_name

from arena.entrants.archives import ARCHIVE_SUFFIXES
from arena.entrants.manifest import Recipe
from arena.entrants.programs import read_source
from arena.referee.faults import BotError
from arena.text import one_line
from arena.units import show_size

MAX_SIZE = 1 << 20
MAX_LINES = 1000
_LONGEST_LINE = 500

_ALWAYS_THERE = {"arena", "scopa-arena", *sys.stdlib_module_names}
"""People list these too, and on an index such a name may be anyone's."""
_FILE_NAME = re.compile(r"(?i)requirements?\.txt(?:\.txt)?")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_HASH = re.compile(r"\s--hash[= ]\S+")
_INDEX_OPTION = re.compile(r"-[if]|--(?:(?:extra-)?index|default-index|find-links|no-index|trusted-host)")


class Line(NamedTuple):
    """One line of a requirements.txt."""

    number: int
    text: str
    """A package with any extras and versions, or else the line as it was typed."""
    package: str
    """As indexes spell it. It is empty if the line names none."""
    refusal: str | None = None


def find_requirements(folder: Path, recipe: Recipe) -> Path | None:
    """The file that lies beside or above the Python program that the recipe runs. Other bots have no use for one."""
    commands = " ".join((*recipe.run, *recipe.build))
    if recipe.run[0].endswith(".sh") or recipe.run[0] in ("sh", "bash"):
        commands += " ".join(read_source(script) for script in folder.rglob("*.sh"))
    if not re.search(r"(?i)\b(?:python[\d.]*|py)\b", commands):
        return None
    programs = [path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in (".py", ".ipynb")]
    places = {Path(), *(parent for program in programs if str(program) in commands for parent in program.parents)}
    for place in sorted(places, key=lambda place: (-len(place.parts), place)):
        files = [path for path in (folder / place).iterdir() if _FILE_NAME.fullmatch(path.name) and path.is_file()]
        if files:
            return min(files, key=lambda path: (path.name != "requirements.txt", path.name))
    return None


def has_requirements(folder: Path) -> bool:
    return any(_FILE_NAME.fullmatch(path.name) for path in folder.rglob("*"))


def read_requirements(file: Path) -> list[Line]:
    """The lines that ask for something on this machine. Raises `BotError` past the limits."""
    if file.stat().st_size > MAX_SIZE:
        raise BotError("start", f"{file.name} is larger than the limit of {show_size(MAX_SIZE)}")
    content = file.read_bytes()
    typed = list(_logical_lines(content.decode(json.detect_encoding(content), errors="replace")))
    if len(typed) > MAX_LINES:
        raise BotError("start", f"{file.name} passes the limit of {MAX_LINES:,} packages")
    return [line for number, text in typed if (line := _parse(number, text))]


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines, without comments, hashes and blank ones. One that ends in a backslash goes on."""
    pieces: list[str] = []
    for number, line in enumerate([*text.splitlines(), ""], 1):
        pieces.append(_COMMENT.sub("", line).strip())
        if pieces[-1].endswith("\\"):
            continue
        joined = " ".join(piece.removesuffix("\\") for piece in pieces)
        if words := _HASH.sub("", joined).split():
            yield number + 1 - len(pieces), " ".join(words)
        pieces = []


def _parse(number: int, text: str) -> Line | None:
    try:
        if len(text) > _LONGEST_LINE:
            raise ValueError
        wanted = requirements.Requirement(text)
        if wanted.marker and not wanted.marker.evaluate():
            return None
    except (ValueError, LookupError, RecursionError):
        return Line(number, one_line(text, 80), "", _why_not_a_package(text))
    package = canonicalize_name(wanted.name)
    if package in _ALWAYS_THERE:
        return None
    if wanted.url or wanted.name.lower().endswith((*ARCHIVE_SUFFIXES, ".whl")):
        return Line(number, one_line(text, 80), package, _why_not_a_package(text))
    wanted.name, wanted.marker = package, None
    if not re.fullmatch(r"[\w.,*+!~<=>\[\]-]+", str(wanted), re.ASCII):  # anything at all may follow ===
        return Line(number, one_line(text, 80), package, _why_not_a_package(text))
    return Line(number, str(wanted), package)


def _why_not_a_package(text: str) -> str:
    if _INDEX_OPTION.match(text):
        return "it names an index, and only the organiser chooses that"
    if "://" in text and "file://" not in text:
        return "it names a URL, and packages come only from the organiser's index: give a name and a version"
    if re.search(r"[/\\@]|^\.|^-[erc]|^--(?:edit|requirement|constraint)|\.(?:whl|zip|tar|t?gz)\b", text):
        return "it names a path, and packages come only from the organiser's index: give a name and a version"
    if text.startswith("-"):
        return "it is an option, and an entry may name only packages"
    return "it is not a package with its versions, such as numpy==2.1.0"
