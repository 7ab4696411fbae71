"""What a game's author imports, and a bot that searches with the game's own file. See docs/games.md."""

from __future__ import annotations

from arena.game.errors import GameError, IllegalPlay
from arena.game.game import Game, SimultaneousGame
from arena.game.outcome import Outcome

__all__ = ["Game", "GameError", "IllegalPlay", "Outcome", "SimultaneousGame", "check_game"]


def check_game(game: type[Game] | Game | str, *, matches: int = 20) -> None:
    """Raise `GameError` unless a game keeps to the interface, with its default options and under each preset.

    `game` is a game's class, or anything that `--game` takes. In random matches this checks that they end, that views
    and plays are JSON, that no message is too long, that looking changes nothing, that a key repeats its match, and
    that legal plays apply and others do not. It cannot tell whether a view gives away hidden cards.

    >>> check_game("scopa", matches=1)
    """
    # Not at the top, so that a bot which imports this package starts quickly.
    from arena.game.conformance import check_hosted_game
    from arena.game.finding import find_game
    from arena.game.hosting import hosted

    check_hosted_game(find_game(game) if isinstance(game, str) else hosted(game, repr(game)), matches)
