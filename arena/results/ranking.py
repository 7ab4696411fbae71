"""The tables that follow from the pairs' summaries: standings, their history, and head to head."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from arena.errors import InputError
from arena.ratings.elo import Fitted, Rating, Schedule
from arena.ratings.margins import margin_interval, win_rate_interval
from arena.ratings.matchups import Ints
from arena.results.pairs import PairTable, Record
from arena.results.privacy import without_paths
from arena.results.rounds import knockout_places, rounds_of
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import LADDER, BotRecord, Settings
from arena.text import suggestion
from arena.tournament.schedulers.catalogue import FORMATS

CHECKPOINTS = 60
_RATINGS_IN_A_HISTORY = 6000
"""Each point costs a fit, so a field of more than 100 bots has fewer."""
STATUSES = ("rated", "provisional", "unplayed", "benched")


class Standing(NamedTuple):
    bot: str
    version: str
    status: str
    group: int | None
    elo: float | None
    low: float | None
    high: float | None
    margin: float | None
    matches: int
    wins: int
    faults: int
    rank: int | None
    rank_low: int | None
    rank_high: int | None
    reason: str | None
    draws: int
    margin_low: float | None
    """The margin's 95% interval, in a game whose stakes vary."""
    margin_high: float | None
    place: int | None
    """In a knockout: shared by the bots that reached the same round."""
    reached: str | None

    @property
    def share(self) -> float:
        """Of its matches, with a draw as half a win."""
        return (self.wins + self.draws / 2) / self.matches if self.matches else 0.0


def by_place(standings: Iterable[Standing]) -> list[Standing]:
    """A knockout's bots, from its winner down. Any other format has none."""
    return sorted((row for row in standings if row.place), key=lambda row: row.place or 0)


class Checkpoint(NamedTuple):
    matches: int
    bot: str
    group: int
    elo: float
    low: float | None
    high: float | None


class HeadToHead(NamedTuple):
    bot: str
    opponent: str
    matches: int
    wins: int
    win_rate: float
    """A draw counts as half a win."""
    margin: float | None
    draws: int
    low: float
    """The win rate's 95% interval."""
    high: float


class Partnership(NamedTuple):
    bot: str
    partner: str
    matches: int
    wins: int
    win_rate: float
    margin: float | None
    draws: int
    low: float
    high: float


def record_cells(record: Record, row: int, *, has_points: bool) -> tuple[Any, ...]:
    """What follows the two names in a `HeadToHead` or a `Partnership`."""
    matches, wins, draws = (int(totals[row]) for totals in (record.matches, record.wins, record.draws))
    rate = (wins + draws / 2) / matches
    return matches, wins, rate, record.margin(row) if has_points else None, draws, *win_rate_interval(rate, matches)


def schedule_of(settings: Settings) -> Schedule:
    if settings.is_duel:
        return "stopped"
    return "adaptive" if settings.format == LADDER or FORMATS[settings.format].is_adaptive else "planned"


class Ranking:
    def __init__(self, database: Database, anchor: tuple[str, float] | None) -> None:
        self._field = {bot.name: bot for bot in database.bots.values() if bot.active}
        self._game, self._schedule = database.game, schedule_of(database.settings)
        with reporting_damage(database.folder):
            self._places = knockout_places(rounds_of(database, {})) if database.settings.format == "knockout" else {}
        self._size = max(database.bots, default=0) + 1
        self._stored = PairTable.read(database)
        self.counted = self._stored.among([bot.id for bot in self._field.values() if bot.rated])
        self.matches = 2 * len(self.counted.seats)
        self.repeats = 2 * int(self.counted.is_repeat.sum())
        """Those of the matches that only repeat an earlier pair, and are left out of the ratings."""
        self.draws = int((self.counted.won == 0.5).sum())
        self.anchor = anchor
        self._anchor = None if anchor is None else (self._anchor_id(anchor[0]), anchor[1])

    def _anchor_id(self, name: str) -> int:
        if name not in self._field:
            raise InputError(f"the anchor '{name}' is not in this tournament: {suggestion(name, self._field)}")
        bot = self._field[name]
        if bot.id not in self.counted.outcomes().seats:
            why = "it was benched" if bot.benched else "none of its matches counts yet"
            raise InputError(f"the anchor '{name}' has no rating: {why}")
        return bot.id

    @cached_property
    def _fitted(self) -> Fitted:
        return Fitted(self.counted.outcomes(), self._schedule)

    @cached_property
    def standings(self) -> list[Standing]:
        ratings = self._fitted.ratings(self._anchor)
        benched = [bot.id for bot in self._field.values() if not bot.rated]
        of_benched = self._stored.select(np.isin(self._stored.seats, benched).any(axis=1).reshape(-1))
        totals = {
            rated: (table.records(self._size), table.faults(self._size))
            for rated, table in ((True, self.counted), (False, of_benched))
        }

        def standing(bot: BotRecord) -> Standing:
            record, faults = totals[bot.rated]
            rating = ratings.get(bot.id)
            status = "rated" if rating else "unplayed" if bot.rated else "benched"
            group, elo, low, high, *ranks = rating or (None,) * 7
            margin = record.margin(bot.id) if rating and self._game.has_points else None
            reason = bot.benched and without_paths(bot.benched, [bot])
            counts = int(record.matches[bot.id]), int(record.wins[bot.id]), int(faults[bot.id])
            added = reason, int(record.draws[bot.id]), *(self._interval(bot.id) if rating else (None, None))
            place = self._places.get(bot.name, (None, None))
            return Standing._make(
                (bot.name, bot.version, status, group, elo, low, high, margin, *counts, *ranks, *added, *place)
            )

        return sorted(
            map(standing, self._field.values()),
            key=lambda row: (STATUSES.index(row.status), row.group, row.rank, -(row.margin or 0), row.bot),
        )

    def _interval(self, bot: int) -> tuple[float | None, float | None]:
        if not (self._game.stakes_vary and self._game.max_lead):
            return None, None
        return margin_interval(*self.counted.leads_of(bot), self._game.max_lead)

    @property
    def bots(self) -> list[BotRecord]:
        """The present field, in the order of the standings."""
        return [self._field[row.bot] for row in self.standings]

    def difference(self, bot: str, other: str) -> tuple[float, float | None, float | None]:
        """One bot's Elo less another's of its group, and the 95% interval of that."""
        rating = self._fitted.ratings((self._field[other].id, 0.0))[self._field[bot].id]
        return rating.elo, rating.low, rating.high

    def history(self) -> list[Checkpoint]:
        total, bots = len(self.counted.seats), self.bots
        steps = min(max(_RATINGS_IN_A_HISTORY // (len(bots) or 1), 4), CHECKPOINTS)
        final, rows = self._fitted.ratings(self._anchor), []
        for pairs in sorted({-(-total * step // steps) for step in range(1, steps + 1)}):
            ratings = final
            if pairs < total:
                ratings = Fitted(self.counted.select(slice(pairs)).outcomes(), self._schedule).ratings(self._anchor)
                ratings = ratings if self._anchor else _level_with(ratings, final)
            if self._anchor is None or self._anchor[0] in ratings:
                rows += [Checkpoint(2 * pairs, bot.name, *ratings[bot.id][:4]) for bot in bots if bot.id in ratings]
        return rows

    def head_to_head(self) -> list[HeadToHead]:
        return list(map(HeadToHead._make, self._with_each(*self.counted.head_to_head(self._size))))

    def partners(self) -> list[Partnership]:
        return list(map(Partnership._make, self._with_each(*self.counted.partnerships(self._size))))

    def _with_each(self, twos: Ints, record: Record) -> Iterator[tuple[Any, ...]]:
        bots = self.bots
        places = np.zeros(self._size, int)
        places[[bot.id for bot in bots]] = range(len(bots))
        for row in np.lexsort(places[twos].T[::-1]).tolist():
            bot, other = (bots[place].name for place in places[twos[row]])
            yield bot, other, *record_cells(record, row, has_points=self._game.has_points)


def _level_with(earlier: dict[int, Rating], final: dict[int, Rating]) -> dict[int, Rating]:
    """Move each earlier group to where its core ends up. Otherwise everyone would jump when a bot joins a core."""
    groups: defaultdict[int, dict[int, Rating]] = defaultdict(dict)
    for bot, rating in earlier.items():
        groups[rating.group][bot] = rating
    moved: dict[int, Rating] = {}
    for group in groups.values():
        core = [bot for bot, rating in group.items() if None not in (rating.low, rating.high)] or list(group)
        shift = fmean(final[bot].elo - group[bot].elo for bot in core)
        moved |= {bot: rating.moved(shift) for bot, rating in group.items()}
    return moved
