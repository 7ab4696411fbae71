"""Fit the constants of bots/expert.py, so that its rules give away as little as they can in the policy's opinion.

Prints the constants, to be pasted into the bot.
"""

import argparse
import runpy
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from arena.scopa import PRESETS, GameState, View
from arena.scopa.dealing import layouts
from arena.search import rate_plays

EXPERT = Path(__file__).parents[1] / "bots" / "expert.py"
SOFTNESS = 0.06  # the choice of play is blurred by this share of the usual gap between plays, to give it a slope
CAUTION = 0.004  # the cost of changing a constant by its own size


def positions(expert: dict[str, Any], deals: int) -> list[View]:
    """Decisions from the expert's own play, half of them under the default rules."""
    views = []
    for name, rules in PRESETS.items():
        for layout in islice(layouts(name.encode(), rules), deals // (2 if name == "scopa-dassi" else 6)):
            state = GameState(rules, *layout)
            while not state.is_over:
                views.append(state.view())
                state.play(expert["play"](views[-1]))
    return [view for view in views if len(view.legal) > 1]


def worths(expert: dict[str, Any], views: list[View]) -> NDArray[np.float64]:
    return np.array([worth for view in views for worth in map(expert["Position"](view).play_worth, view.legal)])


def improve(expert: dict[str, Any], names: list[str], views: list[View]) -> None:
    """One step: take the plays' worths as linear in the constants, and minimise the expected loss."""
    losses = np.array([loss for view in views for loss in map(rate_plays(view).get, view.legal)])
    counts = np.array([len(view.legal) for view in views])
    starts = np.cumsum(counts) - counts
    base, slopes = worths(expert, views), []
    for name in names:
        expert[name] *= 1.1
        slopes.append((worths(expert, views) - base) / 0.1)
        expert[name] /= 1.1
    jacobian = np.array(slopes)

    def cost(changes: NDArray[np.float64]) -> float:
        worth = base + changes @ jacobian
        behind = np.repeat(np.maximum.reduceat(worth, starts), counts) - worth
        weights = np.exp(-behind / (SOFTNESS * behind.mean()))
        expected = np.add.reduceat(weights * losses, starts) / np.add.reduceat(weights, starts)
        return float(expected.mean() + CAUTION * (changes @ changes) / len(names))

    best = minimize(cost, np.zeros(len(names)), bounds=[(-0.6, 1.0)] * len(names))
    print(f"# points given away a move: {cost(np.zeros(len(names))):.4f} -> {best.fun:.4f}")
    for name, change in zip(names, best.x, strict=True):
        expert[name] *= 1 + float(change)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=60)
    parser.add_argument("--steps", type=int, default=2)
    options = parser.parse_args()
    expert = runpy.run_path(str(EXPERT))["play"].__globals__
    names = [name for name, value in expert.items() if name.isupper() and isinstance(value, float)]
    views = positions(expert, options.deals)
    for _ in range(options.steps):
        improve(expert, names, views)
    for name in names:
        print(f"{name} = {expert[name]:.2f}")


if __name__ == "__main__":
    main()
