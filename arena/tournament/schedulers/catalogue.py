"""The formats by name."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from arena.store.records import Settings
from arena.tournament.schedulers import gauntlet, knockout, mixed, round_robin, swiss, tables
from arena.tournament.schedulers.field import Field, Stage


class Format(NamedTuple):
    stages: Callable[[Field], Iterator[Stage]]
    size: Callable[[Field], int]
    """How many rotations the bots that are not benched play in all."""
    is_adaptive: bool = False
    """Whether its pairings depend on results."""


FORMATS = {
    "round-robin": Format(round_robin.stages, round_robin.size),
    "gauntlet": Format(gauntlet.stages, gauntlet.size),
    "swiss": Format(swiss.stages, swiss.size, is_adaptive=True),
    "knockout": Format(knockout.stages, knockout.size, is_adaptive=True),
}


def format_of(settings: Settings) -> Format:
    if settings.partners == "mixed":
        return Format(mixed.stages, mixed.size)
    if settings.format == "round-robin" and settings.game.side_count != 2:
        return Format(tables.stages, tables.size)
    return FORMATS[settings.format]
