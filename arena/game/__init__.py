"""What a game's author imports. See docs/games.md."""

from arena.game.conformance import check_game
from arena.game.errors import GameError
from arena.game.game import Game
from arena.game.rules import Outcome

__all__ = ["Game", "GameError", "Outcome", "check_game"]
