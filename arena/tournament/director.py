"""Walking the schedule: handing out batches, storing what comes back, and settling results in schedule order."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from math import ceil
from typing import Protocol

from msgspec.structs import replace

from arena.errors import HostError
from arena.game import GameError
from arena.store.records import BotRecord, Fixture, PairRecord, Settings
from arena.store.seeds import pair_key
from arena.store.writer import Writer
from arena.tournament.bench import Strikes
from arena.tournament.schedulers.field import Pairing
from arena.tournament.schedulers.scheduler import Scheduler
from arena.tournament.split_pairs import SplitPairs
from arena.workers.batches import Batch, BatchResult, Workers, natural_size

_REFRESH_SECONDS = 0.2
_MAX_BATCH = 200
_RETRIES = 5
_REPLAYS_AFTER_A_KILL = 3

log = logging.getLogger(__name__)


class Observer(Protocol):
    def progress(self, done: int, total: int) -> None:
        """Counts of pairs. Called several times a second, even if nothing has changed."""

    def played(self, result: BatchResult) -> None: ...

    def settled(self, pair: PairRecord) -> None:
        """In schedule order. A pair that was played ahead of a bot's benching is dropped, and never settled."""


class Director:
    """`until` is shown every pair that counts, in schedule order, and ends the run by returning True."""

    def __init__(
        self,
        settings: Settings,
        bots: Sequence[BotRecord],
        store: Writer,
        workers: Workers,
        observer: Observer,
        until: Callable[[PairRecord], bool] | None = None,
    ) -> None:
        self._seed = settings.seed
        self._game = settings.stored_game()
        self._scheduler = Scheduler(settings, bots, store.history())
        self._bots = {bot.id: bot for bot in bots}
        self._listed = set(self._bots)
        self._workers = workers
        self._observer = observer
        self._until = until
        self._store = store
        self._ids = count(self._store.first_pair)
        self._benched_at = {bot: at for bot, at in self._store.benched_at().items() if bot in self._bots}
        self._strikes = Strikes()
        self._unsettled: deque[Fixture] = deque()
        self._arrived: dict[int, PairRecord] = {}
        self._ready: deque[Fixture] = deque()
        self._split = SplitPairs(tuple(self._game.sides))
        self._in_flight = 0
        self._failures = 0
        self._kills: Counter[int] = Counter()
        self._batch_size = 1
        self._stopped = False
        self._reach(self._store.first_pair)
        self._recount()

    def run(self) -> None:
        while self._dispatch() and not self._stopped:
            self._store.tend()
            self._observer.progress(self._done, max(self._done, self._total))
            for result in self._workers.collect(_REFRESH_SECONDS):
                self._receive(result)
            self._settle()
        self._store.tend()
        self._observer.progress(self._done, self._done)

    def change_field(self, bots: Sequence[BotRecord]) -> None:
        """For an observer, while it runs. The store and the workers must already know the new bots."""
        self._bots |= {bot.id: bot for bot in bots}
        self._listed = {bot.id for bot in bots}
        self._scheduler.change_field(bots)
        self._recount()

    def _missing(self) -> Iterator[Fixture]:
        """The fixtures that can be played now and are not stored yet."""
        while not self._stopped:
            pairing = self._scheduler.next_pairing()
            if meetings := self._scheduler.take_meetings():
                self._store.save_meetings(meetings)
            if pairing is None:
                return
            fixture = Fixture(next(self._ids), *pairing)
            self._unsettled.append(fixture)
            if stored := self._store.find(fixture.lineup, fixture.number):
                self._arrived[fixture.id] = stored
            elif self._is_playable(fixture):
                yield fixture
                continue
            self._settle()

    def _is_playable(self, fixture: Fixture) -> bool:
        return self._scheduler.is_playable(fixture.lineup)

    def _dispatch(self) -> bool:
        """Give the workers all it has room for. Returns whether anything is left."""
        while True:
            # Looking two batches ahead for every slot lets the last ones shrink, so that all cores end together.
            shares = 2 * max(self._workers.slots(), 1)
            self._ready.extend(islice(self._missing(), max(shares * self._batch_size - len(self._ready), 0)))
            is_waiting = bool(self._ready or self._split.waiting)
            if not is_waiting or self._stopped or not self._workers.has_room():
                return is_waiting or bool(self._in_flight)
            if self._split.waiting:
                fixture, half = self._split.waiting.popleft()
                self._submit([fixture], half)
            elif len(self._ready) < self._workers.slots() and self._batch_size == 1 and self._workers.splits_pairs:
                self._split.split(self._ready.popleft())  # the last slow pairs would leave cores idle
            else:
                size = natural_size(self._ready, min(self._batch_size, ceil(len(self._ready) / shares)))
                self._submit([self._ready.popleft() for _ in range(size)])

    def _submit(self, fixtures: list[Fixture], half: int | None = None) -> None:
        if fixtures := list(filter(self._is_playable, fixtures)):
            keys = [pair_key(self._seed, [self._bots[bot] for bot in each.lineup], each.number) for each in fixtures]
            self._workers.submit(Batch(fixtures, keys, 2 * self._workers.batch_seconds, half))
            self._in_flight += 1

    def _receive(self, result: BatchResult) -> None:
        self._in_flight -= 1
        if result.half:
            result = self._split.joined(result)
        result = replace(result, pairs=[pair for pair in result.pairs if self._is_playable(pair.fixture)])
        self._store.add(result.pairs, {bot: usage.think_times for bot, usage in result.usage.items()})
        self._done += len(result.pairs)
        self._arrived.update((pair.fixture.id, pair) for pair in result.pairs)
        if result.unplayed and not result.half:
            self._ready = deque(sorted((*result.unplayed, *self._ready), key=lambda fixture: fixture.id))
        self._observer.played(result)
        if result.pairs:
            self._failures = 0
            fitting = int(self._workers.batch_seconds * len(result.pairs) / result.seconds)
            self._batch_size = max(1, min(fitting, 4 * self._batch_size, _MAX_BATCH))
        if result.game_failed:
            raise GameError(f"{result.failure}\nThe run has stopped at pair {result.unplayed[0].id}")
        if result.bot_killed:
            self._count_kill(result.unplayed[0], result.failure)
        elif result.failure:
            self._failures += 1
            if self._failures > _RETRIES + self._workers.slots():
                raise HostError(f"the workers keep failing: {result.failure}. Finished pairs are safe")
            log.warning("Replaying the unfinished matches: %s", result.failure)

    def _count_kill(self, fixture: Fixture, failure: str | None) -> None:
        self._kills[fixture.id] += 1
        names = ", ".join(dict.fromkeys(self._bots[bot].name for bot in fixture.lineup))
        if self._kills[fixture.id] > _REPLAYS_AFTER_A_KILL:
            raise HostError(
                f"pair {fixture.id} ({names}) was begun {self._kills[fixture.id]} times, and each time {failure}. "
                "Finished pairs are safe: free some memory or lower --jobs, and run the same command again"
            )
        log.warning("Replaying pair %d (%s): %s", fixture.id, names, failure)

    def _settle(self) -> None:
        while self._unsettled and not self._stopped:
            fixture = self._unsettled[0]
            playable = self._is_playable(fixture)
            if playable and fixture.id not in self._arrived:
                return
            self._unsettled.popleft()
            pair = self._arrived.pop(fixture.id, None)
            result = (sum(pair.won), pair.lead_with_forfeits(self._game)) if playable and pair else None
            self._scheduler.settle(Pairing(fixture.lineup, fixture.number, fixture.round), result)
            if playable and pair:
                self._observer.settled(pair)
                for bot, reason in self._strikes.observe(pair):
                    self._bench(bot, reason, fixture.id)
                self._stopped = bool(self._until and self._until(pair))
            self._reach(fixture.id + 1)

    def _bench(self, bot: int, reason: str, at: int) -> None:
        if bot not in self._benched_at:
            self._benched_at[bot] = at
            self._store.bench(bot, reason, at)
            log.warning("%s is benched: %s", self._bots[bot].name, reason)
        self._scheduler.bench(bot)
        self._recount()

    def _reach(self, position: int) -> None:
        """A bot benched in an earlier run leaves at the same place in the schedule as it did then."""
        for bot, at in self._benched_at.items():
            if at < position:
                self._scheduler.bench(bot)

    def _recount(self) -> None:
        self._done = self._store.count_pairs(self._listed - self._benched_at.keys())
        self._total = self._scheduler.size()
