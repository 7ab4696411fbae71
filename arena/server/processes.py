"""The server's processes: starting one, hearing how it is, and starting it again if it dies."""

import contextlib
import json
import logging
import math
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from arena.errors import HostError, InputError
from arena.game.folder import remove_copies
from arena.server.contest import Contest
from arena.text import printable

_BEAT_SECONDS = 0.25
_SILENT_SECONDS = 15
_HUNG_SECONDS = 120
_LONGEST_DELAY = 30
_STOP_SECONDS = 10

log = logging.getLogger(__name__)

Status = dict[str, Any]
"""What a process says of itself: `ready` once it works, `error` as it ends, and anything else that is JSON."""


class Setup(NamedTuple):
    folder: Path
    contest: Contest
    cluster: str | None = None


class Child:
    """One of the modules that end in `run_child`. Call `tend` several times a second."""

    def __init__(self, name: str, setup: Setup) -> None:
        self.name = name
        self.status: Status = {}
        self.restarts = 0
        self.last_error: str | None = None
        self._setup = setup
        self._process: subprocess.Popen[bytes] | None = None
        self._unread = b""
        self._started_at = self._heard_at = self._due_at = 0.0
        self._delay = 0.0
        self.wanted_at = -math.inf
        """When its work was last asked for, if it runs only then."""

    @property
    def is_healthy(self) -> bool:
        process = self._process
        is_alive = process is not None and process.poll() is None
        return is_alive and bool(self.status.get("ready")) and time.monotonic() - self._heard_at < _SILENT_SECONDS

    def tend(self, *, restarts: bool = True) -> None:
        """Start it, hear its status, or note its death. Without `restarts`, a failure is raised."""
        now = time.monotonic()
        if self._process is None:
            if now >= self._due_at:
                self._start()
            return
        code = self._process.poll()
        self._listen(self._process)
        if code is not None:
            if code and not restarts:
                raise (InputError if self.status.get("is_input") else HostError)(self._error(code))
            if code:
                self._note_death(code)
            self.stop()
        elif now - self._heard_at > _HUNG_SECONDS:
            self._process.kill()

    def _start(self) -> None:
        self._started_at = self._heard_at = time.monotonic()
        # Matrices of this size gain little from more threads, which would take their cores from the matches.
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "NO_COLOR": "1", "TERM": "dumb", "COLUMNS": "100"}
        try:
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"arena.server.{self.name}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment,
                process_group=0,  # Ctrl-C is for the server, which then stops these in order
            )
        except OSError as error:
            self.status = {"error": str(error)}
            self._note_death(1)
            return
        assert process.stdin and process.stdout
        os.set_blocking(process.stdout.fileno(), False)
        with contextlib.suppress(BrokenPipeError):
            pickle.dump(self._setup, process.stdin)
            process.stdin.flush()

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        *lines, self._unread = (self._unread + (process.stdout.read() or b"")).split(b"\n")
        if lines:
            self.status, self._heard_at = json.loads(lines[-1]), time.monotonic()

    def _error(self, code: int) -> str:
        how = f"was killed by signal {-code}" if code < 0 else f"ended with status {code}"
        return str(self.status.get("error") or f"its process {how}")

    def _note_death(self, code: int) -> None:
        self.last_error = self._error(code)
        self.restarts += 1
        has_lasted = time.monotonic() - self._started_at > _LONGEST_DELAY
        self._delay = 1 if has_lasted else min(max(1.5 * self._delay, 1), _LONGEST_DELAY)
        self._due_at = time.monotonic() + self._delay
        log.warning("The %s stopped, and will start again in %.0f s: %s", self.name, self._delay, self.last_error)

    def stop(self) -> None:
        process, self._process, self.status, self._unread = self._process, None, {}, b""
        if process:
            with contextlib.suppress(BrokenPipeError), process:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_STOP_SECONDS)
                process.kill()


def run_child(work: Callable[[Setup, Status], None], niceness: int = 10) -> NoReturn:
    """Do a child's work, at a low priority so that the site stays quick. It ends when its parent does."""
    setup: Setup = pickle.load(sys.stdin.buffer)
    from_parent, to_parent, status, speaking = os.dup(0), os.dup(1), Status(), threading.Lock()
    os.dup2(2, 1)  # a game's own code may print
    os.nice(niceness)

    def say_status() -> None:
        with speaking, contextlib.suppress(BrokenPipeError):
            os.write(to_parent, json.dumps(dict(status)).encode() + b"\n")

    def beat() -> None:
        while True:
            say_status()
            time.sleep(_BEAT_SECONDS)

    def end_with_parent() -> None:
        os.read(from_parent, 1)
        remove_copies()
        os._exit(1)  # each supervisor then ends its bots, and removes their files

    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.exit(0)

    signal.signal(signal.SIGTERM, stop)
    for thread in (beat, end_with_parent):
        threading.Thread(target=thread, daemon=True).start()
    try:
        work(setup, status)
    except SystemExit:
        status["error"] = "it was told to stop"
    except (InputError, HostError, OSError, sqlite3.Error) as error:
        status |= {"error": printable(str(error)), "is_input": isinstance(error, InputError)}
    except Exception:
        status["error"] = printable(traceback.format_exc())
    say_status()
    remove_copies()
    os._exit(1 if "error" in status else 0)  # without waiting for a thread that is still checking an upload
