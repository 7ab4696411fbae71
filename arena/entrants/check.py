"""Trying one bot, in one process, against seats that the game plays for it."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from arena.entrants.sources import Source
from arena.entrants.workspace import Workspace, choose_confinement
from arena.game.errors import watching_for_hangs
from arena.game.hosted import HostedGame
from arena.game.local_seats import Trial
from arena.referee.faults import Fault
from arena.referee.limits import Limits
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool, Program
from arena.sandbox.launcher import Launcher

_THINKING_SECONDS = 1.5


@dataclass
class CheckResult:
    """What a check found out about one bot."""

    bot: str
    game: HostedGame
    limits: Limits
    plays: dict[Trial, list[str]] = field(default_factory=dict)
    met: Counter[str] = field(default_factory=Counter)
    start_ns: int = 0
    think_times: Counter[int] = field(default_factory=Counter)
    """Moves by nanoseconds, rounded down by up to an eighth."""
    seconds: float = 0.0
    """What those moves took, whether the bot thought or slept."""
    memory: int = 0
    repeats: bool | None = None
    fault: Fault | None = None
    reply: bytes | None = None
    """The line that earned the fault."""


def check_source(source: Source, game: HostedGame, limits: Limits, *, trust_bots: bool) -> CheckResult:
    with Workspace(confined=choose_confinement([source], trust_bots=trust_bots), runner=game.parts.runner) as workspace:
        workspace.keep_private(game.private_paths)
        entrant = workspace.enter(source, max_size=limits.entry_size)
        program = workspace.prepare(entrant, limits, game.hello())
        return check_fully(workspace.launcher, entrant.name, program, game, limits)


def check_fully(launcher: Launcher, name: str, program: Program, game: HostedGame, limits: Limits) -> CheckResult:
    """Check a program, and also find out whether it repeats itself."""
    result = check_program(launcher, name, program, game, limits)
    if not result.fault and game.rules.is_repeatable:
        _check_repeats(launcher, program, game, result)
    return result


def check_program(launcher: Launcher, name: str, program: Program, game: HostedGame, limits: Limits) -> CheckResult:
    result = CheckResult(name, game, limits)
    with _checker(launcher, program, game, result) as checker:
        for trial in game.display.trials():
            if not result.fault and (not trial.is_optional or checker.has_time_for(80)):
                checker.play(trial)
    return result


def _check_repeats(launcher: Launcher, program: Program, game: HostedGame, result: CheckResult) -> None:
    """A new process plays the matches in the opposite order, which also shows state that outlives a match."""
    again = CheckResult(result.bot, game, result.limits)
    with _checker(launcher, program, game, again) as checker:
        for trial in reversed(result.plays):
            if not again.fault and checker.has_time_for(len(result.plays[trial])):
                checker.play(trial)
    result.fault, result.reply = again.fault, again.reply
    # A trial that ran late was cut short, so one list of plays may be the start of the other.
    result.repeats = all(all(map(operator.eq, plays, result.plays[trial])) for trial, plays in again.plays.items())


@contextmanager
def _checker(launcher: Launcher, program: Program, game: HostedGame, result: CheckResult) -> Iterator[_Checker]:
    pool = ProcessPool(launcher, {0: program}, result.limits, spare_memory=0)
    try:
        with watching_for_hangs():
            yield _Checker(pool, game, result)
    except BaseException:
        pool.abandon()
        raise
    pool.empty()


class _Checker:
    def __init__(self, pool: ProcessPool, game: HostedGame, result: CheckResult) -> None:
        self._pool = pool
        self._game = game
        self._result = result
        self._ran_late = False

    def has_time_for(self, turns: int) -> bool:
        spent, moves = self._result.seconds, self._result.think_times.total()
        return not self._ran_late and spent * (1 + turns / max(moves, 1)) < _THINKING_SECONDS

    def play(self, trial: Trial) -> None:
        result, seats = self._result, self._game.display.check_seats(trial)
        with closing(seats):
            faults = referee_match(seats.begin(), seats.bot_seats, lambda _: self._pool.process(0, None))
        result.fault = faults[0] if faults else None
        result.plays[trial] = seats.plays
        result.met += seats.positions
        self._ran_late |= seats.ran_late
        if result.fault:
            result.reply = seats.last_reply
        else:
            process = self._pool.process(0, None)
            result.start_ns, result.memory = process.start_ns, process.memory
        for usage in self._pool.take_usage().values():
            result.think_times.update(usage.think_times)
            result.seconds += usage.seconds
