"""A ladder's tables: one fit over every rated match of every version, in which the present versions are ranked.

Its pairs are read as tallies, so that memory does not grow with the number of matches.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np

from arena.errors import InputError
from arena.ratings.elo import MEAN, Fitted, Rating
from arena.ratings.margins import margin_interval
from arena.ratings.matchups import Floats, Ints, Outcomes
from arena.results.pairs import Record
from arena.results.privacy import without_paths
from arena.results.ranking import (
    CHECKPOINTS,
    STATUSES,
    Checkpoint,
    HeadToHead,
    Partnership,
    Ranking,
    Standing,
    record_cells,
)
from arena.store.reader import Database
from arena.store.records import UNRATED, BotRecord, Tally
from arena.text import suggestion

_FORFEITS = """FROM faults CROSS JOIN matches ON matches.id = match CROSS JOIN pairs ON pairs.id = match / 2
               CROSS JOIN lineups ON lineups.id = lineup"""


class LadderRanking(Ranking):
    """Without an `anchor`, the house's own is at 1500 as soon as it has played."""

    def __init__(self, database: Database, anchor: tuple[str, float] | None) -> None:
        self._database, self._game = database, database.game
        self._field = {bot.name: bot for bot in database.bots.values() if bot.active}
        self._size = max(database.bots, default=0) + 1
        columns = np.fromiter(chain.from_iterable(database.tallies()), float).reshape(-1, len(Tally._fields)).T
        self._tallies = dict(zip(Tally._fields, columns[:, columns[Tally._fields.index("is_rated")] > 0], strict=True))
        self._sides = np.array([self._tallies["first"], self._tallies["second"]], np.int64)
        self._counts = np.isin(self._sides, [bot.id for bot in database.bots.values() if bot.rated]).all(axis=0)
        self._add_forfeits()
        pairs = self._tallies["pairs"] * self._counts
        self.matches, self.draws, self.repeats = 2 * int(pairs.sum()), int(pairs @ self._tallies["draws"]), 0
        own = self._field.get(database.settings.anchor or "")
        self.anchor = anchor or ((own.name, MEAN) if own and self._has_played(own) else None)
        self._anchor = self.anchor and (self._anchor_id(self.anchor[0]), self.anchor[1])

    def _add_forfeits(self) -> None:
        """As in any tournament, a forfeit is scored as the worst finish that the match could have had."""
        query = f"""SELECT seat0, seat1, winner = match % 2, CASE winner WHEN 0 THEN score0 ELSE score1 END, count(*)
                    {_FORFEITS} WHERE round != ? GROUP BY 1, 2, 3, 4"""
        for first, second, has_first_won, score, times in self._database.rows(query, UNRATED):
            row = self._rows[first, second]
            self._tallies["lead"][row] += times * self._game.forfeit_lead(score) * (1 if has_first_won else -1)
            self._tallies["units"][row] += times

    @cached_property
    def _rows(self) -> dict[tuple[int, int], int]:
        """A row of the tallies for each two bots that had a fault between them."""
        faulty = np.flatnonzero(self._tallies["first_faults"] + self._tallies["second_faults"])
        return {(first, second): row for row, first, second in np.vstack([faulty, self._sides[:, faulty]]).T.tolist()}

    def _has_played(self, bot: BotRecord) -> bool:
        return bot.id in self._sides[:, self._counts]

    def _anchor_id(self, name: str) -> int:
        if name not in self._field:
            raise InputError(f"the anchor '{name}' is not on this ladder: {suggestion(name, self._field)}")
        if not self._has_played(self._field[name]):
            raise InputError(f"the anchor '{name}' has no rating: none of its matches counts")
        return self._field[name].id

    @cached_property
    def _fitted(self) -> Fitted:
        seats = np.tile(self._sides[:, self._counts].T, 2)
        wins, pairs = (self._tallies[column][self._counts] for column in ("wins", "pairs"))
        return Fitted(Outcomes(seats, np.full(len(seats), 2), wins, pairs.astype(np.int64)), "adaptive")

    def _record(self, index: Ints, size: int, rows: Floats) -> Record:
        """Totals by `index`, which has a row for the first bots and one for the second. Only `rows` are added."""
        pairs, scores, draws, lead, units = (
            self._tallies[each] for each in ("pairs", "wins", "draws", "lead", "units")
        )
        wins = np.array([scores, 2 - scores]) - draws / 2
        shares = (2 * pairs, pairs * wins, pairs * draws, np.array([lead, -lead]), units)
        return Record(*(np.bincount(index.ravel(), (rows * share).ravel(), size).astype(float) for share in shares))

    @cached_property
    def versions(self) -> dict[int, Standing]:
        """Every version's row, by its id. One that no longer plays has the rank that it would have."""
        bots, enough = self._database.bots, self._database.settings.matches
        is_benched = ~np.isin(self._sides, [bot.id for bot in bots.values() if bot.rated])
        rows = (self._counts | is_benched).astype(float)
        record = self._record(self._sides, self._size, rows)
        own_faults = np.array([self._tallies["first_faults"], self._tallies["second_faults"]])
        faults = np.bincount(self._sides.ravel(), (rows * own_faults).ravel(), self._size)
        ranked = {bot.id for bot in self._field.values() if record.matches[bot.id] >= enough}
        ratings = self._fitted.ratings(self._anchor, ranked)
        anchored = self._anchor and ratings[self._anchor[0]].group

        def standing(bot: BotRecord, rating: Rating | None) -> Standing:
            matches, wins, draws = (int(totals[bot.id]) for totals in (record.matches, record.wins, record.draws))
            status = (
                "benched" if bot.benched else "rated" if matches >= enough else "provisional" if rating else "unplayed"
            )
            group, elo, low, high, *ranks = rating or (None,) * 7
            if status == "provisional":  # until it is linked with the anchor, its figure would mean nothing
                elo, low, high = (elo, low, high) if group == anchored else (None, None, None)
                group, ranks = None, [None] * 3
            margin = record.margin(bot.id) if rating and self._game.has_points else None
            interval = self._interval(bot.id) if rating and bot.active else (None, None)
            reason = bot.benched and without_paths(bot.benched, [bot])
            figures = group, elo, low, high, margin, matches, wins, int(faults[bot.id]), *ranks
            return Standing._make((bot.name, bot.version, status, *figures, reason, draws, *interval, None, None))

        return {bot.id: standing(bot, ratings.get(bot.id)) for bot in bots.values()}

    @cached_property
    def standings(self) -> list[Standing]:
        return sorted(
            (self.versions[bot.id] for bot in self._field.values()),
            key=lambda row: (
                STATUSES.index(row.status),
                row.group or 0,
                row.rank or 0,
                -(row.elo or 0),
                -(row.margin or 0),
                row.bot,
            ),
        )

    def _interval(self, bot: int) -> tuple[float | None, float | None]:
        if not (self._game.stakes_vary and self._game.max_lead):
            return None, None
        query = """SELECT seat0, seat1, CASE seat0 WHEN ?1 THEN 1 ELSE -1 END, lead, deals,
                          (blame_a IS seat1) + (blame_b IS seat1), (blame_a IS seat0) + (blame_b IS seat0)
                   FROM lineups CROSS JOIN pairs ON lineup = lineups.id WHERE ?1 IN (seat0, seat1) AND round != ?2"""
        bots = self._database.bots
        rows = [
            row[2:] for row in self._database.rows(query, bot, UNRATED) if bots[row[0]].rated and bots[row[1]].rated
        ]
        sign, lead, units, won, lost = np.array(rows, float).T
        return margin_interval(
            sign * (lead + (won - lost) * self._game.max_lead), units + won + lost, self._game.max_lead
        )

    def history(self) -> list[Checkpoint]:
        """At each point, the present rating of the version that a bot then had, which shows its author's progress."""
        last = int(self._tallies["latest"].max(initial=0))
        points = sorted({-(-last * step // CHECKPOINTS) for step in range(1, CHECKPOINTS + 1)}) if self.matches else []
        spans = self._spans()
        rows = []
        for point in points:
            matches = max(round(self.matches * point / last), 1)  # ids have gaps, and challenges have ids too
            for row, bot in zip(self.standings, self.bots, strict=True):
                begun = [(min(end, point), start, each) for start, end, each in spans[bot.name] if start <= point]
                if row.group is not None and (begun or point == last):
                    then = row if point == last else self.versions[max(begun)[2]]
                    rows.append(Checkpoint(matches, bot.name, row.group, then.elo or 0, then.low, then.high))
        return rows

    def _spans(self) -> defaultdict[str, list[tuple[int, int, int]]]:
        """By name: the first and the last pair of each version that got a rating, and its id."""
        starts, ends = np.full(self._size, np.inf), np.zeros(self._size)
        for side in self._sides:
            np.minimum.at(starts, side, self._tallies["earliest"])
            np.maximum.at(ends, side, self._tallies["latest"])
        spans = defaultdict(list)
        for bot, row in self.versions.items():
            if row.status == "rated":
                spans[row.bot].append((int(starts[bot]), int(ends[bot]), bot))
        return spans

    def head_to_head(self) -> list[HeadToHead]:
        """Between the present versions."""
        return list(self._meetings())

    def _meetings(self) -> Iterator[HeadToHead]:
        bots = self.bots
        places = np.full(self._size, -1)
        places[[bot.id for bot in bots]] = range(len(bots))
        own = places[self._sides]
        rows = np.tile(self._counts & (own >= 0).all(axis=0), (2, 1))
        keys, index = np.unique(np.where(rows, own * len(bots) + own[::-1], -1), return_inverse=True)
        record = self._record(index, len(keys), rows.astype(float))
        for place in np.flatnonzero(keys >= 0).tolist():
            bot, other = (bots[each].name for each in divmod(int(keys[place]), len(bots)))
            yield HeadToHead(bot, other, *record_cells(record, place, has_points=self._game.has_points))

    def partners(self) -> list[Partnership]:
        return []
