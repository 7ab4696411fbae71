"""The Gymnasium environment: one seat, with bots in the others."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle

from arena.env.encoding import Flags, Floats
from arena.env.episodes import RENDER_MODES, Episodes
from arena.env.version0 import ACTIONS, OBSERVATION_SIZE
from arena.scopa import Rules
from arena.sdk.bot import Player
from arena.sdk.practice import checked_rules


class ScopaEnv(gymnasium.Env[Floats, Any], EzPickle):
    """The learner has seat 0, and the deal passes round. With two players there is no partner, and it is ignored.

    >>> scopa = gymnasium.make("arena.env:Scopa-v0", partner="greedy", opponents="expert")
    >>> observation, info = scopa.reset(seed=1)
    >>> observation, reward, terminated, truncated, info = scopa.step(scopa.unwrapped.action_masks().argmax())
    >>> reward, terminated
    (0.0, False)
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | str = "scopa-dassi",
        *,
        partner: Player | str = "greedy",
        opponents: Player | str = "greedy",
        episode: str = "deal",
        render_mode: str | None = None,
    ) -> None:
        EzPickle.__init__(self, rules, partner=partner, opponents=opponents, episode=episode, render_mode=render_mode)
        self.rules = checked_rules(rules)
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        bots = {seat: opponents if seat % 2 else partner for seat in range(1, self.rules.players)}
        self._episodes = Episodes(self.rules, episode, bots, render_mode)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        """Begin an episode. A seed also begins a new match."""
        super().reset(seed=seed)
        self._episodes.start(self.np_random, new_match=seed is not None)
        return self._observe()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Play, and let the bots play up to the learner's next turn. A masked action forfeits."""
        self._episodes.step(action)
        observation, info = self._observe()
        rewards = self._episodes.rewards
        return observation, float(rewards[0] if rewards else 0), rewards is not None, False, info

    def action_masks(self) -> Flags:
        """True for each legal action. MaskablePPO looks for a method of this name."""
        return self._episodes.observe(0)[1]

    def render(self) -> Any:
        """Every hand, the table and the score, as text."""
        return self._episodes.render()

    def _observe(self) -> tuple[Floats, dict[str, Any]]:
        observation, mask = self._episodes.observe(0)
        return observation, {"action_mask": mask.view(np.int8), "forfeit": self._episodes.forfeited}
