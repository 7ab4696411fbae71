"""Writing a file whole or not at all. No reader, second writer, kill or power cut finds or leaves a part of it."""

import os
import stat
from pathlib import Path

from arena.files.permissions import PRIVATE_FILE

DRAFTS = ".draft*"
"""The pattern of the files that are being written. A kill may leave one behind."""


def write_private(path: Path, content: bytes) -> None:
    """Create or replace a file that only its owner can read."""
    _write(path, content, PRIVATE_FILE)


def write_public(path: Path, content: bytes) -> None:
    """Create or replace a file that is meant for publishing.

    A new one gets its permissions from the umask. One that exists keeps those that it has.
    """
    try:
        mode = stat.S_IMODE(path.stat().st_mode)
    except FileNotFoundError:
        _write(path, content, 0o666)
    else:
        _write(path, content, mode, ignore_umask=True)


def _write(path: Path, content: bytes, mode: int, *, ignore_umask: bool = False) -> None:
    draft = path.with_name(f".draft-{os.urandom(8).hex()}")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)  # or a power cut could keep the new name and lose the content
        if ignore_umask:
            draft.chmod(mode)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
