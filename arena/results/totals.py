"""Each bot's record, and its records against and with each other bot."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arena.ratings.matchups import Flags, Floats, Ints
from arena.store.result_table import ResultTable


class Record(NamedTuple):
    """Totals indexed by bot id, or by the place of two bots in a list."""

    matches: Floats
    wins: Floats
    draws: Floats
    lead: Floats
    units: Floats
    score: Floats

    def margin(self, index: int) -> float | None:
        """The mean lead in points for each of the game's units."""
        return float(self.lead[index] / self.units[index]) if self.units[index] else None


def own_leads(table: ResultTable) -> tuple[Floats, Floats]:
    """By row and team, in a game of two sides: its lead, and the units that this is spread over.

    What a forfeit gives away counts against the culprit alone, so that a margin does not swell by meeting one.
    """
    lead = table.scores - table.scores[:, ::-1] - table.conceded
    return lead, np.asarray(table.units[:, None] + table.cut_short, float)


def records(table: ResultTable, once: Flags, size: int) -> Record:
    """By bot id, below `size`, over the teams that are marked `once`. A win is a first place alone."""
    sides = table.side_count
    is_first = table.places == 1
    is_alone = is_first.sum(axis=1, keepdims=True) == 1
    if sides > 2:  # a bot is first if any of its copies is
        is_first = np.asarray(table.copies() @ is_first)
    wins = (is_first & is_alone).sum(axis=2) - (table.faults.sum(axis=2) if sides == 1 else 0)
    leads = own_leads(table) if sides == 2 else (0.0, 0.0)
    shares = sides, wins, (is_first & ~is_alone).sum(axis=2), *leads, table.scores
    return Record._make(by_bot(table, np.multiply(share, once, dtype=float), size) for share in shares)


def faults(table: ResultTable, size: int) -> Floats:
    """Each bot's number of forfeits, by id."""
    return np.bincount(table.teams.ravel(), table.faults.ravel(), size).astype(float)


def by_bot(table: ResultTable, values: Floats, size: int) -> Floats:
    """The sums of values that go by row and team."""
    weights = values.ravel("F").astype(float, copy=False)
    return np.asarray(sum(np.bincount(bots.ravel(), weights, size) for bots in table.teams.T), float)


def head_to_head(table: ResultTable, among: Flags, size: int) -> tuple[Ints, Record]:
    """By bot and opponent. A win is a finish ahead of that opponent."""
    parts = []
    for one, other, rows in table.opposed(among):
        for ours, theirs in ((one, other), (other, one)):
            shares = _against(table, ours, theirs)[:, rows]
            for bot in table.teams[rows, ours].T:
                parts += [(bot * size + opponent, shares) for opponent in table.teams[rows, theirs].T]
    return _by_two_bots(parts, size)


def partnerships(table: ResultTable, among: Flags, size: int) -> tuple[Ints, Record]:
    """By bot and partner, where partners are mixed."""
    parts = []
    for one, other, rows in table.opposed(among) if table.teams.shape[2] == 2 else ():
        for ours, theirs in ((one, other), (other, one)):
            shares, (bot, partner) = _against(table, ours, theirs)[:, rows], table.teams[rows, ours].T
            parts += [(bot * size + partner, shares), (partner * size + bot, shares)]
    return _by_two_bots(parts, size)


def _against(table: ResultTable, ours: int, theirs: int) -> Floats:
    """The fields of a `Record`, by row."""
    behind = table.places[:, theirs] - table.places[:, ours]
    lead = table.leads(ours) if table.side_count == 2 else np.zeros(len(behind))
    matches, units = np.full(len(behind), table.side_count), table.units + table.cut_short.sum(axis=1)
    wins, draws = (behind > 0).sum(axis=1), (behind == 0).sum(axis=1)
    return np.array([matches, wins, draws, lead, units, table.scores[:, ours]], float)


def _by_two_bots(parts: list[tuple[Ints, Floats]], size: int) -> tuple[Ints, Record]:
    """The ids of each two bots that have a match together, and their totals. In a large field few have."""
    used = np.unique(np.concatenate([np.zeros(0, np.int64), *(keys for keys, _ in parts)]))
    totals = np.zeros((len(Record._fields), len(used)))
    for keys, shares in parts:
        places = used.searchsorted(keys)
        totals += [np.bincount(places, share, len(used)) for share in shares]
    return np.stack(np.divmod(used, size), axis=1), Record(*totals)
