"""The places in a contest's final, whatever its format."""

import math
from typing import NamedTuple

from arena.results import Results
from arena.results.rounds import rounds_of, swiss_scores
from arena.results.rows import Standing


class Place(NamedTuple):
    place: int
    points: float | None
    """In a Swiss."""
    is_house: bool
    row: Standing


def places_of(final: Results) -> list[Place]:
    """Best first. A knockout goes by the round reached, and a round robin by rank.

    A Swiss goes by points, and equal points by rank. Benched bots come last, and bots that nothing parts share a place.
    """
    settings, rows = final.database.settings, final.ranking.standings
    scores = swiss_scores(rounds_of(final.database, {})) if settings.format == "swiss" else []
    points = {score.name: score.points for score in scores}

    def merit(row: Standing) -> tuple[float, ...]:
        if row.place:
            return 0, row.place
        tier = 2 if row.status == "benched" else 1
        return tier, -points.get(row.bot, 0), row.rank or math.inf

    merits = sorted(map(merit, rows))
    return [
        Place(1 + merits.index(merit(row)), points.get(row.bot), row.bot in settings.house, row)
        for row in sorted(rows, key=merit)
    ]


def winners_of(places: list[Place]) -> list[Place]:
    """The best of the entrants, since the house's bots cannot win the contest."""
    entrants = [each for each in places if not each.is_house and each.row.status != "benched"]
    return [each for each in entrants if each.place == entrants[0].place]
