"""Scopa as one of the arena's games. Its rules are in `arena.scopa`."""

from arena.adapters.scopa.game import Scopa


def load(_variant: str) -> Scopa:
    return Scopa()
