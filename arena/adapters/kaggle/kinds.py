"""The games that can be played, and what the arena must know of each where its specification is silent."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple


class Kind(NamedTuple):
    """Its functions take Kaggle's configuration, and some an agent's observation before that."""

    players: int
    """As in its competition."""
    lowest_reward: Callable[[Any], float]
    actions: Callable[[Any, Any], list[Any]] | None = None
    """Every valid action. Where they are too many, the one that does nothing serves as the example."""
    check: Literal["none", "shipyards", "trial"] = "none"
    """How to find an action that fits the schema, but which the interpreter would refuse or fail on."""
    replays: int = 40
    """How many a report usually holds. Each is played again, which takes seconds in most games."""
    has_chance: bool = True
    has_secrets: bool = False
    """Whether the position holds anything that an agent does not observe."""
    tells_seed: bool = False
    """Whether agents get the seed. It then makes only the map, which they see."""
    has_picture: bool = True
    """Whether its `renderer` shows a position. Some list every step so far."""


def _eliminated_at_once(configuration: Any) -> float:
    return -int(configuration.episodeSteps) - 1


def _open_columns(observation: Any, configuration: Any) -> list[int]:
    return [column for column in range(configuration.columns) if not observation["board"][column]]


KINDS = {
    "connectx": Kind(2, lambda _: -1, _open_columns, replays=600, has_chance=False),
    "crawl": Kind(2, _eliminated_at_once, check="trial", has_secrets=True),
    "halite": Kind(4, _eliminated_at_once, tells_seed=True),
    "hungry_geese": Kind(4, lambda _: 0, lambda *_: ["NORTH", "EAST", "SOUTH", "WEST"], replays=600),
    "kaggriculture": Kind(2, lambda _: 0, check="trial", has_secrets=True),
    "kaggriculture_beginner": Kind(2, lambda _: 0, check="trial", has_chance=False),
    "kore_fleets": Kind(2, _eliminated_at_once, check="shipyards", tells_seed=True),
    "mab": Kind(
        2,
        lambda _: 0,
        lambda _, configuration: list(range(configuration.banditCount)),
        has_secrets=True,
        has_picture=False,
    ),
    "orbit_wars": Kind(2, lambda _: -1, check="trial"),
    "planet_wars": Kind(2, lambda _: -1, check="trial", tells_seed=True),
    "rps": Kind(
        2,
        lambda configuration: -configuration.episodeSteps,
        lambda _, configuration: list(range(configuration.signs)),
        replays=200,
        has_chance=False,
        has_picture=False,
    ),
}
