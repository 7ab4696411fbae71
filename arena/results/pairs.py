"""Every pair's summary in arrays: all that ratings and head-to-head records need."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from arena.ratings.comparable import Flags
from arena.ratings.strengths import Ints, Outcomes
from arena.store.opening import reporting_damage
from arena.store.reader import Database


class Record(NamedTuple):
    """Totals indexed by bot id, or by bot id and opponent's id."""

    matches: Ints
    wins: Ints
    lead: Ints
    deals: Ints

    def margin(self, *index: int) -> float | None:
        """The mean lead in points per deal."""
        return float(self.lead[index] / self.deals[index]) if self.deals[index] else None


class PairTable(NamedTuple):
    """A row per pair, in schedule order. Seats 0 and 2 are "side 0"; `won` and `blame` have a column per match."""

    seats: Ints
    won: Ints
    blame: Ints
    """The bot that forfeited, or 0."""
    lead: Ints
    deals: Ints
    forfeit_lead: Ints
    """Side 0's lead in each match's deal that a forfeit cut short, or 0."""

    @classmethod
    def read(cls, database: Database) -> Self:
        with reporting_damage(database.folder):
            lineups = np.fromiter(chain.from_iterable(database.lineups()), np.int64).reshape(-1, 5)
            pairs = np.fromiter(chain.from_iterable(database.pair_summaries()), np.int64).reshape(-1, 8)
            lineups = lineups[lineups[:, 0].argsort()]
            won, blame = pairs[:, 2:4], pairs[:, 4:6]
            for values, valid in (
                (pairs[:, 1], lineups[:, 0]),
                (lineups[:, 1:], list(database.bots)),
                (blame, [0, *database.bots]),
                (won, [0, 1]),
            ):
                if not np.isin(values, valid).all():
                    raise ValueError("a pair's summary is impossible")
            forfeits = np.fromiter(chain.from_iterable(database.forfeit_leads()), np.int64).reshape(-1, 2)
            rows, leads = forfeits[np.isin(forfeits[:, 0] // 2, pairs[:, 0])].T
            forfeit_lead = np.zeros_like(won)
            forfeit_lead[pairs[:, 0].searchsorted(rows // 2), rows % 2] = leads
            seats = lineups[lineups[:, 0].searchsorted(pairs[:, 1]), 1:]
            return cls(seats, won, blame, pairs[:, 6], pairs[:, 7], forfeit_lead * (2 * won - 1))

    def select(self, pairs: Flags | slice) -> PairTable:
        return PairTable(*(column[pairs] for column in self))

    def among(self, bots: list[int]) -> PairTable:
        """The pairs that nobody else played in."""
        kept = np.isin(self.seats, bots)
        return self if kept.all() else self.select(kept.all(axis=1).reshape(-1))

    def outcomes(self) -> Outcomes:
        """What to rate. A forfeit is its team's loss like any other, so that a bot gains nothing by it."""
        return Outcomes(self.seats, np.full(len(self.seats), 2), self.won.sum(axis=1))

    def _excused(self, half: int) -> Flags:
        """The seats whose partner, another bot, forfeited this match."""
        guilty = self.seats == self.blame[:, [half]]
        excused: Flags = guilty[:, [2, 3, 0, 1]] & ~guilty
        return excused

    def records(self, size: int) -> Record:
        """Each bot's totals; `size` is above every id."""
        totals = np.zeros((4, size), np.int64)
        for seat, shares in self._shares():
            totals += _sums(self.seats[:, seat], shares, size)
        return Record(*totals)

    def head_to_head(self, size: int) -> Record:
        totals = np.zeros((4, size * size), np.int64)
        for seat, shares in self._shares():
            left, right = self.seats[:, (seat + 1) % 4], self.seats[:, (seat + 3) % 4]
            totals += _sums(self.seats[:, seat] * size + left, shares, size * size)
            totals += _sums(self.seats[:, seat] * size + right, [row * (left != right) for row in shares], size * size)
        return Record(*totals.reshape(4, size, size))

    def _shares(self) -> Iterator[tuple[int, list[Ints]]]:
        """Each seat, and the four rows of a `Record` that its pairs add. A bot in both seats of a side counts once."""
        counted = [~self._excused(half) for half in (0, 1)]
        for seat in range(4):
            own = np.ones(len(self.seats), np.int8) if seat < 2 else self.seats[:, seat] != self.seats[:, seat - 2]
            if own.any():
                played = [(own * counted[half][:, seat]).astype(np.int8) for half in (0, 1)]
                wins = [played[half] * (self.won[:, half] != seat % 2) for half in (0, 1)]
                lead = own * self.lead + sum(played[half] * self.forfeit_lead[:, half] for half in (0, 1))
                deals = own * self.deals + (np.stack(played, axis=1) * (self.blame > 0)).sum(axis=1)
                yield seat, [played[0] + played[1], wins[0] + wins[1], lead * (-1) ** seat, deals]

    def faults(self, size: int) -> Ints:
        return np.bincount(self.blame.ravel(), minlength=size)


def _sums(index: Ints, rows: list[Ints], size: int) -> Ints:
    return np.array([np.bincount(index, row, size) for row in rows], np.int64)
