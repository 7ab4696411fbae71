"""How the bots behaved: their think times and their faults."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from arena.results.privacy import without_paths
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import BotRecord


class ThinkTime(NamedTuple):
    """CPU time for a move, and then the time that a move spent waiting."""

    bot: str
    moves: int
    p50_ms: float
    p90_ms: float
    p99_ms: float
    max_ms: float
    wait_p50_ms: float
    wait_p90_ms: float
    wait_p99_ms: float
    wait_max_ms: float


class Forfeit(NamedTuple):
    match: str
    bot: str
    version: str
    seat: int
    kind: str
    message: str


class FaultCount(NamedTuple):
    bot: str
    kind: str
    faults: int


def think_times(database: Database, bots: list[BotRecord]) -> list[ThinkTime]:
    rows = []
    with reporting_damage(database.folder):
        for bot in bots:
            if histogram := database.think_times(bot.id):
                moves, waits = sum(moves for _, moves in histogram), database.wait_times(bot.id)
                without_a_wait = (0, moves - sum(moves for _, moves in waits))
                rows.append(
                    ThinkTime(bot.name, moves, *_percentiles(histogram), *_percentiles([without_a_wait, *waits]))
                )
    return rows


def _percentiles(histogram: list[tuple[int, int]]) -> list[float]:
    up_to = list(accumulate(moves for _, moves in histogram))
    return [histogram[bisect_left(up_to, up_to[-1] * percent / 100)][0] / 1e6 for percent in (50, 90, 99, 100)]


def forfeits(database: Database) -> list[Forfeit]:
    """The faults of present versions in the matches that count, and all those of benched bots."""
    rows = []
    with reporting_damage(database.folder):
        for match in database.matches(faults_only=True):
            for fault in match.faults:
                culprit = match.seats[fault.seat]
                if culprit.active and (match.rated or not culprit.rated):
                    message = without_paths(fault.message, match.seats)
                    rows.append(Forfeit(match.id, culprit.name, culprit.version, fault.seat, fault.kind, message))
    return rows


def fault_counts(database: Database) -> list[FaultCount]:
    counts = Counter((row.bot, row.kind) for row in forfeits(database))
    return [FaultCount(*bot_and_kind, faults) for bot_and_kind, faults in counts.most_common()]
