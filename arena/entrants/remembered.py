"""Which game a command means when it has submitted bots and no --game."""

import logging
from collections.abc import Iterable
from contextlib import suppress

from arena.entrants.names import origin_for
from arena.entrants.sources import find_bots
from arena.entrants.submissions import SubmittedGame, game_of, submitted_bots
from arena.errors import InputError
from arena.game.finding import DEFAULT_GAME, game_path
from arena.game.hosted import HostedGame

_DEFAULT = SubmittedGame(DEFAULT_GAME, DEFAULT_GAME)

log = logging.getLogger(__name__)


def remembered(game: HostedGame, reference: str | None) -> SubmittedGame:
    """What a bot keeps of the game that `reference` led to."""
    path = game_path(reference) if reference else None
    if path is None:
        return SubmittedGame(game.name, reference or game.name)
    origin = origin_for(path)
    return SubmittedGame(game.name, origin if "/" in origin or origin.endswith(".py") else f"./{origin}")


def game_of_named(references: Iterable[str | None]) -> str | None:
    """What `--game` would be for the submitted bots among these. None means the default game."""
    games = []
    for reference in filter(None, references):
        with suppress(InputError):  # it may be a house bot of the game that is yet to be found
            games += [game_of(bot.path) for bot in find_bots(reference)]
    return _only(game for game in games if game)


def game_of_submitted() -> str | None:
    """The same for all the submitted bots. The default game comes first if any of them may play it."""
    games = [game_of(path) or _DEFAULT for path in submitted_bots().values()]
    return None if any(game.name == DEFAULT_GAME for game in games) else _only(games)


def _only(games: Iterable[SubmittedGame]) -> str | None:
    references = sorted({_DEFAULT.reference if game.name == DEFAULT_GAME else game.reference for game in games})
    if len(references) > 1:
        raise InputError(
            f"the bots were submitted for different games: give --game with one of {', '.join(references)}"
        )
    if not references or references == [DEFAULT_GAME]:
        return None
    log.warning("The game is %s, as it was for `arena submit`", references[0])
    return references[0]
