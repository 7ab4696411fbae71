"""What follows from a game's class and attributes, for the code that plays it."""

import inspect
from functools import cache
from types import FunctionType

from arena.game.game import Game

OPTIONAL_METHODS = {
    "check_play": ("seat", "reply"),
    "eliminate": ("seat",),
    "close": (),
    "commentary": ("seat",),
    "play_name": ("seat", "play"),
    "taps": ("seat", "play"),
    "judge": ("view", "plays", "random"),
}
"""With their arguments."""


def has_method(kind: type, name: str) -> bool:
    """Whether a game has one of the `OPTIONAL_METHODS`. One that takes other arguments is a helper of its own."""
    method = getattr(kind, name, None)
    return inspect.isfunction(method) and _takes(method, ("self", *OPTIONAL_METHODS[name]))


@cache
def _takes(function: FunctionType, arguments: tuple[str, ...]) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True


def count_sides(game: Game) -> int:
    return max(game.sides) + 1


def is_ranked_by_score(game: Game) -> bool:
    if game.ranked_by:
        return game.ranked_by == "score"
    return game.stakes_vary or count_sides(game) == 1


def may_have_scores(game: Game) -> bool:
    """Two sides that are ranked by place have them only if the game gives a bound."""
    is_bounded = game.max_lead is not None or game.min_score is not None
    return is_bounded or is_ranked_by_score(game) or count_sides(game) > 2


def plays_on_after_a_forfeit(game: Game) -> bool:
    """Whether anything is left to decide once one side is last."""
    return count_sides(game) > 2 or is_ranked_by_score(game)


def worst_score(game: Game) -> float:
    """As far as the game tells. Without `min_score`, it is 0 or the worst of a zero-sum game."""
    if game.min_score is not None:
        return game.min_score
    return -game.max_lead / 2 if game.max_lead else 0
