"""What runs on a Dask worker: a run's bots, built and sandboxed there, and kept from one batch to the next."""

from __future__ import annotations

import io
import logging
import os
import threading
import zipfile
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct

from arena import __version__
from arena.entrants.library import library_digest
from arena.entrants.snapshots import content_hash
from arena.entrants.workspace import Entrant, Workspace
from arena.errors import HostError, InputError
from arena.game.reloading import SentGame
from arena.referee.limits import Limits
from arena.referee.secrets import missing_variables
from arena.referee.usage import Usage
from arena.sandbox.selftest import self_test
from arena.workers.batches import Batch, BatchPlayer, BatchResult, lost
from arena.workers.resources import allow_many_open_files

IDLE_SECONDS = 60.0
"""After this long without a batch the director may be dead, so its bots and files go."""


class Task(Struct, frozen=True):
    """All that a worker needs for one batch. It holds the rotations' keys but not the seed."""

    session: str
    game: SentGame
    limits: Limits
    confined: bool
    entrants: dict[int, Entrant]
    archives: dict[str, bytes]
    """The snapshots that the session is not known to have, by content hash."""
    batch: Batch
    private: tuple[str, ...]
    """The results and the entries on the director's machine, which may be this one."""
    threads: int = 1
    """Of its worker."""


def fingerprint() -> str:
    """Two checkouts may differ under one version number, and would then play different house bots."""
    return f"{__version__} ({library_digest()[:8]})"


def objection(expected: str, confined: bool, variables: Sequence[str]) -> str | None:
    """Why this worker must not play, if there is a reason."""
    if fingerprint() != expected:
        return f"it has Scopa Arena {fingerprint()}, not {expected}"
    if missing := missing_variables(variables):  # their values never travel
        return f"a bot's `env` lists {', '.join(missing)}, which its environment lacks"
    problem = self_test().problem if confined else None
    return problem and f"it has no sandbox: {problem}"


class _Session:
    """One of a run's slots on this worker. The director sends it one batch at a time."""

    def __init__(self, task: Task) -> None:
        game = task.game.load()
        self._hello = game.hello()
        self._workspace = Workspace(confined=task.confined, runner=game.parts.runner)
        self._workspace.keep_private(map(Path, task.private))
        allow_many_open_files()
        sharing = os.cpu_count() or 1
        self.player = BatchPlayer(game, task.limits, {}, confined=task.confined, sharing=sharing, threads=task.threads)
        self.busy = threading.Lock()
        self.expiry: threading.Timer | None = None

    def play(self, task: Task) -> BatchResult:
        for bot, entrant in task.entrants.items():
            snapshot = self._workspace.snapshot_of(entrant)
            if not snapshot.exists():
                if entrant.content not in task.archives:
                    return lost(task.batch, "a worker had let its copy of the bots go")
                snapshot.mkdir(parents=True)
                zipfile.ZipFile(io.BytesIO(task.archives[entrant.content])).extractall(snapshot)
                for path in snapshot.rglob("*"):
                    path.chmod(0o755)
                if content_hash(snapshot) != entrant.content:
                    raise HostError(f"its copy of {entrant.name} differs from the original")
            if bot not in self.player.programs:
                self.player.programs[bot] = self._workspace.prepare(entrant, task.limits, self._hello)
                self.player.grants[bot] = entrant.grant
        return self.player.play(task.batch)

    def close(self) -> dict[int, Usage]:
        if self.expiry:
            self.expiry.cancel()
        usage = {}
        if self.busy.locked():  # killing the bots makes the batch give up
            self.player.interrupt()
            self._workspace.launcher.interrupt()
        with self.busy, closing(self._workspace), closing(self.player), suppress(HostError, OSError):
            usage = self.player.finish()
        return usage


# A Dask worker keeps nothing else between tasks. Each name is drawn by one run, so runs never meet here.
_sessions: dict[str, _Session] = {}
_sessions_lock = threading.Lock()


class _TaskLog(logging.Handler):
    """What the present thread logs. A worker's other threads may be playing for someone else."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.lines.append(record.getMessage())


def play(task: Task) -> tuple[BatchResult | str, list[str]]:
    """The batch's result, or why this worker cannot play it; and the lines for the run's log."""
    logger, task_log = logging.getLogger("arena"), _TaskLog()
    logger.setLevel(logging.INFO)
    logger.addHandler(task_log)
    try:
        return _play(task), task_log.lines
    finally:
        logger.removeHandler(task_log)


def _play(task: Task) -> BatchResult | str:
    try:
        with _sessions_lock:
            if task.session not in _sessions:
                _sessions[task.session] = _Session(task)
            session = _sessions[task.session]
            session.busy.acquire()
            if session.expiry:
                session.expiry.cancel()
        try:
            return session.play(task)
        finally:
            session.expiry = threading.Timer(IDLE_SECONDS, close_sessions, [task.session])
            session.expiry.daemon = True
            session.expiry.start()
            session.busy.release()
    except (HostError, InputError) as error:
        return str(error)


def close_sessions(prefix: str) -> list[dict[int, Usage]]:
    """End the sessions whose names start with `prefix`, and return their bots' last logs."""
    with _sessions_lock:
        ending = [_sessions.pop(name) for name in list(_sessions) if name.startswith(prefix)]
    return [session.close() for session in ending]
