"""What any game of OpenSpiel shows, and what one with a drawing adds."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from arena.adapters.openspiel import kinds
from arena.adapters.openspiel.boards.layouts import laid_out
from arena.game.game import Play
from arena.game.hosted import Parts

FEWER_REPLAYS = 150
"""For a report of a game in which each match has hundreds of positions to draw."""
_COMPASS = ("North", "East", "South", "West")
_SEAT_NAMES = {
    # OpenSpiel's player 0 is Black in chess, though White begins.
    **dict.fromkeys(("antichess", "chess", "crazyhouse", "dark_chess", "kriegspiel", "rbc"), ("Black", "White")),
    **dict.fromkeys(("breakthrough", "cursor_go", "go", "gomoku", "hex", "othello", "phantom_go"), ("Black", "White")),
    **dict.fromkeys(("checkers", "hive"), ("White", "Black")),
    **dict.fromkeys(("dark_hex", "dark_hex_ir", "latent_ttt", "mnk", "phantom_ttt", "phantom_ttt_ir"), ("X", "O")),
    **dict.fromkeys(("python_tic_tac_toe", "tic_tac_toe", "twixt", "ultimate_tic_tac_toe"), ("X", "O")),
    **dict.fromkeys(("bridge", "euchre", "hearts", "spades"), _COMPASS),
    "connect_four": ("Red", "Yellow"),
    "shogi": ("Sente", "Gote"),
    "xiangqi": ("Red", "Black"),
}
_THIN_OBSERVATIONS = {
    "bargaining",
    "first_sealed_auction",
    "python_block_dominoes",
    "python_team_dominoes",
    "repeated_leduc_poker",
    "tiny_bridge_2p",
    "tiny_bridge_4p",
    "universal_poker",
}
"""Their information state shows a person more of the position."""


class Made(NamedTuple):
    """The latest play."""

    seat: int
    action: int
    name: str


class Board:
    """The best text that OpenSpiel has for a game. `seat` is the viewer, or None for someone who sees everything."""

    replays = Parts().replays

    def __init__(self, game: Any, name: str) -> None:
        kind = game.get_type()
        self.name, self.parameters, self.seats = name, game.get_parameters(), game.num_players()
        self.seat_names: Sequence[str] = _SEAT_NAMES.get(name, ())
        self._has_secrets = kinds.has_secrets(game)
        has_state = kinds.has_information_state(game)
        self._shows_state = has_state and (name in _THIN_OBSERVATIONS or not kind.provides_observation_string)
        self._has_observation = kind.provides_observation_string

    def picture(self, state: Any, seat: int | None) -> str:
        if seat is None or not self._has_secrets:
            text = str(state)
        elif self._shows_state:
            text = state.information_state_string(seat)
        else:
            text = state.observation_string(seat) if self._has_observation else ""
        return laid_out(self.name, text)

    def commentary(self, state: Any, last: Made, seat: int | None) -> str | None:
        return None

    def play_name(self, state: Any, play: Play) -> str | None:
        """Where OpenSpiel's own would puzzle a person."""
        return None

    def reason(self, state: Any) -> str | None:
        """Why a match has ended. It is stored and verified, so other words would stop old matches from replaying."""
        return None


class DrawnBoard(Board):
    def viewpoint(self, seat: int | None) -> int | None:
        """Viewers who see the same drawing share one."""
        return seat if self._has_secrets else None

    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        raise NotImplementedError

    def taps(self, state: Any, play: Play) -> list[Hashable]:
        return []

    def commentary(self, state: Any, last: Made, seat: int | None) -> str | None:
        return f"{state.move_number()}. {self.move_words(last)} · seat {last.seat}"

    def move_words(self, made: Made) -> str:
        return made.name
