"""Handing batches to the workers, storing what comes back, and benching the bots that keep failing."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, Protocol

from arena.errors import HostError
from arena.game import GameError
from arena.game.finish import FORFEIT
from arena.store.bots import BENCH_WORDS, STRIKES
from arena.store.records import BenchCause, BotRecord, Fixture, Rotation, seating
from arena.store.seeds import rotation_key
from arena.store.writer import Writer
from arena.workers.batches import Batch, BatchResult, Workers

_RETRIES = 5
_GAME_FAILURES_IN_A_ROW = 20
_REPLAYS_AFTER_A_KILL = 3

log = logging.getLogger(__name__)

Settle = Callable[[Rotation], None]
"""Tells the director that a rotation counts from now on."""


class Work(NamedTuple):
    """A `Batch` without its keys, which only the director makes."""

    fixtures: list[Fixture]
    seconds: float
    leg: int | None = None
    absent: frozenset[int] = frozenset()
    waits: bool = False


class OrderOfPlay(Protocol):
    """What is played next, and when a result counts. A tournament has one, and a ladder another."""

    needs_every_rotation: bool
    """Whether play must stop at a rotation in which the game's own code fails."""

    @property
    def bots(self) -> Mapping[int, BotRecord]: ...

    def next_work(self, workers: Workers, settle: Settle) -> Work | None:
        """The next batch to hand out, or None if there is none just now."""

    def to_store(self, result: BatchResult) -> BatchResult:
        """The result with only the rotations that are to be stored."""

    def stored(self, result: BatchResult, settle: Settle) -> None:
        """Take note of a result that is stored, and `settle` each rotation that now counts."""

    def bench(self, bot: int, cause: BenchCause, reason: str, at: int) -> bool:
        """Store that a bot is benched. Returns whether that is news."""


class Observer(Protocol):
    """Whoever reports on a run as it goes."""

    def played(self, result: BatchResult) -> None:
        """A batch has come back, and its rotations are stored."""

    def settled(self, rotation: Rotation) -> None:
        """A rotation counts from now on."""


class Strikes:
    """Counts each bot's failures in a row. Shown the rotations in schedule order, it always decides the same."""

    def __init__(self) -> None:
        self._in_a_row: Counter[int] = Counter()

    def observe(self, rotation: Rotation) -> Iterator[tuple[int, BenchCause, str]]:
        """Yield each bot that this rotation benches, with the cause and the reason."""
        for leg, match in enumerate(rotation.matches):
            seats = seating(rotation.fixture.lineup, leg, rotation.sides) if match.faults else ()
            faults = {seats[fault.seat]: fault for fault in reversed(match.faults)}
            if match.reason != FORFEIT:  # a match that another bot cut short says nothing about the rest
                for bot in set(rotation.fixture.lineup) - faults.keys():
                    del self._in_a_row[bot]
            for bot, fault in faults.items():
                is_strike = fault.turn is None or fault.kind == "timeout"
                self._in_a_row[bot] = self._in_a_row[bot] + 1 if is_strike else 0
                if self._in_a_row[bot] == STRIKES:
                    cause: BenchCause = "start" if fault.turn is None else "timeout"
                    yield bot, cause, f"{BENCH_WORDS[cause]}: {fault.message}"


class Director:
    """The only writer of a tournament's results. Its caller takes turns to `dispatch` and to `collect`."""

    def __init__(self, seed: str, store: Writer, workers: Workers, order: OrderOfPlay, observer: Observer) -> None:
        self._seed = seed
        self._store = store
        self._workers = workers
        self._order = order
        self._observer = observer
        self._strikes = Strikes()
        self._failures = 0
        self._kills: Counter[int] = Counter()
        self._has_told_of_game_error = False
        self.in_flight = 0
        """How many batches the workers have."""

    def dispatch(self) -> None:
        """Give the workers all that they have room for."""
        bots = self._order.bots
        while work := self._order.next_work(self._workers, self._settle):
            keys = [rotation_key(self._seed, [bots[bot] for bot in each.lineup], each.number) for each in work.fixtures]
            self._workers.submit(Batch(work.fixtures, keys, work.seconds, work.leg, work.absent, work.waits))
            self.in_flight += 1

    def collect(self, timeout: float) -> None:
        """Store the batches that come back within so many seconds."""
        self._store.tend()
        for returned in self._workers.collect(timeout):
            self.in_flight -= 1
            result = self._order.to_store(returned)
            think_times = {bot: usage.think_times for bot, usage in result.usage.items()}
            wait_times = {bot: usage.wait_times for bot, usage in result.usage.items()}
            self._store.add(result.rotations, think_times, wait_times)
            self._observer.played(result)
            self._order.stored(result, self._settle)
            self._note_failure(result)

    def _settle(self, rotation: Rotation) -> None:
        self._observer.settled(rotation)
        for bot, cause, reason in self._strikes.observe(rotation):
            if self._order.bench(bot, cause, reason, rotation.fixture.id):
                log.warning("%s is benched: %s", self._order.bots[bot].name, reason)

    def _note_failure(self, result: BatchResult) -> None:
        if result.game_error and not self._has_told_of_game_error:
            self._has_told_of_game_error = True
            log.warning("%s", result.game_error)
        if result.rotations:
            self._failures = 0
        if result.game_failed:
            self._count_game_failure(result.unplayed[0], result.failure)
        elif result.bot_killed:
            self._count_kill(result.unplayed[0], result.failure)
        elif result.failure and result.failed_agent is None:  # the order of play sees to that one
            self._failures += 1
            if self._failures > _RETRIES + self._workers.slots():
                raise HostError(f"the workers keep failing: {result.failure}. Finished matches are safe")
            log.warning("Replaying the unfinished matches: %s", result.failure)

    def _count_game_failure(self, fixture: Fixture, failure: str | None) -> None:
        self._failures += 1
        where = f"a match of {self._names(fixture)}"
        if self._order.needs_every_rotation or self._failures > _GAME_FAILURES_IN_A_ROW:
            raise GameError(f"{failure}\nPlay has stopped at {where}")
        log.warning("%s\nThat was in %s. Its rotation is dropped, and play goes on", failure, where)

    def _names(self, fixture: Fixture) -> str:
        return ", ".join(dict.fromkeys(self._order.bots[bot].name for bot in fixture.lineup))

    def _count_kill(self, fixture: Fixture, failure: str | None) -> None:
        self._kills[fixture.id] += 1
        names = self._names(fixture)
        if self._kills[fixture.id] > _REPLAYS_AFTER_A_KILL:
            raise HostError(
                f"match {fixture.id}a ({names}) was begun {self._kills[fixture.id]} times, and each time {failure}. "
                "Finished matches are safe: free some memory or lower --jobs, and run the same command again"
            )
        log.warning("Replaying from match %da (%s): %s", fixture.id, names, failure)
