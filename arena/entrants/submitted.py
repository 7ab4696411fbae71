"""Where submitted bots live: bots/submitted/ of the current folder.

NAME.py (or NAME.js, NAME/, …) is the current version. .versions/NAME/3/ holds the same for version 3, which
users call NAME@3; the highest number is a copy of the current one.
"""

import unicodedata
from pathlib import Path

from arena.entrants.recipes import SOURCE_SUFFIXES

SUBMITTED = Path("bots", "submitted")
VERSIONS = SUBMITTED / ".versions"


def own_name(path: Path) -> str:
    """A file's or folder's name without the suffix that says what it is."""
    has_suffix = path.suffix.lower() in (*SOURCE_SUFFIXES, ".zip") and not path.is_dir()
    return unicodedata.normalize("NFC", path.stem if has_suffix else path.name)


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.name != "__pycache__")


def submitted_bots() -> dict[str, Path]:
    return {own_name(path): path for path in _visible(SUBMITTED)}


def versions_of(name: str) -> dict[int, Path]:
    """Every kept version of a submitted bot by number, oldest first."""
    folders = [folder for folder in _visible(VERSIONS / name) if folder.name.isdecimal()]
    return dict(sorted((int(folder.name), path) for folder in folders for path in _visible(folder)))
