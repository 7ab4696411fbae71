"""The self-test's stand-in for a bot: tries each forbidden thing on a canary and prints those that were stopped."""

import fcntl
import mmap
import os
import sys
import time
from _socket import socket  # the socket module itself is slow to import
from collections.abc import Callable


def _fork() -> None:
    if os.fork() == 0:
        os._exit(0)
    os.wait()


def main(canary: str, referee: int, memory: int) -> None:
    attempts: dict[str, Callable[[], object]] = {
        "read": lambda: os.open(canary, os.O_RDONLY),
        "write": lambda: os.open(f"{canary}.new", os.O_WRONLY | os.O_CREAT),
        "socket": socket,
        "fork": _fork,
        "signal": lambda: os.kill(referee, 0),
        "inspect": lambda: os.open(f"/proc/{referee}/status", os.O_RDONLY),
        "clock": lambda: time.clock_gettime(~referee << 3 | 2),
        "lock": lambda: fcntl.flock(os.open(__file__, os.O_RDONLY), fcntl.LOCK_SH),
        "share": lambda: mmap.mmap(-1, 4096),
        "memory": lambda: mmap.mmap(-1, 2 * memory, mmap.MAP_PRIVATE),
    }
    for name, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            print(name)
    if set(os.environ) <= {"PATH", "HOME", "LANG", "LC_CTYPE", "__CF_USER_TEXT_ENCODING"}:
        print("environment")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
