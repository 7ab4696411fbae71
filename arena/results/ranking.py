"""The standings and the records between bots, for a tournament, a duel or a ladder."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.ratings.elo import MEAN, Fitted, Rating, Schedule
from arena.ratings.margins import margin_interval, win_rate_interval
from arena.ratings.matchups import Ints
from arena.ratings.scores import Score, Tables, mean_scores, surprise_of
from arena.results import totals
from arena.results.privacy import without_paths
from arena.results.rounds import knockout_places, rounds_of
from arena.results.rows import STATUSES, HeadToHead, Partnership, Standing
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import LADDER, BotRecord, Settings
from arena.store.result_table import ResultTable
from arena.text import suggestion
from arena.tournament.schedulers.catalogue import FORMATS


def schedule_of(settings: Settings) -> Schedule:
    if settings.is_duel:
        return "stopped"
    return "adaptive" if settings.format == LADDER or FORMATS[settings.format].is_adaptive else "planned"


class Ranking:
    """It ranks the present bots on the `table`, which by default holds every stored rotation.

    On a ladder, earlier versions count too, a version is provisional at first, and the house's own bot is the anchor.
    """

    def __init__(self, database: Database, anchor: tuple[str, float] | None, table: ResultTable | None = None) -> None:
        self._database, self._game, settings = database, database.game, database.settings
        self._field = {bot.name: bot for bot in database.bots.values() if bot.active}
        self._size = max(database.bots, default=0) + 1
        self._schedule = schedule_of(settings)
        self._enough = settings.matches if settings.format == LADDER else 0
        table = database.result_table() if table is None else table
        self._stored = table.select(~table.is_challenge) if table.is_challenge.any() else table
        rated = [bot.id for bot in database.bots.values() if bot.rated]
        self.counted = self._stored.select(np.asarray(self._stored.counted(self._stored.has_only(rated)).any(axis=1)))
        self._among = self.counted.has_only(rated)
        self._counts = self.counted.counted(self._among)
        sides, places = self._game.side_count, self.counted.places
        self.matches = sides * len(places)
        self.repeats = sides * int(self.counted.is_repeat.sum())
        """Those of the matches that only repeat an earlier rotation, and are left out of the Elo."""
        self.draws = int(((places == 1).sum(axis=1) > 1).sum())
        house = self._field.get(settings.anchor or "")
        self.anchor = anchor or ((house.name, MEAN) if house and self._has_a_rating(house) else None)
        self._anchor = self.anchor and (self._anchor_id(self.anchor[0]), self.anchor[1])

    def _has_a_rating(self, bot: BotRecord) -> bool:
        return self._game.side_count > 1 and bot.id in self.counted.teams[self._counts]

    def _anchor_id(self, name: str) -> int:
        if name not in self._field:
            raise InputError(f"the anchor '{name}' is not in this tournament: {suggestion(name, self._field)}")
        bot = self._field[name]
        if not self._has_a_rating(bot):
            why = "it was benched" if bot.benched else "none of its matches counts yet"
            why = "a solo task has no Elo" if self._game.side_count == 1 else why
            raise InputError(f"the anchor '{name}' has no rating: {why}")
        return bot.id

    # Elo and scores

    def fitted(self, rotations: int | None = None) -> Fitted:
        """On the first so many of the counted rotations. Playing the same matches again is no more evidence."""
        new = self._among[:rotations] & ~self.counted.is_repeat[:rotations, None]
        return Fitted(self.counted.select(slice(rotations)).outcomes(new), self._schedule)

    @cached_property
    def _fitted(self) -> Fitted:
        return self.fitted()

    def ratings(self, rotations: int | None = None) -> dict[int, Rating]:
        """By bot id. There are none before the anchor has played."""
        ratings = (self._fitted if rotations is None else self.fitted(rotations)).ratings(self._anchor, self._ranked)
        return ratings if self._anchor is None or self._anchor[0] in ratings else {}

    def scores(self, rotations: int | None = None) -> dict[int, Score]:
        """By bot id, if the game is ranked by them."""
        if not self._game.is_ranked_by_score or not self.matches:
            return {}
        field = {bot.id for bot in self._field.values() if bot.rated} if self._schedule == "adaptive" else None
        return mean_scores(Tables._make(part[:rotations] for part in self._tables), self._surprise, field)

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.counted.teams[:, :, 0], self.counted.scores / self._game.side_count, self._counts)

    @cached_property
    def _surprise(self) -> float:
        return surprise_of(
            self._tables,
            np.asarray(self.counted.faults.any(axis=2)),
            self._game.max_lead,
            can_repeat=self._database.settings.can_repeat,
            is_adaptive=self._schedule == "adaptive",
        )

    def difference(self, bot: str, other: str) -> tuple[float, float | None, float | None]:
        """One bot's Elo less another's of its group, and the 95% interval of that."""
        rating = self._fitted.ratings((self._field[other].id, 0.0))[self._field[bot].id]
        return rating.elo, rating.low, rating.high

    # The standings

    @cached_property
    def _record(self) -> totals.Record:
        """A benched bot's own record is over all its matches, though they count for nobody else."""
        stored = self._stored
        rated = stored.has_only([bot.id for bot in self._database.bots.values() if bot.rated])
        everyone = stored.counted_once(np.ones_like(rated))
        own, counted = (totals.records(stored, once, self._size) for once in (everyone, stored.counted_once(rated)))
        return totals.Record._make(np.where(self._is_benched, *both) for both in zip(own, counted, strict=True))

    @cached_property
    def _is_benched(self) -> Ints:
        return np.bincount([bot.id for bot in self._database.bots.values() if bot.benched], minlength=self._size)

    @cached_property
    def _ranked(self) -> set[int]:
        return {bot.id for bot in self._field.values() if self._record.matches[bot.id] >= self._enough}

    @cached_property
    def versions(self) -> dict[int, Standing]:
        """Every version's row, by its id. One that no longer plays on a ladder has the rank that it would have."""
        ratings, scores, record, counted = self.ratings(), self.scores(), self._record, self.counted
        ranks = self._ranks_by_score(scores, ratings) or {bot: rating[4:] for bot, rating in ratings.items()}
        anchored = self._anchor and ratings[self._anchor[0]].group
        places = totals.by_bot(counted, counted.places.mean(axis=2) * self._counts, self._size)
        sittings = totals.by_bot(counted, self._counts.astype(float), self._size)
        has_points = self._game.side_count > 2 and not scores and counted.scores.any()
        points = totals.by_bot(counted, self._tables.scores * self._counts, self._size) if has_points else None
        own_faults, counted_faults = (
            np.bincount(table.teams.ravel(), table.faults.ravel(), self._size) for table in (self._stored, counted)
        )
        knockout = self._knockout_places()

        def standing(bot: BotRecord) -> Standing:
            rating, has_played = ratings.get(bot.id), bot.id in ranks
            matches, wins, draws = (int(each[bot.id]) for each in (record.matches, record.wins, record.draws))
            status = "rated" if matches >= self._enough else "provisional"
            status = "benched" if bot.benched else status if has_played else "unplayed"
            group: int | None
            group, elo, low, high = rating[:4] if rating else (0 if has_played else None, None, None, None)
            own_ranks: tuple[int | None, ...] = ranks.get(bot.id, (None,) * 3)
            if status == "provisional":  # until it is linked with the anchor, its Elo would mean nothing
                elo, low, high = (elo, low, high) if group == anchored else (None, None, None)
                group, own_ranks = None, (None,) * 3
            margin = record.margin(bot.id) if has_played and self._game.has_margin else None
            faults = int((own_faults if bot.benched else counted_faults)[bot.id])
            return Standing._make(
                (
                    *(bot.name, bot.version, status, group, elo, low, high, margin, matches, wins, faults, *own_ranks),
                    bot.benched and without_paths(bot.benched, [bot]),
                    draws,
                    *(self._margin_interval(bot.id) if has_played and bot.active else (None, None)),
                    *knockout.get(bot.name, (None, None)),
                    float(places[bot.id] / sittings[bot.id]) if has_played else None,
                    *scores.get(bot.id, (None,) * 3),
                    float(points[bot.id] / sittings[bot.id]) if has_played and points is not None else None,
                )
            )

        return {bot.id: standing(bot) for bot in self._database.bots.values()}

    def _ranks_by_score(self, scores: dict[int, Score], ratings: dict[int, Rating]) -> dict[int, tuple[int, int, int]]:
        """Each rank, and the best and the worst that the intervals allow. Two bots are apart if theirs do not meet."""
        if not scores:
            return {}
        means, lows, highs = np.array(list(scores.values())).round(9).T
        groups = np.array([ratings[bot].group if bot in ratings else 0 for bot in scores])
        is_ranked = np.array([bot in self._ranked for bot in scores])
        ranks = {}
        for place, bot in enumerate(scores):
            rivals = is_ranked & (groups == groups[place])
            ahead, surely_ahead = means[rivals] > means[place], lows[rivals] > highs[place]
            ranks[bot] = 1 + int(ahead.sum()), 1 + int(surely_ahead.sum()), int((highs[rivals] >= lows[place]).sum())
        return ranks

    def _knockout_places(self) -> dict[str, tuple[int, str]]:
        with reporting_damage(self._database.folder):
            is_knockout = self._database.settings.format == "knockout"
            return knockout_places(rounds_of(self._database, {})) if is_knockout else {}

    def _margin_interval(self, bot: int) -> tuple[float | None, float | None]:
        if not (self._game.stakes_vary and self._game.has_margin and self._game.max_lead):
            return None, None
        own = (self.counted.teams == bot).any(axis=2)
        leads, units = self._own_leads
        return margin_interval(leads[own], units[own], self._game.max_lead)

    @cached_property
    def _own_leads(self) -> tuple[Any, Any]:
        return totals.own_leads(self.counted)

    @cached_property
    def standings(self) -> list[Standing]:
        def order(row: Standing) -> tuple[Any, ...]:
            figures = -(row.score or 0), -(row.elo or 0), -(row.margin or 0)
            return STATUSES.index(row.status), row.group or 0, row.rank or 0, *figures, row.bot

        return sorted((self.versions[bot.id] for bot in self._field.values()), key=order)

    @property
    def bots(self) -> list[BotRecord]:
        """The present field, in the order of the standings."""
        return [self._field[row.bot] for row in self.standings]

    # Between two bots

    def head_to_head(self) -> list[HeadToHead]:
        """Between the present versions."""
        present = self._among & self.counted.has_only([bot.id for bot in self._field.values()])
        rows = self._with_each(*totals.head_to_head(self.counted, present, self._size))
        return [HeadToHead._make((*row, score if self._game.is_ranked_by_score else None)) for row, score in rows]

    def partners(self) -> list[Partnership]:
        together = totals.partnerships(self.counted, self._among, self._size)
        return [Partnership._make(row) for row, _ in self._with_each(*together)]

    def _with_each(self, twos: Ints, record: totals.Record) -> Iterator[tuple[tuple[Any, ...], float]]:
        """The columns that opponents and partners share, and the mean score."""
        bots = self.bots
        places = np.zeros(self._size, int)
        places[[bot.id for bot in bots]] = range(len(bots))
        for row in np.lexsort(places[twos].T[::-1]).tolist():
            bot, other = (bots[place].name for place in places[twos[row]])
            matches, wins, draws = (int(each[row]) for each in (record.matches, record.wins, record.draws))
            rate, margin = (wins + draws / 2) / matches, record.margin(row) if self._game.has_margin else None
            shared = bot, other, matches, wins, rate, margin, draws, *win_rate_interval(rate, matches)
            yield shared, float(record.score[row]) / matches
