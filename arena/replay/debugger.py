"""Runs a Python bot under pdb, with recorded messages as its stdin. A script: it imports nothing of the arena's.

Usage: debugger.py MESSAGES exception|last-message SCRIPT [ARGUMENT...]
"""

import bdb
import io
import os
import pdb
import runpy
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any


class _Messages(io.FileIO):
    """Hands over a line at a time, so that the debugger can stop just as the bot reads the last."""

    def __init__(self, lines: Iterable[bytes], at_last: Callable[[Any], None] | None) -> None:
        super().__init__(0, closefd=False)
        self._sizes = [len(line) for line in lines]
        self._at_last = at_last

    def readinto(self, buffer: Any) -> int:
        if not self._sizes:
            return 0
        size = super().readinto(memoryview(buffer)[: self._sizes[0]]) or 0
        self._sizes[0] -= size
        if not self._sizes[0]:
            self._sizes.pop(0)
            if not self._sizes and self._at_last:
                print("The bot has just read the turn that it forfeited. n steps, s steps in, c goes on, q quits.")
                self._at_last(sys._getframe(1))
        return size


def main(messages: Path, stop: str, script: str, *arguments: str) -> None:
    keyboard, screen = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    debugger = pdb.Pdb(stdin=keyboard, stdout=screen, skip=[*_library_modules(), "arena.*"])
    vars(debugger)["set_stepinstr"] = debugger.set_step  # since 3.13 it would stop before the line read is stored
    os.dup2(os.open(messages, os.O_RDONLY), 0)
    with messages.open("rb") as lines:
        stdin = _Messages(lines, debugger.set_trace if stop == "last-message" else None)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(stdin))
    sys.breakpointhook = lambda *_, **__: debugger.set_trace(sys._getframe(1))
    sys.argv = [script, *arguments]
    try:
        runpy.run_path(script, run_name="__main__")
    except bdb.BdbQuit:
        return
    except (Exception, KeyboardInterrupt) as error:
        sys.settrace(None)
        traceback.print_exc()
        debugger.reset()
        debugger.interaction(None, error.__traceback__)
    else:
        sys.settrace(None)
        print("The bot read every message and raised no exception. To stop it earlier, call breakpoint() in it.")


def _library_modules() -> list[str]:
    return [pattern for name in ("codecs", "encodings", "json", "random", "runpy") for pattern in (name, f"{name}.*")]


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
