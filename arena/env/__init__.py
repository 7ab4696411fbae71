"""Scopa for reinforcement learning: environments, one encoding, and training data. See docs/learning.md.

A bot may import this package in the sandbox, where it needs only NumPy.
"""

import os
from collections.abc import Mapping
from typing import Any

from arena.env.batch import Batch
from arena.env.encoding import action_of, encode, play_of
from arena.env.stored import TrainingData, training_data
from arena.env.version0 import ACTIONS, FIELDS, OBSERVATION_SIZE
from arena.scopa import Rules
from arena.sdk.bot import Player

__all__ = [
    "ACTIONS",
    "FIELDS",
    "OBSERVATION_SIZE",
    "Batch",
    "TrainingData",
    "action_of",
    "encode",
    "env",
    "play_of",
    "training_data",
]


def _register_with_gymnasium() -> None:
    """Make `Scopa-v0` known. `gymnasium.make("arena.env:Scopa-v0")` counts on this package's import to do that."""
    if os.environ.get("SCOPA_ARENA_BOT"):
        return  # a bot cannot make the environment, and importing Gymnasium would slow its start
    try:
        import gymnasium
    except ImportError:
        return  # it is an optional extra
    if "Scopa-v0" not in gymnasium.registry:
        gymnasium.register("Scopa-v0", "arena.env.gymnasium_env:ScopaEnv")


_register_with_gymnasium()


def env(
    rules: Rules | str = "scopa-dassi",
    *,
    episode: str = "deal",
    bots: Mapping[int, Player | str] | None = None,
    render_mode: str | None = None,
) -> Any:
    """A PettingZoo AEC environment. `bots` fills seats by number, and each other seat is an agent.

    >>> scopa = env(rules="scopone", bots={1: "greedy", 3: "greedy"})
    >>> scopa.reset(seed=1)
    >>> scopa.agents, sorted(scopa.observe("player_0"))
    (['player_0', 'player_2'], ['action_mask', 'observation'])
    """
    try:
        from pettingzoo.utils import OrderEnforcingWrapper
    except ModuleNotFoundError as error:
        from arena.errors import needs_extra  # bots import this package, and are not given that module

        raise ModuleNotFoundError(needs_extra("env()", "learn"), name=error.name) from error
    from arena.env.pettingzoo_env import ScopaAECEnv

    return OrderEnforcingWrapper(ScopaAECEnv(rules, episode, bots or {}, render_mode))
