"""Failures of a game's own code, which are never a bot's loss."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TypeVar

from arena.errors import HostError

HANG_SECONDS = 20

T = TypeVar("T")


class GameError(HostError):
    """A game's code raised an exception, never ended, or broke a rule of the interface."""


class IllegalPlay(ValueError):
    """A game's `check_play` raises this with the reason, and the bot then forfeits."""


class NeverReturned(BaseException):
    """Not an `Exception`, so that a game's own `except` cannot swallow it."""


def guarded(game: str, function: Callable[..., T], *arguments: object) -> T:
    """Call a game's code, and turn whatever it raises into a `GameError` that holds its traceback."""
    try:
        return function(*arguments)
    except GameError:
        raise
    except (Exception, SystemExit, NeverReturned) as error:
        frames = error.__traceback__ and error.__traceback__.tb_next
        what = f"was still in one call after {HANG_SECONDS} s" if isinstance(error, NeverReturned) else "failed"
        shown = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
        raise GameError(f"the game {game} {what}, which is no bot's fault:\n{shown}") from error


@contextmanager
def watching_for_hangs() -> Iterator[None]:
    """Interrupt a `guarded` call of this thread that does not return. A signal would reach only the main thread."""
    watched, done = threading.get_ident(), threading.Event()

    def watch() -> None:
        call, seconds = None, 0
        while not done.wait(1):
            now = _guarded_call(sys._current_frames().get(watched))
            call, seconds = now, seconds + 1 if now and now is call else 0
            if seconds == HANG_SECONDS:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(watched), ctypes.py_object(NeverReturned))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _guarded_call(frame: FrameType | None) -> FrameType | None:
    while frame and frame.f_code is not guarded.__code__:
        frame = frame.f_back
    return frame
