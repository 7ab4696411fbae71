"""Trying one bot, in one process, against seats that steer it into difficult positions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from arena.entrants.sources import Source
from arena.entrants.workspace import Workspace, choose_confinement
from arena.games.scopa.check_positions import Steering, positions_met
from arena.games.scopa.local_seats import MixedMatch
from arena.games.scopa.steps import Step
from arena.referee.bot_process import BotProcess
from arena.referee.faults import Fault
from arena.referee.limits import Limits
from arena.referee.match import referee_match
from arena.referee.pool import ProcessPool, Program
from arena.sandbox.launcher import Launcher
from arena.scopa import GameState, Layout, Match, Play, Rules
from arena.scopa.dealing import layouts
from arena.scopa.wire import hello_line

_THINKING_BUDGET_NS = 1_500_000_000


class Trial(NamedTuple):
    """A match, which the other team gives up once the bot has made `turns` plays."""

    number: int
    seat: int
    place: int
    """In the first deal: 0 leads, and 3 deals."""
    turns: int


# Every bot gets a deal's last card, a second deal, a second match and an opening lead. A quick one gets more.
_SHORT_TRIALS = (Trial(0, 2, 3, 12), Trial(1, 1, 0, 3))
_LONG_TRIALS = (Trial(2, 3, 1, 1000), Trial(3, 0, 2, 20))


@dataclass
class CheckResult:
    bot: str
    limits: Limits
    plays: dict[Trial, list[Play]] = field(default_factory=dict)
    met: Counter[str] = field(default_factory=Counter)
    start_ns: int = 0
    think_times: Counter[int] = field(default_factory=Counter)
    """Moves by nanoseconds, rounded down by up to an eighth."""
    memory: int = 0
    repeats: bool | None = None
    fault: Fault | None = None
    reply: bytes | None = None
    """The line that earned the fault."""


def check_source(source: Source, rules: Rules, limits: Limits, *, trust_bots: bool) -> CheckResult:
    with Workspace(confined=choose_confinement([source], trust_bots=trust_bots)) as workspace:
        entrant = workspace.enter(source)
        program = workspace.prepare(entrant, limits, hello_line(rules))
        result = check_program(workspace.launcher, entrant.name, program, rules, limits)
        if not result.fault:
            _check_repeats(workspace.launcher, program, rules, result)
        return result


def check_program(launcher: Launcher, name: str, program: Program, rules: Rules, limits: Limits) -> CheckResult:
    result = CheckResult(name, limits)
    with _checker(launcher, program, rules, result) as checker:
        for trial in (*_SHORT_TRIALS, *_LONG_TRIALS):
            if not result.fault and (trial in _SHORT_TRIALS or checker.has_time_for(80)):
                checker.play(trial)
    return result


def _check_repeats(launcher: Launcher, program: Program, rules: Rules, result: CheckResult) -> None:
    """A new process plays the matches in the opposite order, which also shows state that outlives a match."""
    again = CheckResult(result.bot, result.limits)
    with _checker(launcher, program, rules, again) as checker:
        for trial in reversed(result.plays):
            if not again.fault and checker.has_time_for(len(result.plays[trial])):
                checker.play(trial)
    result.fault, result.reply = again.fault, again.reply
    result.repeats = all(plays == result.plays[trial] for trial, plays in again.plays.items())


@contextmanager
def _checker(launcher: Launcher, program: Program, rules: Rules, result: CheckResult) -> Iterator[_Checker]:
    pool = ProcessPool(launcher, {0: program}, result.limits, spare_memory=0)
    try:
        yield _Checker(pool, rules, result)
    except BaseException:
        pool.abandon()
        raise
    pool.empty()


class _Checker:
    def __init__(self, pool: ProcessPool, rules: Rules, result: CheckResult) -> None:
        self._pool = pool
        self._rules = rules
        self._checkup = result

    def has_time_for(self, turns: int) -> bool:
        times = self._checkup.think_times
        spent = sum(nanoseconds * moves for nanoseconds, moves in times.items())
        return spent * (1 + turns / max(times.total(), 1)) < _THINKING_BUDGET_NS

    def play(self, trial: Trial) -> None:
        result, steering = self._checkup, Steering(trial.seat, trial.number)
        plays = result.plays[trial] = []

        def choose(state: GameState) -> Play | None:
            giving_up = len(plays) >= trial.turns and state.seat % 2 != trial.seat % 2
            return None if giving_up else steering.choose(state)

        def watch(step: Step) -> None:
            if step.before.seat == trial.seat:
                plays.append(step.play)
                hand, table = step.before.hands[trial.seat].bits, step.before.table.bits
                steering.met.update(positions_met(hand, table, self._rules, last_card=bool(step.points)).keys())

        match = Match(self._rules, _deals(trial, self._rules))
        game = MixedMatch(match, [1000 + trial.number] * 4, [trial.seat], choose, watch)
        result.fault = referee_match(game, self._process, result.limits)
        result.met += steering.met
        if result.fault:
            result.reply = game.last_reply
        else:
            process = self._process(trial.seat)
            result.start_ns, result.memory = process.start_ns, process.memory
        for usage in self._pool.take_usage().values():
            result.think_times.update(usage.think_times)

    def _process(self, _seat: int) -> BotProcess:
        """The one process stands for every seat, and is asked to play only its own."""
        return self._pool.process(0, None)


def _deals(trial: Trial, rules: Rules) -> Iterator[Layout]:
    """Deals that begin with the bot in the trial's place, holding two aces."""

    def suits(key: bytes) -> bool:
        first = next(layouts(key, rules))
        return (trial.seat - first.dealer - 1) % 4 == trial.place and first.hands[trial.seat].count(1) == 2

    return layouts(next(filter(suits, (b"check %d %d" % (trial.number, attempt) for attempt in count()))), rules)
