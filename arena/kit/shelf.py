"""Changing bots/submitted/. Each step is a rename, and a bot is among the versions before it is replaced."""

import fcntl
import os
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.entrants.snapshots import content_hash
from arena.entrants.submitted import ORIGIN, SUBMITTED, VERSIONS, submitted_bots, versions_of


@contextmanager
def locked_shelf() -> Iterator[None]:
    """Wait for any other `arena submit` here to finish storing, and make Ctrl-C wait for this one."""
    VERSIONS.mkdir(parents=True, exist_ok=True)
    with (VERSIONS / ".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def shelve(name: str, bot: Path, origin: str | None) -> tuple[int, bool]:
    """Make `bot`, named as it will be stored, the current version. Returns its number, and whether that is new."""
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=VERSIONS) as folder:
        staging = Path(folder)
        current = submitted_bots().get(name)
        if current and not any(_same(current, kept) for kept in versions_of(name).values()):
            _add_version(name, current, None, staging)  # someone put it there, or edited it, by hand
        versions = versions_of(name)
        is_new = not versions or not _same(bot, versions[max(versions)])
        number = _add_version(name, bot, origin, staging) if is_new else max(versions)
        if origin and not is_new:
            _write_origin(staging, origin).replace(versions[number].with_name(ORIGIN))
        if not current or not _same(current, bot):
            _make_current(bot, current, staging)
        return number, is_new


def _add_version(name: str, bot: Path, origin: str | None, staging: Path) -> int:
    version = staging / "version"
    version.mkdir()
    _copy(bot, version)
    if origin:
        _write_origin(version, origin)
    (VERSIONS / name).mkdir(exist_ok=True)
    number = 1 + max((int(path.name) for path in (VERSIONS / name).iterdir() if path.name.isdecimal()), default=0)
    version.rename(VERSIONS / name / str(number))
    return number


def _make_current(bot: Path, current: Path | None, staging: Path) -> None:
    (staging / "new").mkdir()
    copy = _copy(bot, staging / "new")
    if current and (current.name != bot.name or current.is_dir() or bot.is_dir()):
        current.rename(staging / "old")
    copy.replace(SUBMITTED / bot.name)


def _write_origin(folder: Path, origin: str) -> Path:
    (folder / ORIGIN).write_bytes(os.fsencode(origin) + b"\n")
    return folder / ORIGIN


def _copy(bot: Path, folder: Path) -> Path:
    """Without the modes, so that what strangers sent is not left executable."""
    if bot.is_dir():
        return Path(shutil.copytree(bot, folder / bot.name, symlinks=True, copy_function=shutil.copyfile))
    return Path(shutil.copyfile(bot, folder / bot.name))


def _same(one: Path, other: Path) -> bool:
    if one.name != other.name or one.is_dir() != other.is_dir():
        return False
    return content_hash(one) == content_hash(other) if one.is_dir() else one.read_bytes() == other.read_bytes()
