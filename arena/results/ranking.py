"""The standings and the records between bots, for a tournament, a duel or a ladder."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.ratings.elo import MEAN, Elo, Fitted, Schedule
from arena.ratings.fair_shares import Upset, fit_fairly, upsets, within_fair_shares
from arena.ratings.margins import win_rate_interval
from arena.ratings.matchups import Ints, Outcomes
from arena.ratings.ranks import ranks_by_intervals
from arena.ratings.scores import Score, Tables, mean_scores, surprise_of
from arena.results import totals
from arena.results.rounds import knockout_places, rounds_of
from arena.results.rows import STATUSES, HeadToHead, Partnership, Standing
from arena.results.standing_rows import StandingRows
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import LADDER, BotRecord, Settings
from arena.store.result_table import ResultTable
from arena.text import suggestion
from arena.tournament.schedulers.catalogue import FORMATS
from arena.tournament.schedulers.ladder import fewest_matches


def schedule_of(settings: Settings) -> Schedule:
    if settings.is_duel:
        return "stopped"
    return "adaptive" if settings.format == LADDER or FORMATS[settings.format].is_adaptive else "planned"


class Ranking:
    """One tournament's ratings, scores and standings.

    It ranks the present bots on the `table`, which by default holds every stored rotation.

    On a ladder, only the rotations among the versions in play count, and no rival weighs more than its fair share.
    A version is provisional at first there, and the house's own bot is the anchor.
    """

    def __init__(self, database: Database, anchor: tuple[str, float] | None, table: ResultTable | None = None) -> None:
        self._database, self._game, settings = database, database.game, database.settings
        self._field = {bot.name: bot for bot in database.bots.values() if bot.active}
        self._size = max(database.bots, default=0) + 1
        self._schedule, self._is_ladder = schedule_of(settings), settings.format == LADDER
        table = database.result_table() if table is None else table
        self.stored = table.select(~table.is_challenge) if table.is_challenge.any() else table
        self._rated = rated = [bot.id for bot in database.bots.values() if bot.rated]
        self.of_every_version = self.stored.select(np.asarray(self.stored.counted(self.stored.has_only(rated)).any(1)))
        self.counted = self.of_every_version
        if self._is_ladder:  # whole rotations, since a third bot can hand a match to one of two others
            self.counted = self.counted.played_by([bot.id for bot in self._field.values()])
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
        return Fitted(self._outcomes(rotations), self._schedule)

    def _outcomes(self, rotations: int | None = None) -> Outcomes:
        new = self._among[:rotations] & ~self.counted.is_repeat[:rotations, None]
        return self.counted.select(slice(rotations)).outcomes(new)

    @cached_property
    def _fitted(self) -> Fitted:
        return fit_fairly(self._outcomes()) if self._is_ladder else self.fitted()

    def upsets(self) -> list[Upset]:
        """Who did improbably well against one rival, the most surprising first."""
        return upsets(self._outcomes(), self._fitted.ratings())

    @cached_property
    def main_group(self) -> int:
        """The anchor's, or else the largest."""
        return self._fitted.ratings()[self._anchor[0]].group if self._anchor else 0

    def ratings(self, rotations: int | None = None) -> dict[int, Elo]:
        """By bot id. There are none before the anchor has played."""
        ratings = (self._fitted if rotations is None else self.fitted(rotations)).ratings(self._anchor)
        return ratings if self._anchor is None or self._anchor[0] in ratings else {}

    def scores(self, rotations: int | None = None) -> dict[int, Score]:
        """By bot id, if the game is ranked by them."""
        if not self._game.is_ranked_by_score or not self.matches:
            return {}
        field = {bot.id for bot in self._field.values() if bot.rated} if self._schedule == "adaptive" else None
        return mean_scores(Tables._make(part[:rotations] for part in self._tables), self.surprise, field)

    @cached_property
    def _scores(self) -> dict[int, Score]:
        return self.scores()

    @cached_property
    def _tables(self) -> Tables:
        tables = Tables(self.counted.teams[:, :, 0], self.counted.scores / self._game.side_count, self._counts)
        return tables._replace(counts=within_fair_shares(tables)) if self._is_ladder else tables

    @cached_property
    def surprise(self) -> float:
        """How far from its mean score a rotation that has not come yet may be."""
        if not self.matches:
            return 0.0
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
    def _rows(self) -> StandingRows:
        return StandingRows(self._database, self.stored, self.counted, self._rated)

    @cached_property
    def _ranked(self) -> set[int]:
        """All but a ladder's provisional versions."""
        settings = self._database.settings
        if not self._is_ladder:
            return {bot.id for bot in self._field.values()}
        ranked = {bot.id for bot in self._field.values() if self._rows.matches(bot.id) >= settings.matches}
        house = {bot.id for bot in self._field.values() if bot.name in settings.house}
        values = {bot: score.mean for bot, score in self._scores.items()} or {
            bot: rating.elo for bot, rating in self._fitted.ratings().items() if rating.group == self.main_group
        }
        entrants = np.array(sorted((ranked - house) & values.keys(), key=values.__getitem__), np.int64)[::-1]
        matches = np.array([self._rows.matches(bot) for bot in entrants])
        for place, leader in enumerate(entrants.tolist()):
            proven = entrants[place:][matches[place:] >= 2 * matches[place]]
            if not self._may_lead_on_luck(leader, proven):
                break
            ranked.remove(leader)
        return ranked

    def _may_lead_on_luck(self, bot: int, proven: Ints) -> bool:
        """Whether it has few matches, and is not clearly ahead of one of the `proven`, which have twice as many."""
        if not len(proven) or self._rows.matches(bot) >= fewest_matches(self._database.settings.precision):
            return False
        if scores := self._scores:
            return any(scores[rival].high >= scores[bot].low for rival in proven)
        return not self._fitted.is_clearly_ahead(bot, proven)

    def _knockout_places(self) -> dict[str, tuple[int, str]]:
        with reporting_damage(self._database.folder):
            is_knockout = self._database.settings.format == "knockout"
            return knockout_places(rounds_of(self._database, {})) if is_knockout else {}

    @cached_property
    def standings(self) -> list[Standing]:
        ratings, scores, knockout = self.ratings(), self._scores, self._knockout_places()
        if scores:
            groups = {bot: rating.group for bot, rating in ratings.items()}
            ranks = ranks_by_intervals(scores, groups, self._ranked & scores.keys())
        else:
            ranks = self._fitted.ranks(self._ranked) if ratings else {}

        def standing(bot: BotRecord) -> Standing:
            rating, is_provisional = ratings.get(bot.id), bot.id not in self._ranked
            if is_provisional and rating and not (self._anchor and rating.group == self.main_group):
                rating = None  # until it is linked with the anchor, its Elo would mean nothing
            row = self._rows.row(bot, rating, scores.get(bot.id), ranks.get(bot.id), is_provisional=is_provisional)
            place, reached = knockout.get(bot.name, (None, None))
            return row._replace(place=place, reached=reached)

        def order(row: Standing) -> tuple[Any, ...]:
            figures = -(row.score or 0), -(row.elo or 0), -(row.margin or 0)
            return STATUSES.index(row.status), row.group or 0, row.rank or 0, *figures, row.bot

        return sorted(map(standing, self._field.values()), key=order)

    @property
    def bots(self) -> list[BotRecord]:
        """The present field, in the order of the standings."""
        return [self._field[row.bot] for row in self.standings]

    # Between two bots

    def head_to_head(self) -> list[HeadToHead]:
        rows = self._with_each(*totals.head_to_head(self.counted, self._among, self._size))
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
