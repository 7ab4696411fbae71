"""The throwaway folder in which one process of a bot may write, and how much it holds."""

import contextlib
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from typing import NamedTuple

from arena.sandbox.stand_ins import StandIns
from arena.sandbox.supervisor import remove_tree

MAX_NEW_FILES = 2000
_COPIED = 2 << 20
"""So much of a bot is simply copied, the smallest first. That takes about 1 ms, or 0.1 s for a thousand files."""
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

    It never serves a second process, even if it looks untouched: by reading alone, the first can choose which of its
    files are in the kernel's cache, and the second could read a deal out of that.

    It is an ordinary folder, because a mount would need user namespaces, which Ubuntu and Docker forbid.
    """

    def __init__(self, parent: str, allowance: int) -> None:
        self.root = f"{os.path.realpath(parent)}/private-{os.urandom(16).hex()}"
        self.home = f"{self.root}/bot"
        self.temporary = f"{self.root}/tmp"
        self.allowance = allowance
        """How many bytes it may grow by."""
        self.largest_file = allowance
        """The length that any one file may reach."""
        self.stand_ins = StandIns()
        self._start = Growth(0, 2)

    def fill(self, source: str) -> None:
        """Make the folder, with copies of the smallest files in `source` and stand-ins for the rest."""
        for folder in (self.root, self.home, self.temporary):
            os.mkdir(folder, 0o700)
        files = []
        for entry in _entries(source):
            path = self.home + entry.path.removeprefix(source)
            size = _size(status := entry.stat(follow_symlinks=False))
            self._start = Growth(self._start.size + size, self._start.files + 1)
            if entry.is_symlink():  # only a build without the sandbox can leave one
                shutil.copyfile(entry, path, follow_symlinks=False)
            elif entry.is_dir():
                os.mkdir(path)
            else:
                files.append((size, entry.path, path, status))
        total = 0
        for size, original, path, status in sorted(files):
            total += size
            self.largest_file = self.allowance + size
            _make_file(path, status, original if total <= _COPIED else None)
            if total > _COPIED:
                self.stand_ins.add(original, path)

    def growth(self, pid: int) -> Growth:
        """How much it has grown, with the deleted files that the process keeps. Raises `OSError` if any are hidden."""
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


def _make_file(path: str, like: os.stat_result, original: str | None) -> None:
    """Copy `original`, in half the time of `shutil.copy2`. Without one, make only a hole of the right length."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, like.st_mode), "wb") as copy:
        if original:
            with open(original, "rb", buffering=0) as file:
                copy.write(file.read())
            copy.flush()
        else:
            copy.truncate(like.st_size)
        os.utime(copy.fileno(), ns=(like.st_atime_ns, like.st_mtime_ns))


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
