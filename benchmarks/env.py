"""Steps a second of CPU time on one core: `Batch` beside OpenSpiel's hearts, and the two environments."""

import argparse
import random
from collections.abc import Callable
from statistics import median
from time import process_time

import gymnasium
import numpy as np
import pyspiel
from timing import show

from arena.env import Batch, env
from arena.search import COMPILED

ROUNDS = 5


def batch_speed(rules: str, tables: int) -> float:
    """Random actions are chosen beforehand, in a first pass over the same deals, so only the batch is timed."""
    batch, generator, actions = Batch(tables, rules), np.random.default_rng(0), []
    mask = batch.reset(seed=1)[1]
    for _ in range(2 * batch.rules.plays_per_deal):
        actions.append((mask * generator.integers(1, 256, mask.shape, np.uint8)).argmax(axis=1))
        mask = batch.step(actions[-1])[1]
    batch.reset(seed=1)
    start = process_time()
    for each in actions:
        kept = batch.step(each)  # noqa: F841 - a caller holds one step's arrays while the next are made
    return tables * len(actions) / (process_time() - start)


def hearts_speed() -> float:
    """Only a player's step is timed, with its tensor and its mask. The deal and the choice of action are free."""
    game, chance, steps, seconds = pyspiel.load_game("hearts"), random.Random(0), 0, 0.0
    for _ in range(50):
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(chance.choice(state.legal_actions()))
        ahead, actions = state.clone(), []
        while not ahead.is_terminal():
            actions.append(chance.choice(ahead.legal_actions()))
            ahead.apply_action(actions[-1])
        start = process_time()
        for action in actions:
            state.information_state_tensor()
            state.legal_actions_mask()
            state.apply_action(action)
        steps, seconds = steps + len(actions), seconds + process_time() - start
    return steps / seconds


def pettingzoo_speed(steps: int = 4000) -> float:
    scopa, start = env(), process_time()
    scopa.reset(seed=1)
    for _ in range(steps):
        scopa.step(scopa.last()[0]["action_mask"].argmax())
        if any(scopa.terminations.values()):
            scopa.reset()
    return steps / (process_time() - start)


def gymnasium_speed(steps: int = 2000) -> float:
    scopa, start = gymnasium.make("arena.env:Scopa-v0"), process_time()
    _, info = scopa.reset(seed=1)
    for _ in range(steps):
        _, _, terminated, _, info = scopa.step(info["action_mask"].argmax())
        if terminated:
            _, info = scopa.reset()
    return steps / (process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=4096)
    tables = parser.parse_args().tables
    measures: dict[str, Callable[[], float]] = {
        "Batch, scopa-dassi": lambda: batch_speed("scopa-dassi", tables),
        "Batch, scopa": lambda: batch_speed("scopa", tables),
        "PettingZoo, four agents": pettingzoo_speed,
        "Gymnasium, with three greedy bots": gymnasium_speed,
        "OpenSpiel's hearts": hearts_speed,
    }
    print(f"core: {'compiled' if COMPILED else 'not compiled'}")
    rounds = [[measure() for measure in measures.values()] for _ in range(ROUNDS)]
    speeds = [median(each) for each in zip(*rounds, strict=True)]
    for name, speed in zip(measures, speeds, strict=True):
        show(name, f"{speed:,.0f} steps a second, {speed / speeds[-1]:.1f} times hearts")


if __name__ == "__main__":
    main()
