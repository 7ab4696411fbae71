"""The games of OpenSpiel, each given as `openspiel:NAME`."""

from __future__ import annotations

from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from arena.adapters.openspiel.boards import board_for
from arena.adapters.openspiel.boards.board import DrawnBoard
from arena.adapters.openspiel.library import library, quietly, register_python_games
from arena.adapters.openspiel.rules import SEED_PARAMETER, DrawnOpenSpiel, OpenSpiel, SimultaneousOpenSpiel
from arena.errors import InputError
from arena.game.finding import GameFamily
from arena.game.hosted import MAX_SEATS, HostedGame, Parts
from arena.game.hosting import hosted
from arena.text import one_line, suggestion


class OpenSpielGames(GameFamily):
    title = "OpenSpiel"

    def load(self, name: str) -> HostedGame:
        """`name` is as OpenSpiel writes it, such as go(board_size=9)."""
        name = name.strip()
        game = _load(name)
        board = board_for(game)
        kind: type[OpenSpiel] = DrawnOpenSpiel if isinstance(board, DrawnBoard) else OpenSpiel
        if game.get_type().dynamics.name == "SIMULTANEOUS":
            kind = SimultaneousOpenSpiel
        parts = Parts(replays=board.replays)
        return hosted(kind(game, name, board), name, f"open-spiel {version('open-spiel')}", None, parts)

    def names(self) -> list[str]:
        return playable_names() if find_spec("pyspiel") else []


def playable_names() -> list[str]:
    """The games that can be played with their default parameters."""
    register_python_games()
    kinds = library().registered_games()
    return sorted(kind.short_name for kind in kinds if kind.default_loadable and not _why_not_kind(kind))


def _load(name: str) -> Any:
    pyspiel, short_name = library(), name.partition("(")[0]
    if short_name not in pyspiel.registered_names() or "=python_" in name:
        register_python_games()
    if short_name not in pyspiel.registered_names():
        hint = suggestion(short_name, playable_names()) if name else "write one as openspiel:connect_four"
        raise InputError(f"OpenSpiel has no game called '{one_line(name)}'; {hint}")
    try:
        with quietly():
            game = pyspiel.load_game(name)
    except Exception as error:  # a game that is written in Python may raise anything
        raise InputError(f"OpenSpiel cannot load {one_line(name)}: {one_line(str(error), 400)}") from None
    if reason := _why_not(game, name):
        raise InputError(f"openspiel:{one_line(name)} cannot be played here: {reason}")
    return game


def _why_not(game: Any, name: str) -> str | None:
    if game.num_players() > MAX_SEATS:
        return f"it has {game.num_players()} players, and a table has at most {MAX_SEATS} seats"
    if f"{SEED_PARAMETER}=" in name:
        return f"bots are told the game's name, so they could work out its chance. Leave out {SEED_PARAMETER}"
    return _why_not_kind(game.get_type())


def _why_not_kind(kind: Any) -> str | None:
    if kind.dynamics.name == "MEAN_FIELD":
        return "it is a mean-field game, which has a whole population in place of players"
    if getattr(kind, "action_structs_only", False):
        return "OpenSpiel neither lists nor numbers its actions"
    return None
