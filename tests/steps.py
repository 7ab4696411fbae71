"""Stopping a piece of work at each of the steps by which it changes files."""

import errno
import os
import signal
import sys
import traceback
from itertools import count

_CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod", "os.symlink"}


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt():
    raise KeyboardInterrupt


def fill_the_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def stopped_at(step, stop, work, ignored=()):
    """Do `work` in a forked process, and call `stop` just before its `step`th change. False if it made fewer.

    Changes to a path that has any of the `ignored` texts in it do not count.
    """
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, 1, -signal.SIGKILL), "the work failed by itself"
        return status != 0
    steps, stops = count(), []

    def watch(event, arguments):
        is_change = event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        paths = arguments[: 2 if event == "os.rename" else 1]
        if is_change and not all(any(text in str(path) for text in ignored) for path in paths) and next(steps) == step:
            stops.append(step)
            stop()

    try:
        sys.addaudithook(watch)
        work()
    except BaseException:
        if not stops:
            traceback.print_exc()
            os._exit(2)
    os._exit(len(stops))
