"""A Kaggle environment as rules for the arena."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from arena.adapters.in_a_row import connect_four
from arena.adapters.kaggle.episode import (
    SEED_SETTINGS,
    Episode,
    action_schema,
    draw_seed,
    game_module,
    make_environment,
    with_defaults,
)
from arena.adapters.kaggle.kinds import KINDS
from arena.adapters.kaggle.library import library
from arena.game import Game, IllegalPlay, Outcome, SimultaneousGame
from arena.game.game import Play
from arena.text import one_line

PLAYERS = "players"
_MEMORY = 2 << 30  # no environment states one, and Kaggle's agents are written for gigabytes
_DISCS = ("Cyan", "Silver")
"""Of ConnectX, by seat, as in Kaggle's viewer."""


class Position(NamedTuple):
    """One step of an episode, which stays as it is while the episode goes on."""

    episode: Episode
    step: int

    def picture(self, seat: int | None) -> str:
        if seat is not None and KINDS[self.episode.environment.name].has_secrets:
            fields = self.episode.observation(seat, self.step).items()
            return "\n".join(f"{name}: {json.dumps(value)}" for name, value in fields)
        return _whole_picture(self)

    def drawing(self, seat: int | None) -> str | None:
        """Only ConnectX has one, so that a person can tap its columns."""
        return _connectx_drawing(self) if self.episode.environment.name == "connectx" else None


@lru_cache(1)
def _connectx_drawing(position: Position) -> str:
    steps, settings = position.episode.steps, position.episode.configuration
    marks, before = (steps[step][0].observation.board for step in (position.step, max(position.step - 1, 0)))
    cells = [(column, row) for row in range(settings.rows) for column in range(settings.columns)]
    discs = {cell: _DISCS[mark - 1].lower() for cell, mark in zip(cells, marks, strict=True) if mark}
    filled = (column for (column, _), mark, old in zip(cells, marks, before, strict=True) if mark != old)
    return connect_four(range(settings.columns), settings.rows, discs, next(filled, None), settings.inarow)


@lru_cache(1)  # every seat asks for it in turn
def _whole_picture(position: Position) -> str:
    environment, state = position.episode.environment, position.episode.steps[position.step]
    if KINDS[environment.name].has_picture:
        return str(environment.renderer(state, environment))
    lines = (f"Seat {seat}: action {agent.action}, reward {agent.reward}" for seat, agent in enumerate(state))
    return "\n".join((f"Step {position.step}", *(lines if position.step else ())))


@lru_cache(8)
def environment_of(name: str, settings: tuple[tuple[str, Any], ...]) -> Any:
    return make_environment(name, dict(settings))


class Kaggle(Game):
    """A view is the observation and the configuration, and a play is `{"action": …}`."""

    def __init__(self, reference: str, short_name: str) -> None:
        self.name, self.short_name = f"kaggle:{reference}", short_name
        self.title = game_module(short_name).specification["title"]
        self._kind = KINDS[short_name]
        self.plays_are_public = not self._kind.has_secrets

    @property
    def environment(self) -> Any:
        settings = tuple((name, value) for name, value in self.options.items() if name != PLAYERS)
        return environment_of(self.short_name, settings)

    @property
    def sides(self) -> tuple[int, ...]:  # type: ignore[override]
        return tuple(range(self.options.get(PLAYERS, self._kind.players)))

    @property
    def has_chance(self) -> bool:  # type: ignore[override]
        return self._kind.has_chance and self.options.keys().isdisjoint(SEED_SETTINGS)

    @property
    def min_score(self) -> float:  # type: ignore[override]
        return self._kind.lowest_reward(self.environment.configuration)

    @property
    def max_plays(self) -> int:  # type: ignore[override]
        return int(self.environment.configuration.episodeSteps) + 1

    @property
    def default_limits(self) -> dict[str, float]:  # type: ignore[override]
        move_time = self.environment.configuration.actTimeout
        overage = self.environment.specification.observation.remainingOverageTime.default
        return {"move_time": float(move_time), "time_bank": float(overage), "memory": _MEMORY}

    def set_up(self, random: Random) -> None:
        environment = self.environment
        self.episode = Episode(environment, len(self.sides), draw_seed(environment, random))
        self._failed: set[int] = set()
        schema = action_schema(environment)
        self._validator = library("utils").jsonschema.validators.validator_for(schema)(schema)

    def seats_on_turn(self) -> list[int]:
        return [seat for seat in self.episode.active_seats() if seat not in self._failed]

    def view(self, seat: int) -> dict[str, Any]:
        return {"observation": self.episode.observation(seat), "configuration": self.episode.configuration}

    def _examples(self, seat: int) -> list[Play]:
        actions = self._listed_actions(seat) or [with_defaults(self.episode.environment, None)]
        return [{"action": action} for action in actions]

    def _listed_actions(self, seat: int) -> list[Any] | None:
        listing = self._kind.actions
        return listing(self.episode.observation(seat), self.episode.configuration) if listing else None

    def check_play(self, seat: int, reply: Play) -> Play:
        """It refuses what would get the status INVALID on Kaggle, or make the interpreter fail."""
        if "action" not in reply:
            raise IllegalPlay('a reply needs the field "action"')
        action = with_defaults(self.episode.environment, reply["action"])
        if error := next(self._validator.iter_errors(action), None):
            raise IllegalPlay(error.message)
        listed = self._listed_actions(seat)
        if listed and (action not in listed or isinstance(action, float)):
            raise IllegalPlay(f"the valid actions are {one_line(', '.join(map(str, listed)), 80)}")
        try:
            is_refused = self.episode.would_refuse(seat, action)
        except Exception as crash:
            raise IllegalPlay(f"the game cannot read it ({type(crash).__name__}: {crash})") from None
        if is_refused:
            raise IllegalPlay("the game calls it invalid")
        return {"action": action}

    def _step(self, plays: Mapping[int, Play]) -> None:
        self.episode.step({seat: play["action"] for seat, play in plays.items()}, self._failed)
        self._failed = set()

    def eliminate(self, seat: int) -> None:
        """Give the seat the status ERROR with the next step, as Kaggle does."""
        self._failed.add(seat)
        if not self.seats_on_turn():
            self._step({})

    def outcome(self) -> Outcome | None:
        if self.episode.active_seats():
            return None
        rewards = [agent.reward for agent in self.episode.steps[-1]]
        return Outcome.by_score(*(self.min_score if reward is None else reward for reward in rewards))

    def position(self) -> Position:
        return Position(self.episode, len(self.episode.steps) - 1)

    def picture(self, seat: int | None) -> str:
        return self.position().picture(seat)

    def own_export_fields(self) -> dict[str, Any]:
        """The episode's seed, unless it decides nothing, when it would make a repeated match look new."""
        return {"episode_seed": self.episode.seed} if self.has_chance else {}


class ConnectX(Kaggle):
    """The one game in which the seats take turns."""

    seat_names = _DISCS

    def drawing(self, seat: int | None) -> str | None:
        return self.position().drawing(seat)

    def taps(self, seat: int, play: Play) -> list[int]:
        return [play["action"]]

    def seat_on_turn(self) -> int:
        return self.seats_on_turn()[0]

    def legal_plays(self) -> list[Play]:
        return self._examples(self.seat_on_turn())

    def apply(self, play: Any) -> None:
        self._step({self.seat_on_turn(): play})


class SimultaneousKaggle(Kaggle, SimultaneousGame):
    def legal_plays(self, seat: int) -> list[Play]:  # type: ignore[override]
        return self._examples(seat)

    def apply(self, plays: dict[int, Play]) -> None:
        self._step(plays)
