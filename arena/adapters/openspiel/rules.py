"""A game of OpenSpiel as rules for the arena."""

from __future__ import annotations

import math
from collections.abc import Hashable
from random import Random
from typing import Any

from arena.adapters.openspiel import kinds
from arena.adapters.openspiel.boards.board import Board, DrawnBoard, Made
from arena.adapters.openspiel.library import library
from arena.game import Game, Outcome, SimultaneousGame
from arena.game.game import Play

SEED_PARAMETER = "rng_seed"
"""Of the games that draw their own chance."""
_NO_ACTION = 0
"""What OpenSpiel expects of a player who has no legal action at a simultaneous node."""


class OpenSpiel(Game):
    """A seat gets only what OpenSpiel says that it observes. All chance comes from the match's key, if it can."""

    def __init__(self, game: Any, name: str, board: Board) -> None:
        kind = game.get_type()
        self._game, self._board = game, board
        self.name, self.title = f"openspiel:{name}", kind.long_name
        self.sides, self.seat_names = kinds.sides_of(game), board.seat_names
        self.max_plays = max(game.max_game_length(), Game.max_plays) + 1
        self._choose_ranking(game)

        draws_own_chance = kind.chance_mode.name == "SAMPLED_STOCHASTIC"
        # A transform hides the parameter, so such a game cannot be seeded inside one.
        self._takes_seed = draws_own_chance and SEED_PARAMETER in game.get_parameters()
        self.has_chance = kinds.has_chance(game)
        self.is_repeatable = self._takes_seed or not draws_own_chance

        self._has_secrets = kinds.has_secrets(game)
        self._has_observation = kind.provides_observation_string
        self._has_information_state = kinds.has_information_state(game)
        self.plays_are_public = kinds.has_public_plays(game)

    def _choose_ranking(self, game: Any) -> None:
        if math.isfinite(game.min_utility()):
            self.min_score = game.min_utility()
        if max(self.sides) == 0 or not kinds.is_constant_sum(game):
            self.ranked_by = "score"  # a lead says nothing where both sides can gain
            return
        self.stakes_vary = not kinds.is_only_won_or_lost(game)
        if max(self.sides) == 1:
            self.max_lead = game.max_utility() - game.min_utility()

    def set_up(self, random: Random) -> None:
        self._random = random
        if self._takes_seed:  # the generator belongs to the game, not to the state, so each match loads its own
            parameters = self._game.get_parameters() | {SEED_PARAMETER: random.randrange(1 << 30)}
            self._game = library().load_game(self._game.get_type().short_name, parameters)
        self._state = self._game.new_initial_state()
        self._last: Made | None = None
        self._draw_chance()

    def seat_on_turn(self) -> int:
        return int(self._state.current_player())

    def view(self, seat: int) -> dict[str, Any]:
        view: dict[str, Any] = {"seat": seat}
        if self._has_observation:
            view["observation"] = self._state.observation_string(seat)
        if self._has_information_state:
            view["information_state"] = self._state.information_state_string(seat)
        elif not self._has_secrets:
            view["history"] = self._state.history()
        return view

    def legal_plays(self) -> list[Play]:
        return self._plays_of(self.seat_on_turn(), self._state.legal_actions())

    def apply(self, play: Any) -> None:
        seat, action = self.seat_on_turn(), play["action"]
        self._last = Made(seat, action, play.get("name") or self._state.action_to_string(seat, action))
        self._state.apply_action(action)
        self._draw_chance()

    def outcome(self) -> Outcome | None:
        if not self._state.is_terminal():
            return None
        returns = self._state.returns()
        scores = [float(returns[self.sides.index(side)]) for side in range(max(self.sides) + 1)]
        return Outcome.by_score(*scores, reason=self._board.reason(self._state) or "finished")

    def picture(self, seat: int | None) -> str:
        return self._board.picture(self._state, seat)

    def commentary(self, seat: int | None) -> str | None:
        return self._board.commentary(self._state, self._last, seat) if self._last else None

    def play_name(self, seat: int, play: Play) -> str | None:
        return self._board.play_name(self._state, play)

    def own_export_fields(self) -> dict[str, Any]:
        fields = {"history": self._state.history()}
        if self._takes_seed:
            fields[SEED_PARAMETER] = self._game.get_parameters()[SEED_PARAMETER]
        return fields

    def _plays_of(self, seat: int, actions: list[int]) -> list[Play]:
        return [{"action": action, "name": self._state.action_to_string(seat, action)} for action in actions]

    def _draw_chance(self) -> None:
        while self._state.is_chance_node():
            actions, chances = zip(*self._state.chance_outcomes(), strict=True)
            self._state.apply_action(self._random.choices(actions, chances)[0])


class DrawnOpenSpiel(OpenSpiel):
    """One of the games that have a drawing."""

    _board: DrawnBoard

    def set_up(self, random: Random) -> None:
        super().set_up(random)
        self._drawings: dict[int | None, str] = {}
        """Of this position, by viewpoint."""

    def apply(self, play: Any) -> None:
        super().apply(play)
        self._drawings = {}

    def drawing(self, seat: int | None) -> str:
        viewpoint = self._board.viewpoint(seat)
        if viewpoint not in self._drawings:
            self._drawings[viewpoint] = self._board.drawing(self._state, self._last, viewpoint)
        return self._drawings[viewpoint]

    def taps(self, seat: int, play: Play) -> list[Hashable]:
        return self._board.taps(self._state, play)


class SimultaneousOpenSpiel(OpenSpiel, SimultaneousGame):
    """Such a game may have nodes at which one player moves alone, too."""

    def seats_on_turn(self) -> list[int]:
        if not self._state.is_simultaneous_node():
            return [self.seat_on_turn()]
        return [seat for seat in range(len(self.sides)) if self._state.legal_actions(seat)]

    def legal_plays(self, seat: int) -> list[Play]:  # type: ignore[override]
        return self._plays_of(seat, self._state.legal_actions(seat))

    def apply(self, plays: dict[int, Play]) -> None:
        if not self._state.is_simultaneous_node():
            super().apply(plays[self.seat_on_turn()])
            return
        seats = range(len(self.sides))
        self._state.apply_actions([plays[seat]["action"] if seat in plays else _NO_ACTION for seat in seats])
        self._draw_chance()
