"""Keeping secrets from the machine's other users, from the moment that they are made and whatever the umask.

A folder that the user names may also hold what they publish, and files that are not ours. So our secrets in it are
private one by one, and the folder itself is closed only if it holds nothing else.
"""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
_OPEN_FOLDER = 0o755
"""Nobody else may write in it, because they could then put a file of their own where a secret is about to go."""


def make_folder(path: Path) -> None:
    """Create a folder, and those above it, that others may enter as far as the umask lets them."""
    for folder in (*reversed(path.parents), path):
        if not folder.is_dir():
            folder.mkdir(_OPEN_FOLDER, exist_ok=True)


def make_private_folder(path: Path) -> None:
    """Create a folder that only its owner can enter, or close the one that is there. It must be wholly ours."""
    make_folder(path.parent)
    path.mkdir(PRIVATE_FOLDER, exist_ok=True)
    tighten([path])


def make_private_file(path: Path) -> None:
    """Create an empty private file for SQLite or a log to open, or close the one that is there."""
    with suppress(FileExistsError):  # opening and closing a database would drop this process's locks on it
        path.touch(PRIVATE_FILE, exist_ok=False)
    tighten([path])


def claim_folder(folder: Path, secrets: Iterable[Path]) -> None:
    """Create the folder that the user named for secrets. If it exists, close the `secrets` that lie directly in it.

    Unless it holds something else, the folder is closed too, which hides the names in it.
    """
    make_folder(folder.parent)
    folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
    ours = set(secrets)
    tighten(ours)
    is_for_everyone = folder.stat().st_mode & stat.S_ISVTX  # such as an empty /tmp
    if not is_for_everyone and ours.issuperset(folder.iterdir()):
        tighten([folder])


def tighten(paths: Iterable[Path]) -> None:
    """Close what was made with wider permissions, as by an earlier release or by unpacking an archive."""
    for path in paths:
        with suppress(OSError):  # it is gone, it is someone else's, or its drive has no permissions
            mode = path.lstat().st_mode
            if not stat.S_ISLNK(mode) and mode & 0o077:
                path.chmod(_owners_part(mode))


def tighten_stdout() -> None:
    """Call this before printing a secret. If the shell sends the output to a file, it made that with the umask."""
    with suppress(OSError):  # as in `tighten`, or the output has no descriptor
        descriptor = sys.stdout.fileno()
        mode = os.fstat(descriptor).st_mode
        if stat.S_ISREG(mode):
            os.fchmod(descriptor, _owners_part(mode))


def matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """What the folder holds under any of these glob patterns."""
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _owners_part(mode: int) -> int:
    return stat.S_IMODE(mode) & ~0o077
