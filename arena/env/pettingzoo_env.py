"""The PettingZoo environment: an agent for each seat that has no bot."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from gymnasium.utils.seeding import np_random
from pettingzoo import AECEnv

from arena.env.episodes import RENDER_MODES, Episodes
from arena.env.version0 import ACTIONS, OBSERVATION_SIZE
from arena.scopa import Rules
from arena.sdk.bot import Player
from arena.sdk.practice import checked_rules


class ScopaAECEnv(AECEnv, EzPickle):  # type: ignore[misc]
    """Made by `arena.env.env`, which describes it. The methods are PettingZoo's."""

    metadata = {"name": "scopa_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}  # noqa: RUF012

    def __init__(
        self, rules: Rules | str, episode: str, bots: Mapping[int, Player | str], render_mode: str | None
    ) -> None:
        EzPickle.__init__(self, rules, episode, bots, render_mode)
        self.rules = checked_rules(rules)
        self.render_mode = render_mode
        seats = range(self.rules.players)
        if not set(bots) < set(seats):
            raise ValueError(f"bots may have some of the seats 0 to {seats[-1]} but not all, and not {list(bots)}")
        self._seats = {f"player_{seat}": seat for seat in seats if seat not in bots}
        self.possible_agents = list(self._seats)
        self.observation_spaces = {agent: _observation_space() for agent in self._seats}
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(len(ACTIONS)) for agent in self._seats
        }
        self._episodes = Episodes(self.rules, episode, bots, render_mode)
        self._generator, _ = np_random()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._generator, _ = np_random(seed)
        self._episodes.start(self._generator, new_match=seed is not None)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {"forfeit": False} for agent in self.agents}
        self.agent_selection = f"player_{self._episodes.seat}"

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self._episodes.step(action)
        if rewards := self._episodes.rewards:
            self.rewards = {agent: float(rewards[seat]) for agent, seat in self._seats.items()}
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos[agent] = {"forfeit": self._episodes.forfeited}
            self._accumulate_rewards()
        else:
            self.agent_selection = f"player_{self._episodes.seat}"

    def observe(self, agent: str) -> dict[str, Any]:
        observation, mask = self._episodes.observe(self._seats[agent])
        return {"observation": observation, "action_mask": mask.view(np.int8)}

    def render(self) -> str | None:
        return self._episodes.render()

    def close(self) -> None:
        """There is nothing to release, but PettingZoo wants this beside `render`."""


def _observation_space() -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32),
        action_mask=spaces.Box(0, 1, (len(ACTIONS),), np.int8),
    )
