"""docs/other-engines.md, followed as a reader would."""

import os
from pathlib import Path

import pytest
from commands import descendants
from manual import follow
from pettingzoo.classic.rps import rps
from tools import need

from tournaments import exported

pytestmark = pytest.mark.usefixtures("no_charts")


def test_each_engine_on_the_page_plays_a_tournament(command):
    need("node")
    follow("other-engines", command, "--matches", "2", "--jobs", "1")
    for folder in ("four", "goofspiel", "breakthrough", "zoo", "wrapped"):
        assert {len(match["faults"]) for match in exported(Path("results", folder))} == {0}

    for match in exported(Path("results/zoo")):
        env, totals = rps.parallel_env(max_cycles=15), [0, 0]
        env.reset()
        actions = [made["play"]["action"] for made in match["plays"]]
        for step in zip(actions[::2], actions[1::2], strict=True):
            rewards = env.step(dict(zip(env.possible_agents, step, strict=True)))[1]
            totals = [total + rewards[agent] for total, agent in zip(totals, env.possible_agents, strict=True)]
        assert (env.agents, totals) == ([], match["score"])

    command("verify", "results/wrapped", "--game", "wrapped.py")
    assert descendants(os.getpid(), "engine.js") == []
