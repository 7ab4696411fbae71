"""Letting one command at a time write in a folder.

The system frees a lock when its holder ends, however it ends. The lock's file stays, because two commands that met
at its removal would each lock a file of their own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.errors import InputError
from arena.files.permissions import PRIVATE_FILE


@contextmanager
def locked(path: Path, *, refusal: str | None = None) -> Iterator[None]:
    """Hold the lock whose file is `path`, against other processes, other threads and other callers in this one.

    If it is taken, raise `InputError` with the `refusal`. Without one, wait for it.
    """
    from filelock import FileLock, Timeout  # slow to import, and the commands that only read need no lock

    if path.is_symlink():  # older versions of filelock would empty the file that it points to
        raise InputError(f"{path} should be a lock's file, but it is a link: delete it")
    lock = FileLock(path, mode=PRIVATE_FILE)  # whoever could open the file could hold the lock
    try:
        lock.acquire(blocking=refusal is None)
    except Timeout:
        raise InputError(refusal) from None
    try:
        yield
    finally:
        lock.release()
