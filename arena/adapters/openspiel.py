"""Any two-player, turn-based, zero-sum or constant-sum game of OpenSpiel."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from random import Random
from typing import Any

from arena.errors import HostError, InputError, needs_extra
from arena.game import Game, Outcome
from arena.game.finding import GameFamily, hosted
from arena.game.hosted import HostedGame
from arena.text import one_line, suggestion


class OpenSpiel(Game):
    """A seat gets only what OpenSpiel says that it observes. Chance is drawn here, from the match's key."""

    def __init__(self, game: Any, name: str) -> None:
        kind = game.get_type()
        self._game = game
        self._has_observation = kind.provides_observation_string
        self._has_information_state = kind.provides_information_state_string
        self.name, self.title = f"openspiel:{name}", kind.long_name
        self.has_chance = kind.chance_mode.name != "DETERMINISTIC"
        self.plays_are_public = kind.information.name == "PERFECT_INFORMATION"
        self.max_lead = game.max_utility() - game.min_utility()
        self.stakes_vary = (game.min_utility(), game.max_utility()) not in ((-1, 1), (0, 1))
        self.max_plays = max(game.max_game_length(), Game.max_plays) + 1

    def set_up(self, random: Random) -> None:
        self._random = random
        self._state = self._game.new_initial_state()
        self._draw_chance()

    def seat_on_turn(self) -> int:
        return int(self._state.current_player())

    def view(self, seat: int) -> dict[str, Any]:
        view: dict[str, Any] = {"seat": seat}
        if self._has_observation:
            view["observation"] = self._state.observation_string(seat)
        if self._has_information_state:
            view["information_state"] = self._state.information_state_string(seat)
        return view

    def legal_plays(self) -> list[dict[str, Any]]:
        state, seat = self._state, self.seat_on_turn()
        return [{"action": action, "name": state.action_to_string(seat, action)} for action in state.legal_actions()]

    def apply(self, play: dict[str, Any]) -> None:
        self._state.apply_action(play["action"])
        self._draw_chance()

    def outcome(self) -> Outcome | None:
        return Outcome.by_score(*self._state.returns()) if self._state.is_terminal() else None

    def picture(self, seat: int | None) -> str:
        if seat is None or self.plays_are_public:
            return str(self._state)
        view = self.view(seat)
        return str(view.get("observation") or view.get("information_state", ""))

    def own_export_fields(self) -> dict[str, Any]:
        return {"history": self._state.history()}

    def _draw_chance(self) -> None:
        while self._state.is_chance_node():
            actions, chances = zip(*self._state.chance_outcomes(), strict=True)
            self._state.apply_action(self._random.choices(actions, chances)[0])


class OpenSpielGames(GameFamily):
    def load(self, name: str) -> HostedGame:
        return hosted(_load(name), name, f"open-spiel {version('open-spiel')}")

    def names(self) -> list[str]:
        return playable_names() if find_spec("pyspiel") else []


def _load(name: str) -> OpenSpiel:
    """`name` is as OpenSpiel writes it, such as go(board_size=9)."""
    pyspiel, name = _library(), name.strip()
    if name.partition("(")[0] not in pyspiel.registered_names():
        hint = suggestion(name, playable_names()) if name else "write one as openspiel:connect_four"
        raise InputError(f"OpenSpiel has no game called '{one_line(name)}'; {hint}")
    try:
        with _quietly():
            game = pyspiel.load_game(name)
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"OpenSpiel cannot load {one_line(name)}: {one_line(str(error), 400)}") from None
    if reason := _why_not(game):
        raise InputError(f"openspiel:{name} cannot be played here: {reason}")
    return OpenSpiel(game, name)


def playable_names() -> list[str]:
    """The games that can be played with their default parameters."""
    pyspiel = _library()
    kinds = [kind for kind in pyspiel.registered_games() if kind.default_loadable and not _why_not_kind(kind)]
    with _quietly():
        return sorted(kind.short_name for kind in kinds if not _why_not(pyspiel.load_game(kind.short_name)))


def _why_not(game: Any) -> str | None:
    if game.num_players() != 2:
        return f"it has {game.num_players()} player{'s' * (game.num_players() != 1)}, and the arena needs two"
    return _why_not_kind(game.get_type())


def _why_not_kind(kind: Any) -> str | None:
    if kind.dynamics.name != "SEQUENTIAL":
        return "its players move at the same time, and the arena needs them to take turns"
    if kind.utility.name not in ("ZERO_SUM", "CONSTANT_SUM"):
        return "it is neither zero-sum nor constant-sum, so one player's gain is not the other's loss"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it draws its own chance, so a match could not be repeated from its key"
    return None


def _library() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise HostError(needs_extra("a game of OpenSpiel", "openspiel")) from None
    return pyspiel


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """OpenSpiel's C++ prints each error to stderr as well as raising it."""
    sys.stderr.flush()
    saved = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
