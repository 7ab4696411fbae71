"""Every pair's summary in arrays: all that ratings and head-to-head records need."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from arena.ratings.matchups import Flags, Floats, Ints, Outcomes
from arena.store.opening import reporting_damage
from arena.store.reader import Database


class Record(NamedTuple):
    """Totals indexed by bot id, or by the place of two bots in a list."""

    matches: Floats
    wins: Floats
    draws: Floats
    lead: Floats
    units: Floats

    def margin(self, index: int) -> float | None:
        """The mean lead in points for each of the game's units."""
        return float(self.lead[index] / self.units[index]) if self.units[index] else None


class PairTable(NamedTuple):
    """A row per pair, in schedule order. Seats 0 and 2 are the first team; `won` and `blame` go by match."""

    seats: Ints
    won: Floats
    blame: Ints
    """The bot that forfeited, or 0."""
    lead: Floats
    units: Floats
    forfeit_lead: Floats
    """The first team's lead in what each match's forfeit left unplayed, or 0."""
    is_repeat: Flags

    @classmethod
    def read(cls, database: Database) -> Self:
        with reporting_damage(database.folder):
            lineups = np.fromiter(chain.from_iterable(database.lineups()), np.int64).reshape(-1, 5)
            pairs = np.fromiter(chain.from_iterable(database.pair_summaries()), float).reshape(-1, 8)
            lineups = lineups[lineups[:, 0].argsort()]
            won, blame = pairs[:, 2:4], pairs[:, 4:6].astype(np.int64)
            for values, valid in (
                (pairs[:, 1], lineups[:, 0]),
                (lineups[:, 1:], list(database.bots)),
                (blame, [0, *database.bots]),
                (won, [0, 0.5, 1]),
            ):
                if not np.isin(values, valid).all():
                    raise ValueError("a pair's summary is impossible")
            forfeits = np.fromiter(chain.from_iterable(database.forfeit_leads()), float).reshape(-1, 2)
            rows, leads = forfeits[np.isin(forfeits[:, 0] // 2, pairs[:, 0])].T
            forfeit_lead = np.zeros_like(won)
            by_id = pairs[:, 0].argsort()
            forfeit_lead[by_id[pairs[:, 0].searchsorted(rows // 2, sorter=by_id)], rows.astype(int) % 2] = leads
            seats = lineups[lineups[:, 0].searchsorted(pairs[:, 1]), 1:]
            is_repeat = np.isin(pairs[:, 0], database.repeated_pairs())
            return cls(seats, won, blame, pairs[:, 6], pairs[:, 7], forfeit_lead * (2 * won - 1), is_repeat)

    def select(self, pairs: Flags | slice) -> PairTable:
        return PairTable._make(column[pairs] for column in self)

    def among(self, bots: list[int]) -> PairTable:
        """The pairs that nobody else played in."""
        kept = np.isin(self.seats, bots)
        return self if kept.all() else self.select(kept.all(axis=1).reshape(-1))

    def outcomes(self) -> Outcomes:
        """What to rate. A forfeit is its team's loss like any other, so that a bot gains nothing by it."""
        new = self._without_repeats()
        return Outcomes(new.seats, np.full(len(new.seats), 2), new.won.sum(axis=1))

    def _without_repeats(self) -> PairTable:
        """Playing the same two matches again is no more evidence."""
        return self.select(~self.is_repeat) if self.is_repeat.any() else self

    def leads_of(self, bot: int) -> tuple[Floats, Floats]:
        """The bot's lead and units in each of its pairs."""
        own = self._without_repeats()
        own = own.select((own.seats == bot).any(axis=1).reshape(-1))
        shares = np.array([np.array(rows[-2:]) * (own.seats[:, seat] == bot) for seat, rows in own._shares()])
        leads, units = shares.sum(axis=0)
        return leads, units

    def records(self, size: int) -> Record:
        """Each bot's totals; `size` is above every id."""
        totals = np.zeros((len(Record._fields), size))
        for seat, shares in self._shares():
            totals += _sums(self.seats[:, seat], shares, size)
        return Record(*totals)

    def head_to_head(self, size: int) -> tuple[Ints, Record]:
        """By bot and opponent."""
        parts = []
        for seat, shares in self._shares():
            bot, left, right = (self.seats[:, (seat + step) % 4] for step in (0, 1, 3))
            parts += [(bot * size + left, shares), (bot * size + right, [row * (left != right) for row in shares])]
        return _by_two_bots(parts, size)

    def partnerships(self, size: int) -> tuple[Ints, Record]:
        """By bot and partner, where those are different bots."""
        parts = []
        for seat, shares in self._shares():
            bot, partner = self.seats[:, seat], self.seats[:, seat - 2]
            parts.append((bot * size + partner, [row * (bot != partner) for row in shares]))
        return _by_two_bots(parts, size)

    def _shares(self) -> Iterator[tuple[int, list[Floats]]]:
        """Each seat, and the rows of a `Record` that its pairs add. A bot in both seats of a side counts once."""
        lead = self.lead + self.forfeit_lead.sum(axis=1)
        units = self.units + (self.blame > 0).sum(axis=1)
        draws = (self.won == 0.5).sum(axis=1)
        for seat in range(4):
            own = np.ones(len(self.seats), np.int8) if seat < 2 else self.seats[:, seat] != self.seats[:, seat - 2]
            if own.any():
                wins = (self.won == 1 - seat % 2).sum(axis=1)
                yield seat, [own * row for row in (2, wins, draws, lead * (-1) ** seat, units)]

    def faults(self, size: int) -> Ints:
        return np.bincount(self.blame.ravel(), minlength=size)


def _sums(index: Ints, rows: list[Floats], size: int) -> Floats:
    return np.array([np.bincount(index, row, size) for row in rows])


def _by_two_bots(parts: list[tuple[Ints, list[Floats]]], size: int) -> tuple[Ints, Record]:
    """The ids of each two bots that have a match together, and their totals. In a large field few have."""
    is_used = np.zeros(size * size, bool)
    for keys, _ in parts:
        is_used[keys] = True
    used = np.flatnonzero(is_used)
    totals = np.zeros((len(Record._fields), len(used)))
    for keys, shares in parts:
        totals += _sums(used.searchsorted(keys), shares, len(used))
    return np.stack(np.divmod(used, size), axis=1)[totals[0] > 0], Record(*totals[:, totals[0] > 0])
