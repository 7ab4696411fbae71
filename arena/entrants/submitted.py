"""Where submitted bots live: bots/submitted/ of the current folder. Every later release must read this layout.

NAME.py (or NAME.js, NAME/, …) is the current version. .versions/NAME/3/ holds the same for version 3, which
users call NAME@3, and a file .origin with the path that it came from; the highest number is a copy of the current one.
"""

import os
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from arena.entrants.archives import ARCHIVE_SUFFIXES
from arena.entrants.programs import SOURCE_SUFFIXES
from arena.text import one_line

SUBMITTED = Path("bots", "submitted")
VERSIONS = SUBMITTED / ".versions"
ORIGIN = ".origin"
_UNSAFE = re.compile(r'[/\\:*?"<>|]|^[.\- ]|[. ]$|@\d+$|^__(?:pycache__|MACOSX)$')


def own_name(path: Path) -> str:
    """A file's or folder's name without the suffix that says what it is."""
    suffixes = () if path.is_dir() else (*SOURCE_SUFFIXES, *ARCHIVE_SUFFIXES, ".jar")
    suffix = next((suffix for suffix in suffixes if path.name[1:].lower().endswith(suffix)), "")
    return unicodedata.normalize("NFC", path.name[: len(path.name) - len(suffix)])


def name_problem(name: str, house_bots: Collection[str]) -> str | None:
    """Why a bot cannot be stored under this name, on any system."""
    if name.casefold() in house_bots:
        return f"'{name}' is a house bot's name"
    if not name or not name.isprintable() or len(name) > 80 or len(name.encode()) > 200 or _UNSAFE.search(name):
        return (
            f"'{one_line(name, 90)}' cannot be a bot's name, which has 1 to 80 characters, none of "
            '/ \\ : * ? " < > |, no dot or dash first, and no dot or @NUMBER last'
        )
    return None


def is_submitted(path: Path) -> bool:
    """Whether this is the current or an earlier version of a submitted bot, here or in another folder."""
    return path.parts[-3:-1] == SUBMITTED.parts or path.parts[-6:-3] == VERSIONS.parts


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.name != "__pycache__")


def submitted_bots() -> dict[str, Path]:
    return {own_name(path): path for path in _visible(SUBMITTED)}


def versions_of(name: str) -> dict[int, Path]:
    """Every kept version of a submitted bot by number, oldest first."""
    folders = [folder for folder in _visible(VERSIONS / name) if folder.name.isdecimal()]
    return dict(sorted((int(folder.name), path) for folder in folders for path in _visible(folder)))


def origin_of(name: str) -> str | None:
    """Where the bot was last submitted from; None if it was copied in by hand."""
    files = [file for version in versions_of(name).values() if (file := version.with_name(ORIGIN)).is_file()]
    return os.fsdecode(files[-1].read_bytes().removesuffix(b"\n")) if files else None
