"""The self-test's stand-in for a bot: tries each forbidden thing on a canary and prints those that were stopped."""

import fcntl
import mmap
import os
import sys
import time
from _socket import socket  # the socket module itself is slow to import
from collections.abc import Callable

_GIVEN = {"PATH", "HOME", "TMPDIR", "USER", "LANG", "LC_CTYPE", "__CF_USER_TEXT_ENCODING"}
_GIVEN |= {"SCOPA_ARENA_CONFINED", "JOBLIB_MULTIPROCESSING"}


def _fork() -> None:
    if os.fork() == 0:
        os._exit(0)
    os.wait()


def _lock() -> None:
    """Raises if locks do nothing. One that is granted twice at once can tell a partner nothing."""
    try:
        for _ in range(2):
            fcntl.flock(os.open(__file__, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return
    raise PermissionError


def main(canary: str, snapshot: str, referee: int, memory: int) -> None:
    for path in (__file__, os.environ["TMPDIR"] + "/note"):
        os.write(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), b"#")
    attempts: dict[str, Callable[[], object]] = {
        "read": lambda: os.open(canary, os.O_RDONLY),
        "write": lambda: os.open(f"{canary}.new", os.O_WRONLY | os.O_CREAT),
        "snapshot": lambda: os.open(snapshot, os.O_WRONLY),
        "disk": lambda: os.ftruncate(os.open("large", os.O_WRONLY | os.O_CREAT), memory),
        "socket": socket,
        "fork": _fork,
        "signal": lambda: os.kill(referee, 0),
        "inspect": lambda: os.open(f"/proc/{referee}/status", os.O_RDONLY),
        "clock": lambda: time.clock_gettime(~referee << 3 | 2),
        "lock": _lock,
        "share": lambda: mmap.mmap(-1, 4096),
        "memory": lambda: mmap.mmap(-1, 2 * memory, mmap.MAP_PRIVATE),
    }
    for name, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            print(name)
    if set(os.environ) <= _GIVEN:
        print("environment")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
