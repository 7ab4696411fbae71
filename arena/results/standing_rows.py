"""Putting a bot's estimates and its record together as its row of the standings."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from arena.ratings.design import Floats, members_of
from arena.ratings.elo import Elo
from arena.ratings.margins import margin_interval
from arena.ratings.ranks import Ranks
from arena.ratings.scores import Score
from arena.results import totals
from arena.results.privacy import without_paths
from arena.results.rows import Standing
from arena.store.reader import Database
from arena.store.records import BotRecord
from arena.store.result_table import ResultTable


class StandingRows:
    """A bot's record is over the `counted` rotations, against the `rivals`. A benched bot's is over all `stored`."""

    def __init__(self, database: Database, stored: ResultTable, counted: ResultTable, rivals: Sequence[int]) -> None:
        self._game, self._counted = database.game, counted
        size = max(database.bots, default=0) + 1
        rated = counted.has_only(rivals)
        self._record = totals.records(counted, counted.counted_once(rated), size)
        self._faults = totals.faults(counted, size)
        if benched := [bot.id for bot in database.bots.values() if bot.benched]:
            theirs = stored.select(np.asarray(np.isin(stored.teams, benched).any(axis=(1, 2))))
            record = totals.records(theirs, theirs.counted_once(np.ones(theirs.scores.shape, bool)), size)
            for column, own in zip(self._record, record, strict=True):
                column[benched] = own[benched]
            self._faults[benched] = totals.faults(theirs, size)[benched]
        counts = counted.counted(rated)
        sittings = np.maximum(totals.by_bot(counted, counts.astype(float), size), 1)
        self._mean_places = totals.by_bot(counted, counted.places.mean(axis=2) * counts, size) / sittings
        self._mean_scores: Floats | None = None
        if self._game.side_count > 2 and not self._game.is_ranked_by_score and counted.scores.any():
            self._mean_scores = totals.by_bot(counted, counted.scores / self._game.side_count * counts, size) / sittings

    def matches(self, bot: int) -> int:
        return int(self._record.matches[bot])

    def row(
        self,
        bot: BotRecord,
        rating: Elo | None,
        score: Score | None,
        ranks: Ranks | None = None,
        *,
        is_provisional: bool,
    ) -> Standing:
        record, has_played = self._record, bool(rating or score or ranks)
        if bot.benched:
            status = "benched"
        elif not has_played:
            status = "unplayed"
        else:
            status = "provisional" if is_provisional else "rated"
        ranks = ranks if status == "rated" else None
        margin_low, margin_high = self._margin_interval(bot.id) if has_played and bot.active else (None, None)
        return Standing(
            bot=bot.name,
            version=bot.version,
            status=status,
            group=(rating.group if rating else 0) if status == "rated" else None,
            elo=rating.elo if rating else None,
            low=rating.low if rating else None,
            high=rating.high if rating else None,
            margin=record.margin(bot.id) if has_played and self._game.has_margin else None,
            matches=self.matches(bot.id),
            wins=int(record.wins[bot.id]),
            faults=int(self._faults[bot.id]),
            rank=ranks.rank if ranks else None,
            rank_low=ranks.low if ranks else None,
            rank_high=ranks.high if ranks else None,
            reason=bot.benched and without_paths(bot.benched, [bot]),
            draws=int(record.draws[bot.id]),
            margin_low=margin_low,
            margin_high=margin_high,
            place=None,
            reached=None,
            mean_place=float(self._mean_places[bot.id]) if has_played else None,
            score=score.mean if score else None,
            score_low=score.low if score else None,
            score_high=score.high if score else None,
            mean_score=float(self._mean_scores[bot.id]) if has_played and self._mean_scores is not None else None,
            trusted=bot.grant.trusted,
            limits=bot.grant.limits_in_words or None,
        )

    def _margin_interval(self, bot: int) -> tuple[float | None, float | None]:
        if not (self._game.stakes_vary and self._game.has_margin and self._game.max_lead):
            return None, None
        return margin_interval(*self._own_leads[bot], self._game.max_lead)

    @cached_property
    def _own_leads(self) -> dict[int, tuple[Floats, Floats]]:
        """By bot: its lead in each rotation, and the units that this is spread over."""
        teams = self._counted.teams
        bots, (leads, units) = teams.ravel(), (each.repeat(teams.shape[2]) for each in totals.own_leads(self._counted))
        return {int(bots[own[0]]): (leads[own], units[own]) for own in members_of(bots)}
