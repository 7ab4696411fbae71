"""From a game's `Outcome`, and the sides that forfeited, to each side's place and score."""

import math
from collections.abc import Container
from typing import NamedTuple

from arena.game.game import Game
from arena.game.outcome import Outcome, ranks
from arena.game.traits import count_sides, is_ranked_by_score, may_have_scores, worst_score
from arena.game.values import plain

FORFEIT = "forfeit"
"""The reason of a match that a forfeit cut short."""


class Finish(NamedTuple):
    places: tuple[int, ...]
    score: tuple[float, ...] | None
    reason: str


def finish_of(outcome: object, game: Game) -> Finish:
    """The places and scores of an outcome. Raises `ValueError` if it does not fit the game."""
    if not isinstance(outcome, Outcome):
        raise ValueError(f"outcome() must give an Outcome or None, not {outcome!r}")
    sides, winner, score, reason = count_sides(game), plain(outcome.winner), plain(outcome.score), outcome.reason
    if winner is not None and (type(winner) is not int or not 0 <= winner < sides):
        raise ValueError(f"the winner must be None or a side from 0 to {sides - 1}, not {winner!r}")
    if not isinstance(reason, str) or reason in ("", FORFEIT):
        raise ValueError(f"{reason!r} cannot be a reason")
    _check_score(score, game)
    places = outcome.places or ranks([side != winner for side in range(sides)])
    if len(places) != sides:
        raise ValueError(f"the outcome has {len(places)} places, and `sides` makes {sides} sides")
    return Finish(places, score, str(reason))


def _check_score(score: tuple[float, ...] | None, game: Game) -> None:
    sides = count_sides(game)
    if score is None:
        if game.max_lead is not None:
            raise ValueError("the class has a max_lead, so each outcome needs a score")
        if game.ranked_by == "score" or (is_ranked_by_score(game) and sides != 2):
            raise ValueError("the game is ranked by score, so each outcome needs one: use Outcome.by_score")
        return
    if len(score) != sides or not all(isinstance(points, int | float) and math.isfinite(points) for points in score):
        raise ValueError(f"the score must be one number for each of {sides} sides, not {score!r}")
    if not may_have_scores(game):
        raise ValueError("outcome() gave a score, so the class needs a max_lead: the most by which a side can win")
    if game.max_lead is not None and max(score) - min(score) > game.max_lead + 1e-9:
        raise ValueError(f"the lead in {score} is more than max_lead")
    if game.min_score is not None and min(score) < game.min_score - 1e-9:
        raise ValueError(f"a score in {score} is less than min_score")


def cut_short(game: Game) -> Finish:
    """The finish of a match that was stopped: a tie, with no score, since points are known only at the end."""
    return Finish((1,) * count_sides(game), None, FORFEIT)


def with_forfeits(finish: Finish, forfeited: Container[int], game: Game) -> Finish:
    """The `forfeited` sides tie for last, with the worst score. So quitting, early or late, improves nothing."""
    places = ranks([math.inf if side in forfeited else place for side, place in enumerate(finish.places)])
    if finish.score is None:
        return finish._replace(places=places)
    worst = min(worst_score(game), *finish.score)
    score = tuple(worst if side in forfeited else points for side, points in enumerate(finish.score))
    return Finish(places, score, finish.reason)
