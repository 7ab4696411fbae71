"""The games of kaggle-environments, each given as `kaggle:NAME`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from arena.adapters.kaggle.kinds import KINDS
from arena.adapters.kaggle.library import is_installed
from arena.game.finding import GameFamily

if TYPE_CHECKING:
    from arena.game.hosted import HostedGame


class KaggleGames(GameFamily):
    title = "Kaggle"

    def load(self, name: str) -> HostedGame:
        """`name` may have options, as in halite(players=2, size=15)."""
        from arena.adapters.kaggle.loading import load_game  # it imports NumPy, which a list of names does not need

        return load_game(name.strip())

    def names(self) -> list[str]:
        return list(KINDS) if is_installed() else []
