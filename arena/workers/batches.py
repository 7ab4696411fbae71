"""The unit of work that goes to a worker, here or on a cluster, and the playing of it."""

import logging
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from arena.errors import HostError
from arena.game import Game, GameError
from arena.game.errors import watching_for_hangs
from arena.game.session import Session
from arena.referee.faults import BotKilled
from arena.referee.limits import Limits
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool, Program
from arena.referee.usage import Usage
from arena.sandbox.launcher import Launcher
from arena.store.records import Fixture, MatchRecord, PairRecord, match_id, seating
from arena.workers.resources import available_memory, idle_process_room

log = logging.getLogger(__name__)


class Batch(Struct, frozen=True):
    fixtures: list[Fixture]
    keys: list[bytes]
    seconds: float
    """No pair is begun after this long, so that a batch of unexpectedly slow bots comes back in time."""
    half: int | None = None
    """If set, only this match of the batch's one pair is played."""


Played = tuple[MatchRecord, int]
"""A match, and how many of the game's units it finished."""


class Half(NamedTuple):
    fixture: Fixture
    number: int
    played: Played | None


class BatchResult(Struct, frozen=True):
    pairs: list[PairRecord]
    unplayed: list[Fixture]
    usage: dict[int, Usage]
    seconds: float
    failure: str | None = None
    """What went wrong with the host. The pair that it interrupted is the first of the unplayed."""
    bot_killed: bool = False
    """Whether the failure was that the host killed a bot."""
    game_failed: bool = False
    """Whether it was the game's own, which another try would only repeat."""
    half: Half | None = None


def pair_of(fixture: Fixture, first: Played, second: Played, sides: tuple[int, ...]) -> PairRecord:
    return PairRecord(fixture, (first[0], second[0]), first[1] + second[1], sides)


def natural_size(waiting: Sequence[Fixture], wanted: int) -> int:
    """About `wanted`, but cut between pairs that share no bot, since a second worker would have to start it again."""
    if wanted == len(waiting):
        return wanted
    cuts = (
        size
        for size in range(1, min(2 * wanted, len(waiting)))
        if set(waiting[size - 1].lineup).isdisjoint(waiting[size].lineup)
    )
    return min(cuts, key=lambda size: abs(size - wanted), default=wanted)


def lost(batch: Batch, failure: str) -> BatchResult:
    half = None if batch.half is None else Half(batch.fixtures[0], batch.half, None)
    return BatchResult([], batch.fixtures, {}, 0.0, failure, half=half)


class Workers(Protocol):
    """Somewhere to play batches. Each one submitted comes back from `collect` exactly once."""

    batch_seconds: float
    """How long a batch should last for the cost of handing it over not to matter."""
    splits_pairs: bool
    """Whether a pair's halves may go to different slots, which must then be equally quick."""

    def slots(self) -> int:
        """How many batches it can play at once just now."""

    def has_room(self) -> bool: ...

    def submit(self, batch: Batch) -> None: ...

    def collect(self, timeout: float) -> list[BatchResult]: ...

    def finish(self) -> list[dict[int, Usage]]:
        """Let the idle workers' bots read their last messages, and return what they then logged."""

    def close(self) -> None:
        """Stop at once, leaving no process behind."""


class BatchPlayer:
    """Plays batches one after another, keeping bots' processes between them. `sharing` players share the machine."""

    def __init__(
        self, game: Game, limits: Limits, programs: Mapping[int, Program], *, confined: bool, sharing: int
    ) -> None:
        self._game = game
        self._sides = tuple(game.sides)
        self._limits = limits
        self.programs = dict(programs)
        self._confined = confined
        self._spare_memory = available_memory() // (2 * sharing)
        self._capacity = idle_process_room()
        self._open()

    def _open(self) -> None:
        self.launcher = Launcher(confined=self._confined)
        self._pool = ProcessPool(self.launcher, self.programs, self._limits, self._spare_memory, self._capacity)

    def play(self, batch: Batch) -> BatchResult:
        started = time.monotonic()
        pairs: list[PairRecord] = []
        half = None if batch.half is None else Half(batch.fixtures[0], batch.half, None)
        failure: Exception | None = None
        try:
            with watching_for_hangs():
                for fixture, key in zip(batch.fixtures, batch.keys, strict=True):
                    if half:
                        session = self._game.start_session(key, half.number)
                        half = half._replace(played=self._play_match(fixture, half.number, session))
                    else:
                        pairs.append(self._play_pair(fixture, key))
                    self._pool.trim()
                    if time.monotonic() - started > batch.seconds:
                        break
        except (HostError, OSError) as error:
            failure = error
        usage = self._pool.take_usage()
        if failure:
            self.close()  # these processes have seen deals that will be played again
            self._open()
        unplayed = [] if half and half.played else batch.fixtures[len(pairs) :]
        seconds = time.monotonic() - started
        what = (
            f"match {match_id(half.fixture.id, half.number)}"
            if half
            else f"{len(pairs)} pairs from {batch.fixtures[0].id}"
        )
        log.info("played %s in %.2f s", what, seconds)
        causes = isinstance(failure, BotKilled), isinstance(failure, GameError)
        return BatchResult(pairs, unplayed, usage, seconds, str(failure) if failure else None, *causes, half)

    def _play_pair(self, fixture: Fixture, key: bytes) -> PairRecord:
        halves = enumerate(self._game.start_pair(key))
        first, second = (self._play_match(fixture, *half) for half in halves)
        return pair_of(fixture, first, second, self._sides)

    def _play_match(self, fixture: Fixture, half: int, session: Session) -> Played:
        bots = seating(fixture.lineup, half, self._sides)
        # Partners never share a process, and neither do the two halves, which have the same chance.
        fault = referee_match(
            session,
            range(len(bots)),
            lambda seat: self._pool.process(bots[seat], (half, bots[:seat].count(bots[seat]))),
            self._limits,
        )
        if fault:
            log.info("match %s, seat %d: %s: %s", match_id(fixture.id, half), fault.seat, fault.kind, fault.message)
        winner, score, reason, packed, units = self._game.result_of(session)
        return MatchRecord(winner, score, reason, packed, fault), units

    def finish(self) -> dict[int, Usage]:
        self._pool.empty()
        return self._pool.take_usage()

    def close(self) -> None:
        self.launcher.close()
        self._pool.abandon()
