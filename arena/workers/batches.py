"""The unit of work that goes to a worker, here or on a cluster, and the playing of it."""

import logging
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from msgspec import Struct

from arena.errors import HostError
from arena.game import GameError
from arena.game.errors import watching_for_hangs
from arena.game.hosted import HostedGame
from arena.game.session import Session
from arena.referee.bot_process import BotProcess
from arena.referee.faults import BotError, BotKilled, ServiceFailed
from arena.referee.grants import Grant
from arena.referee.journal import Journal
from arena.referee.limits import Limits
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool, Program
from arena.referee.shared_core import SharedCore
from arena.referee.usage import Usage
from arena.sandbox.launcher import Launcher
from arena.store.records import UNRATED, Fixture, MatchRecord, Rotation, match_id, seating
from arena.workers.resources import available_memory, idle_process_room

log = logging.getLogger(__name__)


class Batch(Struct, frozen=True):
    fixtures: list[Fixture]
    keys: list[bytes]
    seconds: float
    """No rotation is begun after this long, so that a batch of unexpectedly slow bots comes back in time."""
    leg: int | None = None
    """If set, only this match of the batch's one rotation is played."""
    absent: frozenset[int] = frozenset()
    """Benched bots. They forfeit without being started, so that the others at their tables can play."""
    waits: bool = False
    """Whether a trusted bot plays in it, so that it mostly leaves its core to others."""


class Played(NamedTuple):
    match: MatchRecord
    units: int
    """How many of the game's units it finished."""
    notes: dict[int, bytes]
    """Packed, by seat."""


class Leg(NamedTuple):
    fixture: Fixture
    number: int
    played: Played | None


class BatchResult(Struct, frozen=True):
    rotations: list[Rotation]
    unplayed: list[Fixture]
    usage: dict[int, Usage]
    seconds: float
    failure: str | None = None
    """What went wrong with the host. The rotation that it interrupted is the first of the unplayed."""
    bot_killed: bool = False
    """Whether the failure was that the host killed a bot."""
    game_failed: bool = False
    """Whether it was the game's own, which another try would only repeat."""
    leg: Leg | None = None
    absent: frozenset[int] = frozenset()
    game_error: str | None = None
    """The first error of the game's own that a match survived."""
    match_logs: dict[tuple[str, int], str] = {}
    """In a ladder's challenge, what each bot logged in each match, by the match's id and the bot."""
    failed_agent: int | None = None
    """The trusted bot whose service was the failure."""

    @property
    def first_fixture(self) -> Fixture:
        """Of its batch."""
        return self.leg.fixture if self.leg else self.rotations[0].fixture if self.rotations else self.unplayed[0]

    @property
    def first_id(self) -> int:
        return self.first_fixture.id


def rotation_of(fixture: Fixture, legs: Sequence[Played], sides: tuple[int, ...]) -> Rotation:
    matches, units, notes = zip(*legs, strict=True)
    return Rotation(fixture, matches, sum(units), sides, notes)


def natural_size(waiting: Sequence[Fixture], wanted: int) -> int:
    """About `wanted`, but cut between rotations that share no bot, which a second worker would have to start too."""
    if wanted == len(waiting):
        return wanted
    cuts = (
        size
        for size in range(1, min(2 * wanted, len(waiting)))
        if set(waiting[size - 1].lineup).isdisjoint(waiting[size].lineup)
    )
    return min(cuts, key=lambda size: abs(size - wanted), default=wanted)


def lost(batch: Batch, failure: str) -> BatchResult:
    leg = None if batch.leg is None else Leg(batch.fixtures[0], batch.leg, None)
    return BatchResult([], batch.fixtures, {}, 0.0, failure, leg=leg, absent=batch.absent)


class Workers(Protocol):
    """Somewhere to play batches. Each one submitted comes back from `collect` exactly once."""

    batch_seconds: float
    """How long a batch should last for the cost of handing it over not to matter."""
    splits_rotations: bool
    """Whether a rotation's matches may go to different slots, which must then be equally quick."""

    def slots(self) -> int:
        """How many batches it can play at once just now, besides any that it keeps for batches that wait."""

    def has_room(self, *, waits: bool = False) -> bool: ...

    def submit(self, batch: Batch) -> None: ...

    def collect(self, timeout: float) -> list[BatchResult]: ...

    def finish(self) -> list[dict[int, Usage]]:
        """Let the idle workers' bots read their last messages, and return what they then logged."""

    def close(self) -> None:
        """Stop at once, leaving no process behind."""


class BatchPlayer:
    """Plays batches one after another, keeping bots' processes between them.

    `sharing` players share the machine, and `threads` of them this process.
    """

    def __init__(
        self,
        game: HostedGame,
        limits: Limits,
        programs: Mapping[int, Program],
        *,
        confined: bool,
        sharing: int,
        threads: int = 1,
        grants: Mapping[int, Grant] | None = None,
        core: SharedCore | None = None,
    ) -> None:
        self._game = game
        self._game_error: str | None = None
        self._match_logs: dict[tuple[str, int], str] = {}
        self._limits = limits
        self.programs = dict(programs)
        self.grants = dict(grants or {})
        self._core = core
        self._absent: frozenset[int] = frozenset()
        self._confined = confined
        self._spare_memory = available_memory() // (2 * sharing)
        self._capacity = idle_process_room(threads, starting=2 * len(game.sides))
        self._open()

    def _open(self) -> None:
        self.launcher = Launcher(confined=self._confined)
        self._pool = ProcessPool(
            self.launcher, self.programs, self._limits, self._spare_memory, self._capacity, self.grants, self._core
        )

    def play(self, batch: Batch) -> BatchResult:
        started = time.monotonic()
        rotations: list[Rotation] = []
        leg = None if batch.leg is None else Leg(batch.fixtures[0], batch.leg, None)
        failure: Exception | None = None
        storage, self._game_error = self._game.storage, None
        self._match_logs = {}
        try:
            if batch.absent != self._absent and self._game.side_count > 2:
                self._pool.empty()  # rotations are played again without a benched bot, and these may have seen them
                self._absent = batch.absent
            with watching_for_hangs():
                for fixture, key in zip(batch.fixtures, batch.keys, strict=True):
                    if leg:
                        session = storage.start_session(key, leg.number)
                        leg = leg._replace(played=self._play(fixture, leg.number, session, batch.absent))
                        self._pool.trim(len(self._game.sides), self._game.side_count)  # it may never get a last leg
                    else:
                        legs = [
                            self._play(fixture, *each, batch.absent) for each in enumerate(storage.start_rotation(key))
                        ]
                        rotations.append(rotation_of(fixture, legs, self._game.sides))
                    if time.monotonic() - started > batch.seconds:
                        break
        except (HostError, OSError) as error:
            failure = error
        if self._core:
            self._core.leave()
        usage = self._pool.take_usage()
        failed_agent = self._pool.bot_of(failure.process) if isinstance(failure, ServiceFailed) else None
        if failure:
            self.close()  # these processes have seen deals that will be played again
            self._open()
        seconds = time.monotonic() - started
        what = f"match {match_id(leg.fixture.id, leg.number)}" if leg else f"{len(rotations)} rotations"
        log.info("played %s of the batch from %d in %.2f s", what, batch.fixtures[0].id, seconds)
        return BatchResult(
            rotations,
            unplayed=[] if leg and leg.played else batch.fixtures[len(rotations) :],
            usage=usage,
            seconds=seconds,
            failure=str(failure) if failure else None,
            bot_killed=isinstance(failure, BotKilled),
            game_failed=isinstance(failure, GameError),
            leg=leg,
            absent=batch.absent,
            game_error=self._game_error,
            match_logs=self._match_logs,
            failed_agent=failed_agent,
        )

    def _play(self, fixture: Fixture, leg: int, session: Session, absent: frozenset[int]) -> Played:
        game = self._game
        bots = seating(fixture.lineup, leg, game.sides)

        def seat_bot(seat: int) -> BotProcess:
            if bots[seat] in absent:
                raise BotError("start", "is benched, so it was not started")
            if self._core and not self._core.is_held:  # starting a bot is work too
                self._core.take()
            # No two seats share a process, and neither do a rotation's matches, which have the same chance.
            return self._pool.process(bots[seat], (leg, bots[:seat].count(bots[seat])))

        logs = self._pool.begin_match_logs(bots) if fixture.round == UNRATED else {}
        journal = Journal(match_id(fixture.id, leg), partial(game.storage.place_in, session))
        try:
            faults = referee_match(session, range(len(bots)), seat_bot, journal)
            places, score, reason, packed, units = game.storage.result_of(session)
            self._game_error = self._game_error or next(iter(game.storage.errors_in(session)), None)
        finally:
            game.storage.close_session(session)
        self._match_logs |= {(match_id(fixture.id, leg), bot): str(text) for bot, text in logs.items() if text}
        for fault in faults:
            log.info("match %s, seat %d: %s: %s", match_id(fixture.id, leg), fault.seat, fault.kind, fault.message)
        if game.side_count > 2 or leg == game.side_count - 1:  # many sides would start too many processes to wait
            self._pool.trim(len(bots), game.side_count)
        return Played(MatchRecord(places, score, reason, packed, tuple(faults)), units, journal.packed_notes())

    def finish(self) -> dict[int, Usage]:
        self._pool.empty()
        return self._pool.take_usage()

    def interrupt(self) -> None:
        self._pool.interrupt()

    def close(self) -> None:
        self.launcher.close()
        self._pool.abandon()
