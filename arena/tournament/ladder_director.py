"""Playing a ladder: handing its turns and its challenges to an workers, and storing what comes back.

A ladder has no fixed schedule, so results count as they arrive, and a slow pair holds up no other.
"""

import logging
import time
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple, Protocol

from arena.errors import HostError
from arena.game import GameError
from arena.store.records import UNRATED, BotRecord, Fixture, PairRecord, Settings
from arena.store.seeds import pair_key
from arena.store.writer import Writer
from arena.tournament.bench import Strikes
from arena.tournament.schedulers.ladder import SLOW_SECONDS, Ladder, Turn
from arena.workers.batches import Batch, BatchResult, Workers

_RETRIES = 10

log = logging.getLogger(__name__)


class Challenge(NamedTuple):
    id: int
    bot: int
    rival: int
    pairs: int
    """How many are still to be played."""


class Running(NamedTuple):
    turn: Turn
    challenge: Challenge | None
    began: float

    @property
    def is_slow(self) -> bool:
        return self.turn.is_slow or time.monotonic() - self.began > 2 * SLOW_SECONDS


class Observer(Protocol):
    def played(self, result: BatchResult, challenge: Challenge | None) -> None:
        """The pairs are stored by now."""


class LadderDirector:
    """Plays at most `jobs` quick batches at once. Slow ones come on top, in at most half of the workers's slots."""

    def __init__(self, settings: Settings, store: Writer, workers: Workers, jobs: int, observer: Observer) -> None:
        self._seed = settings.seed
        self._store = store
        self._workers = workers
        self._jobs = jobs
        self._observer = observer
        self.bots = {bot.id: bot for bot in store.bots()}
        self.ladder = Ladder(settings, self.bots.values(), store.tallies())
        self.running: dict[int, Running] = {}
        """By the id of the batch's first pair."""
        self.benched: set[int] = set()
        """By this director."""
        self._ids = count(store.last_pair() + 1)
        self._strikes = Strikes()
        self._failures = 0
        self._is_challenges_turn = True

    def change_field(self, paces: Mapping[BotRecord, float]) -> None:
        """The store and the workers must already know the new versions."""
        self.bots |= {bot.id: bot for bot in paces}
        self.ladder.change_field(paces)

    def dispatch(self, challenges: Sequence[Challenge]) -> None:
        """Give the workers all it has room for. Challenges and the ladder take turns, so neither starves the other."""
        while self._workers.has_room():
            slow, slots = sum(each.is_slow for each in self.running.values()), self._workers.slots()
            if len(self.running) - slow >= self._jobs:
                return
            may_be_slow = slow < max(slots // 2, 1)
            challenge = self._next_challenge(challenges, may_be_slow=may_be_slow)
            turn = None
            if not (challenge and self._is_challenges_turn):
                turn = self.ladder.next_turn(may_be_slow=may_be_slow, most_at_once=max(slots // 2, 1))
            self._is_challenges_turn = bool(turn)
            if turn:
                self._submit(turn, None)
            elif challenge:
                self._submit(self.ladder.turn(challenge.bot, challenge.rival, challenge.pairs, UNRATED), challenge)
            else:
                return

    def _next_challenge(self, challenges: Sequence[Challenge], *, may_be_slow: bool) -> Challenge | None:
        busy = {each.challenge.bot for each in self.running.values() if each.challenge}
        ready = (each for each in challenges if each.bot not in busy and self.ladder.has(each.bot, each.rival))
        return next((each for each in ready if may_be_slow or not self.ladder.is_slow(each.bot, each.rival)), None)

    def _submit(self, turn: Turn, challenge: Challenge | None) -> None:
        fixtures = [Fixture(next(self._ids), *pairing) for pairing in turn.pairings]
        keys = [pair_key(self._seed, [self.bots[bot] for bot in each.lineup], each.number) for each in fixtures]
        self._workers.submit(Batch(fixtures, keys, SLOW_SECONDS))
        self.running[fixtures[0].id] = Running(turn, challenge, time.monotonic())

    def collect(self, timeout: float) -> None:
        self._store.tend()
        for result in self._workers.collect(timeout):
            turn, challenge, _ = self.running.pop((result.pairs[0].fixture if result.pairs else result.unplayed[0]).id)
            self._store.add(result.pairs, {bot: usage.think_times for bot, usage in result.usage.items()})
            rated = [] if challenge else result.pairs
            self.ladder.settle(turn, [sum(pair.won) for pair in rated], _seconds_used(turn, result), len(result.pairs))
            self._bench_failing(rated)
            self._observer.played(result, challenge)
            self._note_failure(result)

    def _bench_failing(self, pairs: Sequence[PairRecord]) -> None:
        """Unlike in a tournament, no pair is dropped: it may have been shown already."""
        for pair in pairs:
            for bot, reason in self._strikes.observe(pair):
                self._store.bench_from_now(bot, reason)
                self.ladder.bench(bot)
                self.benched.add(bot)
                log.warning("%s is benched: %s", self.bots[bot].name, reason)

    def _note_failure(self, result: BatchResult) -> None:
        """Unplayed pairs are simply forgotten, since the ladder asks for more as long as it needs them."""
        if result.game_failed:
            raise GameError(result.failure)
        self._failures = self._failures + 1 if result.failure and not result.pairs else 0
        if self._failures > _RETRIES + self._workers.slots():
            raise HostError(f"the workers keep failing: {result.failure}")
        if result.failure:
            log.warning("Some matches were lost, and count for nobody: %s", result.failure)


def _seconds_used(turn: Turn, result: BatchResult) -> dict[int, float]:
    """Each bot's CPU time. The rest, such as starting and sleeping, is shared as the turn's time was expected to be."""
    thought = dict.fromkeys(turn.seconds, 0.0)
    for bot in thought.keys() & result.usage.keys():
        thought[bot] = sum(time * moves for time, moves in result.usage[bot].think_times.items()) / 1e9
    rest = max(result.seconds - sum(thought.values()), 0) / sum(turn.seconds.values())
    return {bot: thought[bot] + rest * expected for bot, expected in turn.seconds.items()}
