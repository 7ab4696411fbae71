"""Having a bot's deals judged, on every core."""

from __future__ import annotations

import logging
import multiprocessing
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import NamedTuple, TypeVar

from arena import __version__
from arena.errors import HostError
from arena.game.errors import watching_for_hangs
from arena.game.hosted import HostedGame
from arena.game.judge import Decision, Judge
from arena.review.kept import add_verdicts, read_verdicts, verdicts_folder
from arena.review.verdicts import Verdict, chance_for, verdict_on
from arena.store.reader import Database
from arena.store.records import BotRecord, StoredMatch
from arena.workers.resources import choose_jobs, exit_with_parent

_SUSPECTS = 3
_SECONDS_TO_SUSPECT = 1.0
_SECONDS_TO_CHECK = 2.0
"""Of CPU time. Scopa's compiled judge needs a fraction of these, which keep a slow one from holding up a duel."""
_MEMORY_OF_A_JOB = 128 << 20

T = TypeVar("T")
R = TypeVar("R")

log = logging.getLogger(__name__)


class Deal(NamedTuple):
    """What one bot did for one side in a deal, or in the whole match if the game has no deals."""

    match: StoredMatch
    key: bytes
    seats: tuple[int, ...]
    number: int
    share: float
    """Less than 1 if a forfeit or a random opening took some of the bot's plays."""
    known: dict[int, Verdict]
    """The verdicts that are kept already, by play."""

    @property
    def bot(self) -> BotRecord:
        return self.match.seats[self.seats[0]]


class Judged(NamedTuple):
    deal: Deal
    verdicts: list[Verdict]


class Judging:
    """Judges deals, and keeps each one's verdicts in the results folder at once. `game` must have its rules."""

    def __init__(self, database: Database, game: HostedGame, jobs: int | None = None) -> None:
        self._database, self._game, self._jobs = database, game, jobs
        self._judge = " ".join([__version__, game.version, game.judge.caveat()])
        self._can_keep = True

    def deals_of(self, match: StoredMatch, bot: BotRecord) -> Iterator[Deal]:
        """The deals that the bot played in a match, for each side that it had."""
        key = self._database.key_of(match.fixture)
        kept = read_verdicts(self._database, match, bot, self._judge)
        for side in range(self._game.side_count):
            seats = tuple(seat for seat, own in enumerate(self._game.sides) if (own, match.seats[seat]) == (side, bot))
            if not seats:
                continue
            for number, share in self._game.judge.deals_in(match, seats).items():
                known = {verdict.play: verdict for verdict in kept if verdict.deal == number}
                yield Deal(match, key, seats, number, share, known)

    def every_play(self, deals: Sequence[Deal]) -> Iterator[Judged]:
        for deal, verdicts in zip(deals, self._in_parallel(_judge_every_play, deals), strict=True):
            yield self._keep(deal, verdicts)

    def worst_plays(self, groups: Sequence[Sequence[Deal]]) -> Iterator[list[Judged]]:
        """For each group of deals, only the few plays that look worst at a glance. This says nothing of the average."""
        for deals, found in zip(groups, self._in_parallel(_judge_worst_plays, groups), strict=True):
            yield list(map(self._keep, deals, found))

    def _keep(self, deal: Deal, verdicts: list[Verdict]) -> Judged:
        try:
            if verdicts and self._can_keep:
                add_verdicts(self._database, deal.match, deal.bot, self._judge, verdicts)
        except OSError as error:
            self._can_keep = False
            folder = verdicts_folder(self._database)
            log.warning("Replays will lack these marks, as %s cannot be written: %s", folder, error.strerror)
        return Judged(deal, verdicts)

    def _in_parallel(self, work: Callable[[Judge, T], R], tasks: Sequence[T]) -> Iterator[R]:
        jobs = min(choose_jobs(self._jobs, _MEMORY_OF_A_JOB), len(tasks))
        if jobs <= 1:
            with watching_for_hangs():
                yield from (work(self._game.judge, task) for task in tasks)
            return
        # Forked, because a game that was read from a file cannot be pickled.
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (self._game.judge,))
        try:
            yield from pool.map(_work, [work] * len(tasks), tasks)
        except BrokenProcessPool:
            raise HostError("a process of the review died. Its verdicts so far are kept, so try again") from None
        finally:
            pool.shutdown(cancel_futures=True)


def _decisions(judge: Judge, deal: Deal) -> Iterator[Decision]:
    return judge.decisions(deal.match, deal.key, deal.seats, deal.number)


def _verdict(judge: Judge, deal: Deal, decision: Decision) -> Verdict:
    return deal.known.get(decision.play) or verdict_on(decision, judge, chance_for(deal.match.id, decision))


def _judge_every_play(judge: Judge, deal: Deal) -> list[Verdict]:
    return [_verdict(judge, deal, decision) for decision in _decisions(judge, deal)]


def _judge_worst_plays(judge: Judge, deals: Sequence[Deal]) -> list[list[Verdict]]:
    began = time.process_time()
    suspects = []
    decisions = ((place, decision) for place, deal in enumerate(deals) for decision in _decisions(judge, deal))
    for place, decision in decisions:
        suspects.append((judge.suspicion(decision, chance_for("glance", decision)), place, decision))
        if time.process_time() - began > _SECONDS_TO_SUSPECT:
            break
    suspects.sort(key=lambda suspect: -suspect[0])
    verdicts: list[list[Verdict]] = [[] for _ in deals]
    for suspicion, place, decision in suspects[:_SUSPECTS]:
        if suspicion > judge.smallest_mistake and time.process_time() - began < _SECONDS_TO_CHECK:
            verdicts[place].append(_verdict(judge, deals[place], decision))
    return verdicts


# In a worker process

_workers_judge: Judge


def _start_worker(judge: Judge) -> None:
    global _workers_judge  # each worker serves one pool
    _workers_judge = judge
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, and without a traceback
    exit_with_parent()


def _work(work: Callable[[Judge, T], R], task: T) -> R:
    with watching_for_hangs():
        return work(_workers_judge, task)
