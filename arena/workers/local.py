"""Playing batches in worker processes on this machine."""

from __future__ import annotations

import contextlib
import logging
import multiprocessing
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path

from multiprocessing_logging import MultiProcessingHandler

from arena.referee.pool import Program
from arena.referee.shared_core import SharedCore
from arena.referee.usage import Usage
from arena.workers.batches import Batch, BatchPlayer, BatchResult, lost
from arena.workers.resources import allowed_cores, exit_with_parent, pin_to

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
_FORKING = threading.Lock()
"""From Python 3.12, filelock makes a fork fail while another thread forks, as two tournaments at once could."""

log = logging.getLogger(__name__)


class _Worker:
    def __init__(self, new_player: Callable[[], BatchPlayer], core: int, log_handler: logging.Handler) -> None:
        self.batch: Batch | None = None
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.get_context("fork").Process(
            target=_work, args=(theirs, new_player, core, log_handler), daemon=True
        )
        with theirs, _FORKING, warnings.catch_warnings():
            # The only other thread receives the logs, and holds no lock that a worker takes.
            warnings.filterwarnings("ignore", ".*multi-threaded.*", DeprecationWarning)
            self.process.start()

    def send(self, work: tuple[Batch, dict[int, Program]] | None) -> None:
        with contextlib.suppress(OSError):  # it has died, which reading from it will show
            self.pipe.send(work)

    def reap(self) -> None:
        self.process.join(1.5)
        self.process.kill()  # a worker killed while logging leaves the others' log queue locked
        self.process.join()
        self.pipe.close()


class _ToLogFile(logging.Handler):
    """Passes on every record but an empty one, which only wakes the thread that receives them."""

    def __init__(self, log_file: logging.Handler) -> None:
        super().__init__(log_file.level)  # the workers take their level from this handler
        self._log_file = log_file

    def emit(self, record: logging.LogRecord) -> None:
        if record.msg:
            self._log_file.emit(record)


class LocalWorkers:
    """One worker per job, started when first needed and replaced if it dies. `programs` may gain bots as it runs.

    `waiting` more workers play the batches that wait. With a folder for `locks`, workers take turns on a shared core.
    """

    batch_seconds = 0.5
    splits_rotations = True

    def __init__(
        self,
        new_player: Callable[..., BatchPlayer],
        programs: Mapping[int, Program],
        jobs: int,
        log_file: logging.Handler,
        waiting: int = 0,
        locks: Path | None = None,
    ) -> None:
        self._programs = programs
        self._log_file = log_file
        self._new_player = new_player
        self._jobs = jobs
        self._waiting = waiting
        self._cores = allowed_cores()[:jobs]
        self._locks = locks if jobs + waiting > len(self._cores) else None
        self._workers: dict[int, _Worker] = {}
        # multiprocessing-logging works with no other start method, and makes its queue with the default one.
        callers_method = multiprocessing.get_start_method(allow_none=True)
        multiprocessing.set_start_method("fork", force=True)
        self._log_handler = MultiProcessingHandler("worker-logs", _ToLogFile(log_file))
        multiprocessing.set_start_method(callers_method, force=True)
        # The library waits on qsize(), which macOS lacks, and which stays above 0 after a worker is killed.
        self._log_handler.queue.qsize = lambda: int(not self._log_handler.queue.empty())

    def slots(self) -> int:
        return self._jobs

    def has_room(self, *, waits: bool = False) -> bool:
        return bool(self._free_slots(waits=waits))

    def _free_slots(self, *, waits: bool) -> set[int]:
        slots = range(self._jobs, self._jobs + self._waiting) if waits and self._waiting else range(self._jobs)
        return set(slots).difference(self._busy())

    def _busy(self) -> dict[int, _Worker]:
        return {slot: worker for slot, worker in self._workers.items() if worker.batch}

    def start_workers(self) -> None:
        """All at once, for a caller that is about to start threads, after which forking is less safe."""
        for slot in range(self._jobs):
            self._start(slot)

    def _start(self, slot: int) -> None:
        if slot not in self._workers:
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)  # until the worker has its own handlers
            try:
                core = self._cores[slot % len(self._cores)]
                self._workers[slot] = _Worker(partial(self._player_on, core), core, self._log_handler)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _player_on(self, core: int) -> BatchPlayer:
        return self._new_player(core=SharedCore(self._locks / str(core)) if self._locks else None)

    def submit(self, batch: Batch) -> None:
        slot = min(self._free_slots(waits=batch.waits))
        self._start(slot)
        self._workers[slot].batch = batch
        programs = {bot: self._programs[bot] for fixture in batch.fixtures for bot in fixture.lineup}
        self._workers[slot].send((batch, programs))

    def collect(self, timeout: float) -> list[BatchResult]:
        busy = self._busy()
        ready = wait([worker.pipe for worker in busy.values()], timeout)
        results = []
        for slot, worker in busy.items():
            if worker.pipe in ready and worker.batch:
                try:
                    results.append(worker.pipe.recv())
                except (EOFError, OSError):
                    self._workers.pop(slot).reap()
                    results.append(lost(worker.batch, f"worker {worker.process.pid} died"))
                worker.batch = None
        return results

    def finish(self) -> list[dict[int, Usage]]:
        idle = [worker for worker in self._workers.values() if not worker.batch]
        for worker in idle:
            worker.send(None)
        usages = []
        for worker in idle:
            with contextlib.suppress(EOFError, OSError):
                usages.append(worker.pipe.recv())
        return usages

    def close(self) -> None:
        for worker in self._workers.values():
            worker.process.terminate()
        for worker in self._workers.values():
            worker.reap()
        # A last record wakes the receiving thread, which would otherwise keep every run waiting for 0.2 s.
        self._log_handler.queue.cancel_join_thread()  # a killed worker may have left the queue locked
        self._log_handler.emit(logging.makeLogRecord({}))  # it may be lost, if the thread has just woken by itself
        self._log_handler.close()
        self._log_file.emit(log.makeRecord(log.name, logging.INFO, "", 0, "the workers have stopped", (), None))


def _work(pipe: Connection, new_player: Callable[[], BatchPlayer], core: int, log_handler: logging.Handler) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the director decides
    signal.signal(signal.SIGTERM, _stop)
    exit_with_parent()  # the supervisor then ends the bots
    signal.set_wakeup_fd(-1)  # it belongs to the caller's event loop, as in Jupyter
    logger = logging.getLogger("arena")
    logger.handlers, logger.propagate = [log_handler], False
    logger.setLevel(logging.INFO)
    pin_to(core)
    log.info("worker started on core %d", core)
    with contextlib.closing(new_player()) as player, contextlib.suppress(EOFError, BrokenPipeError):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)
        while work := pipe.recv():
            batch, programs = work
            player.programs.update(programs)
            result = player.play(batch)
            pipe.send(result)
        pipe.send(player.finish())
        pipe.recv()  # waits here to be stopped, so that the signal never interrupts the clean-up


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(0)
