"""Playing batches on a Dask cluster.

Each batch is pinned to one checked worker rather than left to Dask's scheduler. That keeps bots' processes in use,
sends each snapshot only where it is missing, and never lets Dask run a batch a second time on its own.
"""

from __future__ import annotations

import contextlib
import io
import logging
import queue
import secrets
import time
import warnings
import zipfile
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

from arena.entrants.requirements import has_requirements
from arena.entrants.workspace import Entrant, Workspace
from arena.errors import HostError, InputError, needs_extra
from arena.game.hosted import HostedGame
from arena.game.reloading import SentGame
from arena.referee.usage import Usage
from arena.store.records import Settings
from arena.text import one_line
from arena.workers import remote
from arena.workers.batches import Batch, BatchResult, lost

_CONNECT_SECONDS = 5
_CHECK_WORKERS_SECONDS = 1.0
_LIBRARIES = ("distributed", "tornado", "asyncio")

log = logging.getLogger(__name__)
log.setLevel(logging.INFO)  # the run's log tells which workers joined


@contextlib.contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        import dask.config
        from distributed import Client
    except ImportError:
        raise HostError(needs_extra("--cluster", "dask")) from None
    with _quiet_libraries(), dask.config.set({"distributed.comm.timeouts.connect": _CONNECT_SECONDS}):
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except OSError:
            raise HostError(f"no Dask scheduler answered at {address} within {_CONNECT_SECONDS} s") from None
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"cannot use {address} as a scheduler's address, such as tcp://HOST:8786: {error}"
            ) from None
        try:
            yield client
        finally:
            with contextlib.suppress(OSError):
                client.close(timeout=2)


@contextlib.contextmanager
def _quiet_libraries() -> Iterator[None]:
    """Their tracebacks would bury our one message."""
    with contextlib.ExitStack() as stack, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="distributed")
        # Dask gives some of its loggers levels of their own, so silencing their parent is not enough.
        parts = [name for name in list(logging.root.manager.loggerDict) if name.partition(".")[0] in _LIBRARIES]
        for logger in map(logging.getLogger, {*_LIBRARIES, *parts}):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


class _Slot:
    """One thread of one worker."""

    def __init__(self, worker: str, session: str) -> None:
        self.worker = worker
        self.session = session
        self.snapshots: set[str] = set()
        self.task: remote.Task | None = None
        self.future: Any = None


class ClusterWorkers:
    batch_seconds = 1.0
    splits_rotations = False

    def __init__(
        self, client: Any, game: HostedGame, settings: Settings, entrants: dict[int, Entrant], workspace: Workspace
    ) -> None:
        self._client = client
        self._game = SentGame.of(game)
        self._limits = settings.limits
        self._confined = settings.protection == "sandbox"
        self._entrants = entrants
        self._workspace = workspace
        self._run = secrets.token_hex(8)
        self._slots: list[_Slot] = []
        self._names: dict[str, str] = {}
        self._refused: dict[str, str] = {}
        self._finished: queue.SimpleQueue[tuple[_Slot, Any]] = queue.SimpleQueue()
        self._checked_at = 0.0
        self._said_waiting = False
        names = [each.name for each in entrants.values() if has_requirements(workspace.snapshot_of(each))]
        if names and settings.limits.packages:
            log.warning("Each worker first installs the packages of %s: see arena.log", one_line(", ".join(names)))

    def slots(self) -> int:
        return len(self._slots)

    def has_room(self, *, waits: bool = False) -> bool:
        return any(slot.task is None for slot in self._slots)

    def submit(self, batch: Batch) -> None:
        slot = next(slot for slot in self._slots if slot.task is None)
        entrants = {bot: self._entrants[bot] for fixture in batch.fixtures for bot in fixture.lineup}
        archives = {
            each.content: self._archive(each) for each in entrants.values() if each.content not in slot.snapshots
        }
        private = tuple(map(str, self._workspace.private))
        threads = sum(other.worker == slot.worker for other in self._slots)
        slot.task = remote.Task(
            slot.session, self._game, self._limits, self._confined, entrants, archives, batch, private, threads
        )
        with self._talking():
            key = f"arena-{secrets.token_hex(8)}"
            slot.future = self._client.submit(remote.play, slot.task, key=key, workers=[slot.worker])
        slot.future.add_done_callback(lambda future: self._finished.put((slot, future)))

    def _archive(self, entrant: Entrant) -> bytes:
        snapshot, buffer = self._workspace.snapshot_of(entrant), io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for path in snapshot.rglob("*"):
                archive.write(path, path.relative_to(snapshot))
        return buffer.getvalue()

    def collect(self, timeout: float) -> list[BatchResult]:
        if time.monotonic() - self._checked_at > _CHECK_WORKERS_SECONDS:
            return self._check_workers()
        try:
            slot, future = self._finished.get(timeout=timeout)
        except queue.Empty:
            return []
        return [self._result_of(slot, slot.task)] if slot.task and slot.future is future else []

    def _result_of(self, slot: _Slot, task: remote.Task) -> BatchResult:
        future, slot.task, slot.future = slot.future, None, None
        try:
            answer: BatchResult | str
            answer, logged = future.result(timeout=30)
            for line in logged:
                log.info("worker %s: %s", self._names[slot.worker], one_line(line, 1000))
        except (Exception, CancelledError) as error:  # whatever Dask or the worker raised, the batch can be replayed
            self._checked_at = 0.0  # the scheduler may be what has gone
            answer = lost(task.batch, f"worker {self._names[slot.worker]} failed: {one_line(repr(error))}")
        finally:
            future.release()
        if isinstance(answer, str):
            self._refuse(slot.worker, answer)
            self._checked_at = 0.0
            return lost(task.batch, f"worker {self._names[slot.worker]} was refused")
        slot.snapshots = set() if answer.failure else slot.snapshots | task.archives.keys()
        return answer

    def _check_workers(self) -> list[BatchResult]:
        """Take on the workers that have joined, and take back the batches of those that have gone."""
        with self._talking():
            workers = self._client.sync(self._client.scheduler.identity, n_workers=-1, callback_timeout=30)["workers"]
            self._admit({address: info for address, info in workers.items() if address not in self._names})
        self._checked_at = time.monotonic()
        gone = [slot for slot in self._slots if slot.worker not in workers or slot.worker in self._refused]
        self._slots = [slot for slot in self._slots if slot not in gone]
        results = []
        for slot in gone:
            if slot.task:
                slot.future.release()
                results.append(lost(slot.task.batch, f"worker {self._names[slot.worker]} has gone"))
                slot.task = slot.future = None
        self._names = {address: name for address, name in self._names.items() if address in workers}
        self._refused = {address: reason for address, reason in self._refused.items() if address in workers}
        if workers and self._refused.keys() == workers.keys():
            raise HostError(f"no worker can play: {'; '.join(self._refused.values())}")
        if not workers and not self._said_waiting:
            log.warning("The cluster has no workers; waiting for one to join")
        self._said_waiting = not workers
        return results

    def _admit(self, workers: dict[str, Any]) -> None:
        if not workers:
            return
        variables = sorted({name for entrant in self._entrants.values() for name in entrant.grant.env})
        answers = self._client.run(
            remote.objection, remote.fingerprint(), self._confined, variables, workers=list(workers), on_error="return"
        )
        for address, answer in answers.items():
            if isinstance(answer, OSError):
                continue  # it is just leaving, or will be asked again
            name = workers[address]["name"]
            self._names[address] = address if name == address else one_line(f"{name} ({address})")
            if answer is None:
                sessions = (f"{self._run}-{secrets.token_hex(4)}" for _ in range(workers[address]["nthreads"]))
                self._slots += [_Slot(address, session) for session in sessions]
                log.info("worker %s joined", self._names[address])
            else:
                self._refuse(address, answer if isinstance(answer, str) else f"it lacks this Scopa Arena: {answer!r}")

    def _refuse(self, worker: str, reason: str) -> None:
        self._refused[worker] = f"worker {self._names[worker]} is refused: {one_line(reason, 400)}"
        log.warning("%s", self._refused[worker])

    @contextlib.contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a lost connection surfaces as many kinds of error, by its timing
            if self._client.status == "running" and not isinstance(error, OSError):
                raise
            self._names = {}
            raise HostError(
                "lost the Dask scheduler. Finished matches are safe: run the same command to resume"
            ) from None

    def finish(self) -> list[dict[int, Usage]]:
        workers, self._names = list(self._names), {}
        with contextlib.suppress(HostError), self._talking():
            for slot in self._slots:
                if slot.future:
                    slot.future.release()
            if workers:
                answers = self._client.run(remote.close_sessions, self._run, workers=workers, on_error="ignore")
                return [usage for usages in answers.values() for usage in usages]
        return []

    def close(self) -> None:
        self.finish()
