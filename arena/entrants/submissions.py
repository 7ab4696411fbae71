"""Where submitted bots live: bots/submitted/ of the current folder. Every later release must read this layout.

NAME.py (or NAME.js, NAME/, …) is the current version. .versions/NAME/3/ holds the same for version 3, which
users call NAME@3, a file .origin with the path that it came from, a file .details with its arguments, date and note,
and a file .game with the game that it was checked in. A bot without that file may play any game. The highest number is
a copy of the current version.
Each change is a rename, and a bot is among the versions before it is replaced.
"""

import os
import re
import shutil
import signal
import tempfile
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from arena.entrants.archives import ARCHIVE_SUFFIXES
from arena.entrants.programs import SOURCE_SUFFIXES
from arena.entrants.snapshots import content_hash
from arena.errors import InputError
from arena.files.locks import locked
from arena.files.permissions import make_private_folder, tighten
from arena.text import one_line

SUBMITTED = Path("bots", "submitted")
VERSIONS = SUBMITTED / ".versions"
ORIGIN = ".origin"
GAME = ".game"
DETAILS = ".details"
_UNSAFE = re.compile(r'[/\\:*?"<>|]|^[.\- ]|[. ]$|@\d+$|^__(?:pycache__|MACOSX)$')


class SubmittedGame(msgspec.Struct, frozen=True):
    """The game that a bot was submitted for."""

    name: str
    reference: str
    """What `--game` takes to find it, from the folder that holds bots/submitted/."""


class Details(msgspec.Struct, frozen=True):
    """What a version was submitted with. Release 1.1 kept none of this."""

    args: tuple[str, ...] = ()
    date: datetime | None = None
    note: str | None = None


_Kept = TypeVar("_Kept", SubmittedGame, Details)


def own_name(path: Path) -> str:
    """A file's or folder's name without the suffix that says what it is."""
    suffixes = () if path.is_dir() else (*SOURCE_SUFFIXES, *ARCHIVE_SUFFIXES, ".jar")
    suffix = next((suffix for suffix in suffixes if path.name[1:].lower().endswith(suffix)), "")
    return unicodedata.normalize("NFC", path.name[: len(path.name) - len(suffix)])


def name_problem(name: str, house_bots: Collection[str]) -> str | None:
    """Why a bot cannot be stored under this name, on any system."""
    if name.casefold() in map(str.casefold, house_bots):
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


def game_of(path: Path) -> SubmittedGame | None:
    """The game of the submitted bot, or the version of one, that lies at this path."""
    return _kept_with(path, GAME, SubmittedGame)


def details_of(path: Path) -> Details:
    """What the bot at this path was submitted with. They are empty if it is no submitted bot."""
    return _kept_with(path, DETAILS, Details) or Details()


def _kept_with(path: Path, file: str, kind: type[_Kept]) -> _Kept | None:
    if not is_submitted(path):
        return None
    version = path.parent
    if path.parts[-3:-1] == SUBMITTED.parts:
        kept = [each for each in _visible(path.parent / VERSIONS.name / own_name(path)) if each.name.isdecimal()]
        if not kept:
            return None
        version = max(kept, key=lambda each: int(each.name))
    try:
        return msgspec.json.decode((version / file).read_bytes(), type=kind)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:
        raise InputError(f"{version / file} is damaged: delete it, and submit the bot again") from None


@contextmanager
def locked_submissions() -> Iterator[None]:
    """Wait for any other `arena submit` here to finish storing, and make Ctrl-C wait for this one."""
    make_private_folder(SUBMITTED)
    make_private_folder(VERSIONS)
    with locked(VERSIONS / ".lock"):
        before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def store_version(
    name: str, bot: Path, origin: str | None, game: SubmittedGame | None = None, details: Details | None = None
) -> tuple[int, bool]:
    """Make `bot`, named as it will be stored, the current version. Returns its number, and whether that is new."""
    details = details or Details()
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=VERSIONS) as folder:
        staging = Path(folder)
        current = submitted_bots().get(name)
        if current and not any(_same(current, kept) for kept in versions_of(name).values()):
            # Someone put it there, or edited it, by hand.
            _add_version(name, current, _beside(None, game_of(current), Details(details_of(current).args)), staging)
        versions = versions_of(name)
        last = versions.get(max(versions, default=0))
        if last and _same(bot, last) and (kept := details_of(last)).args == details.args:
            number, is_new = max(versions), False
            for file, content in _beside(origin, game, replace(kept, note=details.note or kept.note)).items():
                (staging / file).write_bytes(content)
                (staging / file).replace(last.with_name(file))
        else:
            number, is_new = _add_version(name, bot, _beside(origin, game, details), staging), True
        if not current or not _same(current, bot):
            _make_current(bot, current, staging)
        return number, is_new


def _beside(origin: str | None, game: SubmittedGame | None, details: Details) -> dict[str, bytes]:
    """The files that lie beside a version's own."""
    lines = {
        ORIGIN: os.fsencode(origin) if origin else None,
        GAME: msgspec.json.encode(game) if game else None,
        DETAILS: msgspec.json.encode(details),
    }
    return {file: line + b"\n" for file, line in lines.items() if line}


def _add_version(name: str, bot: Path, beside: dict[str, bytes], staging: Path) -> int:
    version = staging / "version"
    version.mkdir()
    _copy(bot, version)
    for file, content in beside.items():
        (version / file).write_bytes(content)
    (VERSIONS / name).mkdir(exist_ok=True)
    number = 1 + max((int(path.name) for path in (VERSIONS / name).iterdir() if path.name.isdecimal()), default=0)
    version.rename(VERSIONS / name / str(number))
    return number


def _make_current(bot: Path, current: Path | None, staging: Path) -> None:
    (staging / "new").mkdir()
    copy = _copy(bot, staging / "new")
    tighten([copy])  # bots/submitted may be a link to a folder that others can enter
    if current and (current.name != bot.name or current.is_dir() or bot.is_dir()):
        current.rename(staging / "old")
    copy.replace(SUBMITTED / bot.name)


def _copy(bot: Path, folder: Path) -> Path:
    """Copy a bot into `folder` without its modes, so that what strangers sent is not left executable."""
    if bot.is_dir():
        return Path(shutil.copytree(bot, folder / bot.name, symlinks=True, copy_function=shutil.copyfile))
    return Path(shutil.copyfile(bot, folder / bot.name))


def _same(one: Path, other: Path) -> bool:
    if one.name != other.name or one.is_dir() != other.is_dir():
        return False
    return content_hash(one) == content_hash(other) if one.is_dir() else one.read_bytes() == other.read_bytes()
