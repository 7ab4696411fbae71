"""Trying one bot, in one process, against seats that steer it into awkward positions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from arena.entrants.sources import Source
from arena.entrants.workshop import Workshop, choose_confinement
from arena.kit.awkward import Steering, awkwardness
from arena.kit.mixed import MixedMatch
from arena.kit.steps import Step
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
class Checkup:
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


def check_source(source: Source, rules: Rules, limits: Limits, *, trust_bots: bool) -> Checkup:
    with Workshop(confined=choose_confinement([source], trust_bots=trust_bots)) as workshop:
        entrant = workshop.enter(source)
        program = workshop.prepare(entrant, limits, hello_line(rules))
        checkup = check_program(workshop.launcher, entrant.name, program, rules, limits)
        if not checkup.fault:
            _check_repeats(workshop.launcher, program, rules, checkup)
        return checkup


def check_program(launcher: Launcher, name: str, program: Program, rules: Rules, limits: Limits) -> Checkup:
    checkup = Checkup(name, limits)
    with _examiner(launcher, program, rules, checkup) as examiner:
        for trial in (*_SHORT_TRIALS, *_LONG_TRIALS):
            if not checkup.fault and (trial in _SHORT_TRIALS or examiner.has_time_for(80)):
                examiner.play(trial)
    return checkup


def _check_repeats(launcher: Launcher, program: Program, rules: Rules, checkup: Checkup) -> None:
    """A new process plays the matches in the opposite order, which also shows state that outlives a match."""
    again = Checkup(checkup.bot, checkup.limits)
    with _examiner(launcher, program, rules, again) as examiner:
        for trial in reversed(checkup.plays):
            if not again.fault and examiner.has_time_for(len(checkup.plays[trial])):
                examiner.play(trial)
    checkup.fault, checkup.reply = again.fault, again.reply
    checkup.repeats = all(plays == checkup.plays[trial] for trial, plays in again.plays.items())


@contextmanager
def _examiner(launcher: Launcher, program: Program, rules: Rules, checkup: Checkup) -> Iterator[_Examiner]:
    pool = ProcessPool(launcher, {0: program}, checkup.limits, spare_memory=0)
    try:
        yield _Examiner(pool, rules, checkup)
    except BaseException:
        pool.abandon()
        raise
    pool.empty()


class _Examiner:
    def __init__(self, pool: ProcessPool, rules: Rules, checkup: Checkup) -> None:
        self._pool = pool
        self._rules = rules
        self._checkup = checkup

    def has_time_for(self, turns: int) -> bool:
        times = self._checkup.think_times
        spent = sum(nanoseconds * moves for nanoseconds, moves in times.items())
        return spent * (1 + turns / max(times.total(), 1)) < _THINKING_BUDGET_NS

    def play(self, trial: Trial) -> None:
        checkup, steering = self._checkup, Steering(trial.seat, trial.number)
        plays = checkup.plays[trial] = []

        def choose(state: GameState) -> Play | None:
            giving_up = len(plays) >= trial.turns and state.seat % 2 != trial.seat % 2
            return None if giving_up else steering.choose(state)

        def watch(step: Step) -> None:
            if step.before.seat == trial.seat:
                plays.append(step.play)
                hand, table = step.before.hands[trial.seat].bits, step.before.table.bits
                steering.met.update(awkwardness(hand, table, self._rules, last_card=bool(step.points)).keys())

        match = Match(self._rules, _deals(trial, self._rules))
        game = MixedMatch(match, [1000 + trial.number] * 4, [trial.seat], choose, watch)
        checkup.fault = referee_match(game, self._process, checkup.limits)
        checkup.met += steering.met
        if checkup.fault:
            checkup.reply = game.last_reply
        else:
            process = self._process(trial.seat)
            checkup.start_ns, checkup.memory = process.start_ns, process.memory
        for usage in self._pool.take_usage().values():
            checkup.think_times.update(usage.think_times)

    def _process(self, _seat: int) -> BotProcess:
        """The one process stands for every seat, and is asked to play only its own."""
        return self._pool.process(0, None)


def _deals(trial: Trial, rules: Rules) -> Iterator[Layout]:
    """Deals that begin with the bot in the trial's place, holding two aces."""

    def suits(key: bytes) -> bool:
        first = next(layouts(key, rules))
        return (trial.seat - first.dealer - 1) % 4 == trial.place and first.hands[trial.seat].count(1) == 2

    return layouts(next(filter(suits, (b"check %d %d" % (trial.number, attempt) for attempt in count()))), rules)
