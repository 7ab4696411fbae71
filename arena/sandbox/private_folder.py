"""The throwaway folder in which one process of a bot may write, and how much it holds."""

import contextlib
import hashlib
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

from arena.sandbox.stand_ins import StandIns
from arena.sandbox.supervisor import remove_tree

MAX_NEW_FILES = 2000
_COPIED = 2 << 20
"""So much of a bot is simply copied, the smallest files first. That takes about a millisecond."""
_MANY_FILES = 50
"""A folder with more is worth keeping for another process: to look at a file takes a twentieth of making it."""
_SPARE_FOLDERS = 32
_A_YEAR_NS = 365 * 86_400 * 10**9
_MAPPED_FILES = 4
"""A deleted file that only a memory map keeps alive cannot be measured. So many of them use up the allowance."""


class Growth(NamedTuple):
    """How much more a folder holds than it did at the start. Files count by their length, even if they are sparse."""

    size: int
    files: int


class PrivateFolder:
    """Holds `bot`, a copy of the bot's files that is its working folder and its home, and `tmp`.

    Landlock does not stop a process from learning whether a path exists. So the name of `root` cannot be guessed, and
    no bot may list the folder that it lies in.
    """

    def __init__(self, source: str, parent: str, allowance: int) -> None:
        self.source = source
        self.root = f"{os.path.realpath(parent)}/private-{os.urandom(16).hex()}"
        self.home = f"{self.root}/bot"
        self.temporary = f"{self.root}/tmp"
        self.allowance = allowance
        """How many bytes it may grow by."""
        self.largest_file = allowance
        """The length that any one file may reach."""
        self.stand_ins = StandIns()
        self._start = Growth(0, 2)
        self._first_state: bytes | None = None

    @property
    def has_many_files(self) -> bool:
        return self._start.files > _MANY_FILES

    def fill(self) -> None:
        folders = [self.root, self.home, self.temporary]
        for folder in folders:
            os.mkdir(folder, 0o700)
        files = []
        for entry in _entries(self.source):
            path = self.home + entry.path.removeprefix(self.source)
            size = _size(status := entry.stat(follow_symlinks=False))
            self._start = Growth(self._start.size + size, self._start.files + 1)
            if entry.is_symlink():  # only a build without the sandbox can leave one
                shutil.copyfile(entry, path, follow_symlinks=False)
            elif entry.is_dir():
                os.mkdir(path)
                folders.append(path)
            else:
                files.append((size, entry.path, path, status))
        total = 0
        for size, original, path, status in sorted(files):
            total += size
            self.largest_file = self.allowance + size
            _make_file(path, status, original if total <= _COPIED else None)
            if total > _COPIED:
                self.stand_ins.add(original, path)
        if self.has_many_files:
            for folder in folders:
                _set_times(folder, time.time_ns())
            self._first_state = self._state()

    def is_untouched(self) -> bool:
        """Whether it shows no trace of a process: every name, inode, length and time is as `fill` left it."""
        try:
            return self._state() == self._first_state
        except OSError:
            return False

    def _state(self) -> bytes:
        statuses = {entry.path: entry.stat(follow_symlinks=False) for entry in _entries(self.root)}
        statuses[self.root] = os.stat(self.root)
        state = [
            (path, each.st_ino, each.st_size, each.st_atime_ns, each.st_mtime_ns, each.st_ctime_ns)
            for path, each in statuses.items()
        ]
        source_made = os.stat(self.source).st_ctime_ns  # a bot may be built anew in the same place
        return hashlib.sha256(repr((state, source_made)).encode()).digest()

    def growth(self, pid: int) -> Growth:
        """Counting the deleted files that the process keeps alive. Raises `OSError` if it has hidden some."""
        size, files = -self._start.size, -self._start.files
        for entry in _entries(self.root):
            with contextlib.suppress(FileNotFoundError):
                size += _size(entry.stat(follow_symlinks=False))
            files += 1
            if files > MAX_NEW_FILES:
                break
        still_open, mapped = _deleted_files(pid, os.path.basename(self.root))
        size += sum(still_open.values()) + len(mapped - still_open.keys()) * (self.allowance // _MAPPED_FILES)
        return Growth(size, files)

    def remove(self) -> None:
        remove_tree(self.root)


class SpareFolders:
    """Those of processes that ended without ever opening a file for writing, kept for the same bots' next ones."""

    def __init__(self) -> None:
        self._folders: list[PrivateFolder] = []

    def add(self, folder: PrivateFolder) -> None:
        self._folders.append(folder)
        if len(self._folders) > _SPARE_FOLDERS:
            self._folders.pop(0).remove()

    def take(self, source: str, allowance: int) -> PrivateFolder | None:
        for folder in [each for each in self._folders if (each.source, each.allowance) == (source, allowance)]:
            self._folders.remove(folder)
            if folder.is_untouched():  # the arena does not hear when a process renames or deletes a file
                return folder
            folder.remove()
        return None

    def remove(self) -> None:
        while self._folders:
            self._folders.pop().remove()


def _make_file(path: str, like: os.stat_result, original: str | None) -> None:
    """Without an original to copy, it is only a hole of the right length. `shutil.copy2` takes twice as long."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, like.st_mode), "wb") as copy:
        if original:
            with open(original, "rb", buffering=0) as file:
                copy.write(file.read())
            copy.flush()
        else:
            copy.truncate(like.st_size)
        _set_times(copy.fileno(), like.st_mtime_ns)


def _set_times(file: str | int, modified_ns: int) -> None:
    """Linux, as it is usually mounted, records no read of a file whose time of access lies in the future."""
    os.utime(file, ns=(time.time_ns() + _A_YEAR_NS, modified_ns))


def _size(status: os.stat_result) -> int:
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def _entries(top: str) -> Iterator[os.DirEntry[str]]:
    """All that lies below a folder, and each folder before what is in it."""
    folders = [top]
    while folders:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                yield entry


def _deleted_files(pid: int, folder_name: str) -> tuple[dict[int, int], set[int]]:
    """The lengths of those that a process has open, by inode, and the inodes of those that it has mapped."""
    for thread in os.listdir(f"/proc/{pid}/task") if sys.platform == "linux" else ():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError), open(f"/proc/{thread}/maps", "rb") as file:
            if maps := file.read():  # a thread that has left has none, and no files either
                deleted = (line for line in maps.splitlines() if line.endswith(b" (deleted)"))
                mapped = {int(line.split()[4]) for line in deleted if os.fsencode(folder_name) in line}
                return _open_and_deleted(thread), mapped
    return {}, set()


def _open_and_deleted(thread: str) -> dict[int, int]:
    sizes = {}
    with os.scandir(f"/proc/{thread}/fd") as descriptors:
        for descriptor in descriptors:
            with contextlib.suppress(FileNotFoundError):
                if (status := descriptor.stat()).st_nlink == 0:
                    sizes[status.st_ino] = _size(status)
    return sizes
