"""How each entry did against each baseline, from the rotations that count for its grade."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from arena.errors import InputError
from arena.ratings.margins import margin_interval, win_rate_interval
from arena.ratings.matchups import Flags, Floats
from arena.ratings.scores import Score, Tables, mean_scores, surprise_of
from arena.results import totals
from arena.store.reader import Database
from arena.store.records import BotRecord, Rotation, StoredMatch
from arena.store.result_table import ResultTable
from arena.text import one_line
from arena.tournament.duel import FORFEITS_BORNE

Legs = list[StoredMatch]
"""The matches of one rotation."""


class Performance(NamedTuple):
    """An entry's record against one baseline, with 95% intervals. docs/tables.md describes the fields."""

    matches: int = 0
    wins: int = 0
    draws: int = 0
    win_rate: float | None = None
    low: float | None = None
    high: float | None = None
    margin: float | None = None
    margin_low: float | None = None
    margin_high: float | None = None
    mean_place: float | None = None
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None
    baseline_score: float | None = None
    baseline_score_low: float | None = None
    baseline_score_high: float | None = None


def forfeited_by(bot: BotRecord, match: StoredMatch) -> bool:
    return any(match.seats[seat].id == bot.id for seat in match.fault_seats)


class Gauntlet:
    """The stored matches against the baselines.

    Only the first `matches` of each table count, however many an earlier run played. A rotation in which the baseline
    forfeited says nothing about the entry, so it does not count either.
    """

    def __init__(self, database: Database, baselines: Sequence[BotRecord], matches: int) -> None:
        self._game, self._baselines = database.game, baselines
        self._can_repeat = database.settings.can_repeat
        stored = database.result_table()
        self._units = dict(zip(stored.ids.tolist(), stored.units.tolist(), strict=True))
        self._repeats = stored.ids[stored.is_repeat]
        self._tables: defaultdict[frozenset[int], list[Legs]] = defaultdict(list)
        for fixture, legs in groupby(database.matches(), attrgetter("fixture")):
            if all(database.bots[bot].active for bot in fixture.lineup):
                self._tables[frozenset(fixture.lineup)].append(list(legs))
        for rotations in self._tables.values():
            rotations.sort(key=lambda legs: legs[0].fixture.round)
            del rotations[matches // self._game.side_count :]

    def check_baselines(self) -> None:
        """Refuses a baseline that is no fair measure."""
        for baseline in self._baselines:
            if baseline.benched:
                raise InputError(
                    f"the baseline {baseline.name} is benched, so no grades were written: {baseline.benched}. "
                    "Mend it, or add --retry-benched if this machine was at fault"
                )
            played = self.matches_of(baseline)
            forfeits = [match for match in played if forfeited_by(baseline, match)]
            if len(forfeits) > FORFEITS_BORNE * len(played):
                first = next(fault for fault in forfeits[0].faults if forfeits[0].seats[fault.seat].id == baseline.id)
                raise InputError(
                    f"the baseline {baseline.name} forfeited {len(forfeits):,} of its {len(played):,} matches, which "
                    f"is over {FORFEITS_BORNE:.0%}, so no grades were written. In match {forfeits[0].id}: "
                    f"{one_line(first.message)}. Mend it, or choose another --out if this machine was at fault"
                )

    def matches_of(self, bot: BotRecord) -> list[StoredMatch]:
        """All that it played, whether they count or not."""
        own = (rotations for table, rotations in self._tables.items() if bot.id in table)
        return [match for rotations in own for legs in rotations for match in legs]

    def counted(self, bot: BotRecord, baseline: BotRecord) -> list[Legs]:
        """The rotations that count. In a solo task these are the bot's own rotations, whichever the baseline."""
        played = self._played(bot, baseline)
        return [legs for legs in played if not any(forfeited_by(baseline, match) for match in legs)]

    def left_out(self, bot: BotRecord, baseline: BotRecord) -> int:
        """How many matches do not count, because the baseline forfeited in their rotation."""
        return self._game.side_count * (len(self._played(bot, baseline)) - len(self.counted(bot, baseline)))

    def _played(self, bot: BotRecord, baseline: BotRecord) -> list[Legs]:
        table = [bot.id] if self._game.side_count == 1 else [bot.id, baseline.id]
        return self._tables.get(frozenset(table), [])

    def performance(self, bot: BotRecord, baseline: BotRecord) -> Performance:
        game = self._game
        if game.side_count == 1:
            return self._solo_performance(bot, baseline)
        if not (rotations := self.counted(bot, baseline)):
            return Performance()
        table = self._results(rotations)
        own = table.has_only([bot.id])
        record = totals.records(table, own, max(bot.id, baseline.id) + 1)
        matches, wins, draws = (int(each[bot.id]) for each in (record.matches, record.wins, record.draws))
        rate, low, high = win_rate_of(_shares_beaten(table, own), table.is_repeat, game.side_count)
        found = Performance(matches, wins, draws, rate, low, high, mean_place=float(table.places[own].mean()))
        if game.has_margin:
            found = found._replace(margin=record.margin(bot.id))
        if game.stakes_vary and game.has_margin and game.max_lead:
            leads, units = (each[own] for each in totals.own_leads(table))
            low, high = margin_interval(leads, units, game.max_lead)
            found = found._replace(margin_low=low, margin_high=high)
        if game.is_ranked_by_score:
            found = _with_scores(found, self._score(table, bot), self._score(table, baseline))
        return found

    def _solo_performance(self, bot: BotRecord, baseline: BotRecord) -> Performance:
        own, theirs = self.counted(bot, baseline), self.counted(baseline, baseline)
        # A forfeit scores no more than the worst match beside it, so the baselines' matches set a floor for that.
        beside = [legs for each in self._baselines for legs in self.counted(each, each)]
        return _with_scores(
            Performance(len(own)),
            self._score(self._results(own + beside), bot) if own else None,
            self._score(self._results(theirs), baseline) if theirs else None,
        )

    def _results(self, rotations: Sequence[Legs]) -> ResultTable:
        """A table of these alone, so that what a forfeit scores does not depend on who else entered."""
        whole = [
            Rotation(legs[0].fixture, tuple(legs), self._units[legs[0].fixture.id], self._game.sides)
            for legs in rotations
        ]
        table = ResultTable.of(whole, self._game)
        return table._replace(is_repeat=np.isin(table.ids, self._repeats))

    def _score(self, table: ResultTable, bot: BotRecord) -> Score:
        bots = table.teams[:, :, 0]
        tables = Tables(bots, table.scores / self._game.side_count, np.ones(bots.shape, bool))
        forfeits = np.asarray(table.faults.any(axis=2))
        surprise = surprise_of(tables, forfeits, self._game.max_lead, can_repeat=self._can_repeat)
        return mean_scores(tables._replace(counts=table.has_only([bot.id])), surprise)[bot.id]


def _with_scores(performance: Performance, own: Score | None, baseline: Score | None) -> Performance:
    if own:
        performance = performance._replace(score=own.mean, score_low=own.low, score_high=own.high)
    if baseline:
        performance = performance._replace(
            baseline_score=baseline.mean, baseline_score_low=baseline.low, baseline_score_high=baseline.high
        )
    return performance


def _shares_beaten(table: ResultTable, own: Flags) -> Floats:
    """By rotation: the share of the baseline's copies that the entry finished ahead of, with a tie as half."""
    sides = table.side_count
    ahead = np.sign(table.places - table.places[own][:, None, :]).sum(axis=(1, 2))
    return np.asarray(0.5 + ahead / (2 * sides * (sides - 1)))


def win_rate_of(shares: Floats, is_repeat: Flags, sides: int) -> tuple[float, float, float]:
    """The mean of the rotations' shares, and its interval. A rotation that repeats another is no more evidence."""
    rate = float(shares.mean())
    return rate, *win_rate_interval(rate, _evidence(shares[~is_repeat].tolist(), rate, sides))


def _evidence(shares: Sequence[float], rate: float, sides: int) -> int:
    """How many independent wins and losses these rotations' shares are worth.

    A match of more than two sides holds several comparisons, which are not independent, so their spread decides. One
    more rotation is assumed, as varied as single wins and losses, because a few may agree by luck.
    """
    matches, variance = max(sides * len(shares), 1), rate * (1 - rate)
    if sides == 2 or not variance:
        return matches
    squares = sum((share - rate) ** 2 for share in shares) + variance / sides
    return max(min(round(variance * len(shares) ** 2 / squares), matches * (sides - 1)), 1)
