"""The system calls of an ordinary move. `c_pipes.pxd` has the same in C, where they cost a third as much."""

import os
import select
import time

from arena.referee.clock import TICK_MS


def clock_ns(clock: int) -> int:
    return time.clock_gettime_ns(clock)


def write(stdin: int, message: bytes) -> int:
    """How much fitted into the pipe. A bot that has closed it has died or will time out, so then all counts as sent."""
    try:
        return os.write(stdin, message)
    except BrokenPipeError:
        return len(message)
    except BlockingIOError:
        return 0


def quick_reply(stdout: int, stderr: int, listener: int) -> bytes:
    """The start of what a bot writes within one tick, or nothing if it logs or has a call held too."""
    pipes = select.poll()
    for pipe in (stdout, stderr) if listener < 0 else (stdout, stderr, listener):
        pipes.register(pipe, select.POLLIN)
    return os.read(stdout, 256) if [pipe for pipe, _ in pipes.poll(TICK_MS)] == [stdout] else b""
