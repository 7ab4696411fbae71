"""A tournament's order of play. Results count in the order of its schedule, so the number of jobs changes none."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count, islice
from math import ceil

from msgspec.structs import replace

from arena.store.records import BenchCause, BotRecord, Fixture, Rotation, Settings
from arena.store.writer import Writer
from arena.tournament.agent_queue import AgentQueue, Job
from arena.tournament.director import Settle, Work
from arena.tournament.lookahead import Lookahead
from arena.tournament.schedulers.field import Pairing
from arena.tournament.schedulers.scheduler import Scheduler
from arena.tournament.split_rotations import SplitRotations
from arena.workers.batches import BatchResult, Workers, natural_size

_MAX_BATCH = 200


class ScheduleOrder:
    """Cuts a schedule into batches, and settles their results in the schedule's order.

    `until` is shown every rotation that counts, in that order, and ends the run by returning True.
    `at_once` gives, for each trusted bot, how many matches it may be playing.
    """

    needs_every_rotation = True

    def __init__(
        self,
        settings: Settings,
        bots: Sequence[BotRecord],
        store: Writer,
        until: Callable[[Rotation], bool] | None = None,
        at_once: Mapping[int, int] | None = None,
    ) -> None:
        history = store.read().history()
        self.bots = {bot.id: bot for bot in bots}
        self._scheduler = Scheduler(settings, bots, history)
        self._store = store
        self._until = until
        self._ids = count(history.first_rotation)
        self._benched_at = {bot: at for bot, at in history.benched_at.items() if bot in self.bots}
        self._unsettled: deque[Fixture] = deque()
        self._arrived: dict[int, Rotation] = {}
        self._played_ahead: set[int] = set()
        """The ids of the rotations that this run has stored and not yet settled."""
        self._lookahead = Lookahead(len(bots))
        self._ready: deque[Fixture] = deque()
        self._split = SplitRotations(settings.game.sides)
        self.agents = AgentQueue(self.bots, at_once or {}, self._is_playable)
        self._batch_size = 1
        self._batch_seconds = 0.0
        self.has_stopped = False
        self._reach(history.first_rotation)
        self._recount()

    @property
    def is_waiting(self) -> bool:
        """Whether there is work that the workers had no room for, or whose agent is resting."""
        return bool(self._lookahead or self._ready or self._split.waiting or self.agents)

    # Handing out

    def next_work(self, workers: Workers, settle: Settle) -> Work | None:
        self._batch_seconds = workers.batch_seconds
        while True:
            # Looking two batches ahead for every slot lets the last ones shrink, so that all cores end together.
            shares = 2 * max(workers.slots(), 1)
            room = max(shares * self._batch_size - len(self._ready), 0)
            coming = self._lookahead.reordered(self._missing(settle), is_quick=self._batch_size > 1)
            self._ready.extend(islice(coming, room))
            if self.has_stopped:
                return None
            was_full = self.agents.is_full
            if work := self._agents_work(workers):
                return work
            if was_full and not self.agents.is_full:  # a benched bot's rotations have made room
                continue
            if not (self._ready or self._split.waiting) or not workers.has_room():
                return None
            if self._split.waiting:
                fixture, leg, absent = self._split.waiting.popleft()
                fixtures = [fixture]
            elif len(self._ready) < workers.slots() and self._batch_size == 1 and workers.splits_rotations:
                self._split.split(self._ready.popleft(), self._absent())  # the last slow ones would leave cores idle
                continue
            else:
                size = natural_size(self._ready, min(self._batch_size, ceil(len(self._ready) / shares)))
                fixtures, leg, absent = [self._ready.popleft() for _ in range(size)], None, self._absent()
            if fixtures := list(filter(self._is_playable, fixtures)):
                return Work(fixtures, 2 * workers.batch_seconds, leg, absent)

    def _missing(self, settle: Settle) -> Iterator[Fixture]:
        """The fixtures that can be played now and are not stored yet. Those with an agent go to its queue instead."""
        while not self.has_stopped and not self.agents.is_full:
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
                if self.agents.is_for(fixture):
                    self.agents.add(Job(fixture))
                else:
                    yield fixture
                continue
            self._settle(settle)

    def _agents_work(self, workers: Workers) -> Work | None:
        """An agent's next job: one match where that can be, so that a failure wastes no others that were paid for."""
        if not self.agents or not workers.has_room(waits=True):
            return None
        job = self.agents.next_job(self._split.legs if workers.splits_rotations else [None], self._absent())
        return Work([job.fixture], 0.0, job.leg, job.absent, waits=True) if job else None

    def _is_playable(self, fixture: Fixture) -> bool:
        return self._scheduler.is_playable(fixture.lineup)

    def _absent(self) -> frozenset[int]:
        return frozenset(self._scheduler.benched.intersection(self.bots))

    # Taking back

    def to_store(self, result: BatchResult) -> BatchResult:
        """Keep the rotations that count. One that a bot played while it was being benched is played again."""
        if self.agents.is_for(result.first_fixture):
            self.agents.take_back(result)
        elif result.leg and result.unplayed:  # alone, because the other matches' processes have seen its deals
            self._split.waiting.appendleft((result.leg.fixture, result.leg.number, result.absent))
        else:
            self._play_again(result.unplayed)
        if result.leg:
            result = self._split.joined(result)
        since_benched = self._absent() - result.absent
        playable = [each for each in result.rotations if self._is_playable(each.fixture) and not self.has_stopped]
        self._play_again([each.fixture for each in playable if not since_benched.isdisjoint(each.fixture.lineup)])
        return replace(result, rotations=[each for each in playable if since_benched.isdisjoint(each.fixture.lineup)])

    def _play_again(self, fixtures: Sequence[Fixture]) -> None:
        for fixture in filter(self.agents.is_for, fixtures):
            self.agents.add(Job(fixture))
        if others := [fixture for fixture in fixtures if not self.agents.is_for(fixture)]:
            self._ready = deque(sorted((*others, *self._ready), key=lambda fixture: fixture.id))

    def stored(self, result: BatchResult, settle: Settle) -> None:
        if result.rotations:
            self.done += len(result.rotations)
            self._arrived.update((each.fixture.id, each) for each in result.rotations)
            self._played_ahead.update(each.fixture.id for each in result.rotations)
        if result.rotations and not self.agents.is_for(result.rotations[0].fixture):
            fitting = int(self._batch_seconds * len(result.rotations) / result.seconds)
            self._batch_size = max(1, min(fitting, 4 * self._batch_size, _MAX_BATCH))
        self._settle(settle)

    def _settle(self, settle: Settle) -> None:
        while self._unsettled and not self.has_stopped:
            fixture = self._unsettled[0]
            is_playable = self._is_playable(fixture)
            if is_playable and fixture.id not in self._arrived:
                return
            self._unsettled.popleft()
            self._played_ahead.discard(fixture.id)
            arrived = self._arrived.pop(fixture.id, None)
            rotation = arrived if is_playable else None
            self._scheduler.settle(Pairing(fixture.lineup, fixture.number, fixture.round), rotation)
            if rotation:
                settle(rotation)
                if self._until and self._until(rotation):
                    self.has_stopped = True
                    self._store.drop(self._played_ahead)  # so that the folder holds what the verdict rests on
            self._reach(fixture.id + 1)

    # Benching

    def bench(self, bot: int, cause: BenchCause, reason: str, at: int) -> bool:
        is_news = bot not in self._benched_at
        self._scheduler.bench(bot)
        if is_news:
            self._benched_at[bot] = at
            self._store.bench(bot, cause, reason, at)
            ahead = (each for each in self._unsettled if each.id in self._arrived and bot in each.lineup)
            dropped = [each for each in ahead if self._arrived[each.id].fixture.id > at]
            for fixture in dropped:
                del self._arrived[fixture.id]
            self._play_again(list(filter(self._is_playable, dropped)))
        self._recount()
        return is_news

    def _reach(self, position: int) -> None:
        """Bench the bots that an earlier run benched before this place in the schedule, so that they leave as then."""
        for bot, at in self._benched_at.items():
            if at < position:
                self._scheduler.bench(bot)

    def _recount(self) -> None:
        """Count the rotations that are `done`, and their `total`, among the bots that still play."""
        results, playing = self._store.read(), self.bots.keys() - self._benched_at.keys()
        counted = (number for number, lineup in results.lineups() if self._scheduler.is_among(lineup, playing))
        self.done, self.total = results.count_rotations(counted), self._scheduler.size()
