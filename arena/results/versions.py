"""The standings of versions that were replaced. They are rated against the present bots, and do not move those."""

from arena.ratings.earlier_versions import rate_against
from arena.ratings.scores import Score, Tables, mean_scores
from arena.results.ranking import Ranking
from arena.results.rows import Standing
from arena.results.standing_rows import StandingRows
from arena.store.reader import Database
from arena.store.records import LADDER


def every_version(database: Database, ranking: Ranking) -> dict[int, Standing]:
    """By id. A version that was replaced is rated on all its matches, and has no rank."""
    present = {bot.id: row for bot, row in zip(ranking.bots, ranking.standings, strict=True)}
    if len(present) == len(database.bots):
        return present
    names = {row.bot for row in present.values()}
    counting = [bot.id for bot in database.bots.values() if bot.name in names and not bot.benched]
    table, sides = ranking.stored, database.game.side_count
    among = table.has_only(counting)
    fixed = {bot: rating for bot, rating in ranking.ratings().items() if rating.group == ranking.main_group}
    ratings = rate_against(table.outcomes(among & ~table.is_repeat[:, None]), fixed, sides)
    scores: dict[int, Score] = {}
    if database.game.is_ranked_by_score:
        tables = Tables(table.teams[:, :, 0], table.scores / sides, table.counted(among))
        scores = mean_scores(tables, ranking.surprise, present.keys() & counting)
    rows = StandingRows(database, table, table, counting)
    fewest = database.settings.matches if database.settings.format == LADDER else 0
    return {
        bot.id: present.get(bot.id)
        or rows.row(bot, ratings.get(bot.id), scores.get(bot.id), is_provisional=rows.matches(bot.id) < fewest)
        for bot in database.bots.values()
    }
