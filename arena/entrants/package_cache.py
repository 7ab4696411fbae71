"""The folder in which all runs share the packages that they have installed, and keeping it within bounds.

    wheels/NAME==VERSION/   one package, unpacked once for everyone
    sets/SET/               hard links to the packages of one entry, which is all that its bot may read
    sets/SET.lock           locked by all who use that set, and dated by its last use
    answers/HASH            for each list of requirements, its set and the lines that were not installed
    draft-*/                work in progress

A wheel, a set or an answer appears and goes by a rename, and only under the cache's lock, so reading needs no lock.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from arena.entrants.installer import disk_usage
from arena.entrants.wheels import SPARE_DISK, link_together
from arena.files.locks import locked
from arena.files.permissions import PRIVATE_FILE, make_private_folder

KEPT_SIZE = 5 << 30
"""Before each installation, the cache is cut down to this, as far as what is in use allows."""


class Holds:
    """The sets that somebody keeps from being removed, until this closes or its process ends."""

    def __init__(self) -> None:
        self._locks: dict[Path, BinaryIO] = {}

    def add(self, folder: Path) -> bool:
        """Hold a set. False if it has gone already."""
        try:
            if folder not in self._locks:
                self._locks[folder] = _lock_of(folder).open("r+b")
            fcntl.flock(self._locks[folder], fcntl.LOCK_SH | fcntl.LOCK_NB)  # filelock's locks have only one holder
        except (FileNotFoundError, BlockingIOError):
            return False
        os.utime(self._locks[folder].fileno())
        return folder.is_dir()

    def close(self) -> None:
        while self._locks:
            self._locks.popitem()[1].close()


class PackageCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.wheels = folder / "wheels"
        self.sets = folder / "sets"
        self.answers = folder / "answers"

    @contextmanager
    def changing(self) -> Iterator[Path]:
        """Wait for the cache's lock, and give a folder for work in progress."""
        for folder in (self._folder.parent, self.wheels, self.sets, self.answers):
            make_private_folder(folder)
        with locked(self._folder / "lock"):
            for stale in self._folder.glob("draft-*"):  # the lock is ours, so whoever made it is dead
                shutil.rmtree(stale, ignore_errors=True)
            with TemporaryDirectory(prefix="draft-", dir=self._folder, ignore_cleanup_errors=True) as draft:
                yield Path(draft)

    def add_set(self, digest: str, wheels: list[Path], draft: Path) -> str:
        """Link the wheels into a set, unless it is there already, and return its name."""
        # One that is made again gets another name, since a process is given access to a folder and not to a name.
        known = (path.name for path in self.sets.glob(f"{digest}-*") if path.is_dir())
        name = next(known, f"{digest}-{os.urandom(4).hex()}")
        _lock_of(self.sets / name).touch(PRIVATE_FILE)
        if not (self.sets / name).exists():
            link_together(wheels, draft / "set")
            (draft / "set").rename(self.sets / name)
        return name

    def make_room(self, needed: int, draft: Path) -> None:
        """Remove the sets that nobody holds, the longest unused first, and the wheels that no set is left with."""
        lacking = needed + SPARE_DISK - shutil.disk_usage(self._folder).free
        excess = max(disk_usage(self._folder) - KEPT_SIZE, lacking)
        if excess > 0:
            excess -= self._remove_loose_wheels(draft)
        for lock in sorted(self.sets.glob("*.lock"), key=os.path.getmtime):
            if excess <= 0:
                break
            excess -= _remove_unless_held(lock.with_suffix(""), draft) + self._remove_loose_wheels(draft)

    def _remove_loose_wheels(self, draft: Path) -> int:
        """Remove those that are in no set. A set has its own links to the files, so this can never harm one."""
        return sum(_remove(wheel, draft) for wheel in list(self.wheels.iterdir()) if not _is_in_a_set(wheel))


def _lock_of(folder: Path) -> Path:
    return folder.with_suffix(".lock")


def _remove_unless_held(folder: Path, draft: Path) -> int:
    with _lock_of(folder).open("r+b") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return 0
        freed = _remove(folder, draft)
        _lock_of(folder).unlink()
        return freed


def _is_in_a_set(wheel: Path) -> bool:
    return any(file.stat().st_nlink > 1 for file in wheel.glob("*.dist-info/METADATA"))


def _remove(folder: Path, draft: Path) -> int:
    """Remove a set or a wheel, and return how many bytes that has freed."""
    freed = disk_usage(folder, linked_files=False)
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(draft / "removed"))
    return freed
