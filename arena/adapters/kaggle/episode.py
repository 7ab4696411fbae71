"""One match of a Kaggle environment."""

import copy
import io
import random
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from typing import Any

import numpy

from arena.adapters.kaggle.kinds import KINDS
from arena.adapters.kaggle.library import library

SEED_SETTINGS = ("seed", "randomSeed")
FAILED = ("ERROR", "INVALID", "TIMEOUT")
_TOLD_SEED_BITS = 31  # it goes to NumPy
_SECRET_SEED_BITS = 53  # too many to try, and still exact in JavaScript
_GLOBAL_CHANCE = threading.Lock()

State = list[Any]
"""Each agent's status, observation, last action and reward."""


def game_module(name: str) -> Any:
    return library(f"envs.{name}.{name}")


def make_environment(name: str, configuration: Mapping[str, Any]) -> Any:
    """Kaggle's `Environment` with these settings. It has not drawn any chance, so each episode can be a copy of it."""
    module = game_module(name)
    environment = library("core").Environment(
        specification=copy.deepcopy(module.specification),  # it changes what it is given
        configuration=dict(configuration),
        interpreter=lambda state: state,
        renderer=module.renderer,
        html_renderer=module.html_renderer,
    )
    environment.interpreter = module.interpreter
    return environment


def draw_seed(environment: Any, chance: random.Random) -> int:
    """An episode's seed: the one that the user set, or else a random one."""
    if fixed := [seed for name in SEED_SETTINGS if (seed := environment.configuration.get(name)) is not None]:
        return int(fixed[0])
    return chance.getrandbits(_TOLD_SEED_BITS if KINDS[environment.name].tells_seed else _SECRET_SEED_BITS)


class Episode:
    """It plays as `Environment.run` does after `random.seed(seed)`, with that seed in its configuration.

    It calls the interpreter itself, because `Environment.step` spends up to thirty times as long on its schemas.
    """

    def __init__(self, environment: Any, players: int, seed: int) -> None:
        self.seed = seed
        self._structify = library("utils").structify
        self._module = game_module(environment.name)
        self._chance = random.Random(seed).getstate()
        self.environment = copy.copy(environment)
        settings = {name: seed for name in SEED_SETTINGS if name in environment.specification.configuration}
        self.configuration = self.environment.configuration = self._structify(environment.configuration | settings)
        self.environment.info, self.environment.logs = {}, []
        with self._isolated():
            numpy_chance = numpy.random.get_state()
            has_chance = KINDS[environment.name].has_chance
            self.environment.state = self.environment.reset(players) if has_chance else _start(environment, players)
            numpy.random.set_state(numpy_chance)
        self.steps: list[State] = [self.environment.state]
        self.environment.steps = self.steps

    def active_seats(self) -> list[int]:
        return [seat for seat, agent in enumerate(self.steps[-1]) if agent.status == "ACTIVE"]

    def observation(self, seat: int, step: int = -1) -> dict[str, Any]:
        """With the shared fields, which only the first agent's holds, and without the hidden ones."""
        first, own = (self.steps[step][each].observation for each in (0, seat))
        return _observed(first, own, self.environment.specification.observation)

    def step(self, actions: Mapping[int, Any], failed: set[int]) -> None:
        """`failed` are the seats that forfeit now. Those that are not on turn get the default action, as on Kaggle."""
        state = self._interpreted(actions, failed)
        state[0].observation.step = len(self.steps)
        for agent in state:
            if agent.status in FAILED:
                agent.reward = None
            elif len(self.steps) >= self.configuration.episodeSteps - 1:
                agent.status = "DONE"
        self.environment.state = state
        self.steps.append(state)

    def would_refuse(self, seat: int, action: Any) -> bool:
        """Whether the interpreter calls this action invalid. It raises whatever the interpreter would."""
        check, chance = KINDS[self.environment.name].check, self._chance
        if check == "shipyards":  # a trial would take as long as the step itself
            _kore, shipyards, _fleets = self.observation(seat)["players"][seat]
            with self._isolated():
                for shipyard in shipyards.keys() & action.keys():
                    self._module.ShipyardAction.from_str(action[shipyard])
        try:
            return check == "trial" and self._interpreted({seat: action}, set())[seat].status in FAILED
        finally:
            self._chance = chance

    def _interpreted(self, actions: Mapping[int, Any], failed: set[int]) -> State:
        idle = with_defaults(self.environment, None)
        state = self._structify(self.steps[-1])
        for seat, agent in enumerate(state):
            if seat in failed:
                agent.status = "ERROR"
            agent.action = None if agent.status in FAILED else self._structify(actions.get(seat, idle))
        with self._isolated():
            interpreted: State = self._structify(self.environment.interpreter(state, self.environment))
        return interpreted

    @contextmanager
    def _isolated(self) -> Iterator[None]:
        """For the game's code, which prints, and draws from the module `random` or a `SystemRandom` of that name."""
        with _GLOBAL_CHANCE, redirect_stdout(io.StringIO()):
            names, outer = vars(self._module), random.getstate()
            system = {"random": names["random"]} if isinstance(names.get("random"), random.SystemRandom) else {}
            names.update(dict.fromkeys(system, random))
            random.setstate(self._chance)
            try:
                yield
            finally:
                self._chance = random.getstate()
                random.setstate(outer)
                names.update(system)


@lru_cache(8)
def _start(environment: Any, players: int) -> State:
    """The first state of a game without chance. Kaggle's checks of it take longer than a match of ConnectX."""
    state: State = copy.copy(environment).reset(players)
    return state


def action_schema(environment: Any) -> dict[str, Any]:
    return {**library("utils").schemas.state.properties.action, **environment.specification.action}


def with_defaults(environment: Any, action: Any) -> Any:
    """As Kaggle reads it: None is the default action, and so is anything else where an object or a list is due."""
    return library("utils").default_schema(action_schema(environment), action)


def _observed(first: Mapping[str, Any], own: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    observed = dict(own)
    for name, field in fields.items():
        if field.get("hidden"):
            observed.pop(name, None)
        elif field.get("shared"):
            observed[name] = first[name]
        elif "properties" in field:
            observed[name] = _observed(first[name], own[name], field["properties"])
    return observed
