"""The standings of a ladder's earlier versions, which are rated against the leaderboard and do not move it."""

import math

from arena.ratings.earlier_versions import place
from arena.ratings.elo import Rating
from arena.ratings.scores import Score, Tables, mean_scores
from arena.results.ranking import Ranking
from arena.results.rows import Standing
from arena.results.standing_rows import StandingRows, ranks_by_intervals
from arena.store.reader import Database


def every_version(database: Database, ranking: Ranking) -> dict[int, Standing]:
    """By id. An earlier version is rated on all its matches, and has the rank that it would have."""
    present = {bot.id: row for bot, row in zip(ranking.bots, ranking.standings, strict=True)}
    earlier = [bot for bot in database.bots.values() if not bot.active]
    if not earlier:
        return present
    table, sides = ranking.of_every_version, database.game.side_count
    among = table.has_only([bot.id for bot in database.bots.values() if bot.rated])
    leaderboard = {bot: row for bot, row in present.items() if row.status == "rated"}
    fixed = {bot: rating for bot, rating in ranking.ratings().items() if rating.group == ranking.main_group}
    placed = place(table.outcomes(among & ~table.is_repeat[:, None]), fixed, sides)
    ratings = {bot: Rating(ranking.main_group, *rating, 0, 0, 0) for bot, rating in placed.items()}
    scores: dict[int, Score] = {}
    if database.game.is_ranked_by_score:
        tables = Tables(table.teams[:, :, 0], table.scores / sides, table.counted(among))
        scores = mean_scores(tables, ranking.surprise, {bot for bot in present if database.bots[bot].rated})
        estimates = scores | ranking.scores()
    else:
        estimates = {bot: _as_interval(rating) for bot, rating in (ratings | fixed).items()}
    ranks = ranks_by_intervals(estimates, {}, leaderboard.keys() & estimates.keys())
    rows, enough = StandingRows(database, ranking.stored, table), database.settings.matches
    return {
        bot.id: present.get(bot.id)
        or rows.row(
            bot,
            ratings.get(bot.id),
            scores.get(bot.id),
            ranks.get(bot.id),
            is_provisional=rows.matches(bot.id) < enough,
        )
        for bot in database.bots.values()
    }


def _as_interval(rating: Rating) -> Score:
    low, high = rating.low, rating.high
    return Score(rating.elo, -math.inf if low is None else low, math.inf if high is None else high)
