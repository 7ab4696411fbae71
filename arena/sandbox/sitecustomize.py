"""Python runs this at a bot's start, from a copy in the library. It gives `multiprocessing` locks that work.

That package makes its locks in /dev/shm, which all processes share, even for a pool of threads. A bot in the sandbox
is one process, so there the same locks can lie in its own memory.
"""

import sys


class _BeforeLocksAreImported:
    """A finder that finds nothing. Importing `multiprocessing` here would slow the start of every bot."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "multiprocessing.synchronize":
            _keep_locks_in_memory()


def _keep_locks_in_memory() -> None:
    import _multiprocessing  # type: ignore[import-not-found]
    import ctypes
    import os

    if "SCOPA_ARENA_CONFINED" not in os.environ:
        return
    real = _multiprocessing.SemLock

    class SemLock(real):  # type: ignore[misc, valid-type]
        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> "SemLock":
            semaphore = (ctypes.c_uint64 * 32)()  # more than any C library's sem_t
            ctypes.CDLL(None).sem_init(semaphore, 0, value)
            lock: SemLock = cls._rebuild(ctypes.addressof(semaphore), kind, maxvalue, None)
            lock.semaphore = semaphore
            return lock

    _multiprocessing.SemLock = SemLock


def _run_the_installations_own() -> None:
    """Run the `sitecustomize` that this file hides, if there is one. Homebrew's Python finds its packages by one."""
    place = sys.path.index(__file__.rpartition("/")[0])
    library, ours = sys.path.pop(place), sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = ours
    finally:
        sys.path.insert(place, library)


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, _BeforeLocksAreImported)
    _run_the_installations_own()
