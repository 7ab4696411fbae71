"""Where submitted bots live: bots/submitted/ of the current folder. Every later release must read this layout.

NAME.py (or NAME.js, NAME/, …) is the current version. .versions/NAME/3/ holds the same for version 3, which
users call NAME@3, a file .origin with the path that it came from, and a file .game with the game that it was checked
in. A bot without that file may play any game. The highest number is a copy of the current version.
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
from pathlib import Path

import msgspec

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
_UNSAFE = re.compile(r'[/\\:*?"<>|]|^[.\- ]|[. ]$|@\d+$|^__(?:pycache__|MACOSX)$')


class SubmittedGame(msgspec.Struct, frozen=True):
    """The game that a bot was submitted for."""

    name: str
    reference: str
    """What `--game` takes to find it, from the folder that holds bots/submitted/."""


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
    if not is_submitted(path):
        return None
    version = path.parent
    if path.parts[-3:-1] == SUBMITTED.parts:
        kept = [each for each in _visible(path.parent / VERSIONS.name / own_name(path)) if each.name.isdecimal()]
        if not kept:
            return None
        version = max(kept, key=lambda each: int(each.name))
    try:
        return msgspec.json.decode((version / GAME).read_bytes(), type=SubmittedGame)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:
        raise InputError(f"{version / GAME} is damaged: delete it, and submit the bot again") from None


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


def store_version(name: str, bot: Path, origin: str | None, game: SubmittedGame | None = None) -> tuple[int, bool]:
    """Make `bot`, named as it will be stored, the current version. Returns its number, and whether that is new."""
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=VERSIONS) as folder:
        staging = Path(folder)
        current = submitted_bots().get(name)
        if current and not any(_same(current, kept) for kept in versions_of(name).values()):
            _add_version(name, current, None, game_of(current), staging)  # someone put it there, or edited it, by hand
        versions = versions_of(name)
        is_new = not versions or not _same(bot, versions[max(versions)])
        number = _add_version(name, bot, origin, game, staging) if is_new else max(versions)
        if origin and not is_new:
            _write_origin(staging, origin).replace(versions[number].with_name(ORIGIN))
        if game and not is_new:
            _write_game(staging, game).replace(versions[number].with_name(GAME))
        if not current or not _same(current, bot):
            _make_current(bot, current, staging)
        return number, is_new


def _add_version(name: str, bot: Path, origin: str | None, game: SubmittedGame | None, staging: Path) -> int:
    version = staging / "version"
    version.mkdir()
    _copy(bot, version)
    if origin:
        _write_origin(version, origin)
    if game:
        _write_game(version, game)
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


def _write_origin(folder: Path, origin: str) -> Path:
    (folder / ORIGIN).write_bytes(os.fsencode(origin) + b"\n")
    return folder / ORIGIN


def _write_game(folder: Path, game: SubmittedGame) -> Path:
    (folder / GAME).write_bytes(msgspec.json.encode(game) + b"\n")
    return folder / GAME


def _copy(bot: Path, folder: Path) -> Path:
    """Without the modes, so that what strangers sent is not left executable."""
    if bot.is_dir():
        return Path(shutil.copytree(bot, folder / bot.name, symlinks=True, copy_function=shutil.copyfile))
    return Path(shutil.copyfile(bot, folder / bot.name))


def _same(one: Path, other: Path) -> bool:
    if one.name != other.name or one.is_dir() != other.is_dir():
        return False
    return content_hash(one) == content_hash(other) if one.is_dir() else one.read_bytes() == other.read_bytes()
