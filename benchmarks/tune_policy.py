"""Train the champion's policy by self-play, and write its weights.

Each round plays some deals with the present policy. At each decision, every plausible move is played out on the same
hidden cards; the network then learns the differences between their margins, caring most about the best moves.
"""

import argparse
import json
import random
import sys
from base64 import b64encode
from collections import deque
from pathlib import Path
from time import process_time

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from arena.scopa import PRESETS, GameState, Rules
from arena.scopa.dealing import layouts
from arena.search.board import Board
from arena.search.features import FEATURES
from arena.search.policy import ONE, UNITS, Policy
from arena.search.selfplay import Examples
from arena.search.weights import read_weights

Floats = NDArray[np.floating]

DEALS_PER_ROUND = 150
STEPS_PER_ROUND = 3
ROUNDS_KEPT = 300
FOCUS = 0.6  # a move rated this many points below another counts 1/e as much
WEIGHT_DECAY = 0.02

ASSI = PRESETS["scopa-dassi"]
FAMILIES = {
    "assi": [ASSI] * 14
    + [PRESETS["asso-pigliatutto"]] * 4
    + [ASSI._replace(ace_takes_itself=True), ASSI._replace(ace_takes_only_ace=True, napula=False, table_cards=4)],
    "scopone": [PRESETS["scopone"], PRESETS["scopone-scientifico"]] * 4 + [ASSI._replace(ace_sweeps=False)],
}


class Batch:
    """One round's examples as matrices."""

    def __init__(self, policy: Policy, family: list[Rules], chance: random.Random) -> None:
        examples = Examples(policy, chance.getrandbits(64))
        for rules in chance.choices(family, k=DEALS_PER_ROUND):
            examples.play_deal(Board().load(GameState(rules, *next(layouts(chance.randbytes(16), rules)))))
        self.counts = np.array(examples.move_counts)
        self.starts = np.cumsum(self.counts) - self.counts
        self.margins = np.array(examples.margins, np.float32)
        columns = np.array(examples.features, np.int32)
        ends = np.cumsum([0, *examples.feature_counts], dtype=np.int32)
        rows = csr_array((np.ones(len(columns), np.float32), columns, ends), shape=(len(ends) - 1, FEATURES))
        is_position = np.zeros(len(ends) - 1, bool)
        is_position[self.starts + np.arange(len(self.starts))] = True
        self.positions, self.moves = rows[is_position], rows[~is_position]

    def sum_by_decision(self, values: Floats) -> Floats:
        """Each move's value replaced by the sum over its decision."""
        return np.repeat(np.add.reduceat(values, self.starts), self.counts)

    def gradient(self, weights: Floats) -> Floats:
        """Of the squared error in the differences between moves. The last row of `weights` is the outputs'."""
        inputs, outputs = weights[:-1], weights[-1]
        units = np.maximum(np.repeat(self.positions @ inputs, self.counts, axis=0) + self.moves @ inputs, 0)
        ratings = units @ outputs
        care = np.exp((ratings - np.repeat(np.maximum.reduceat(ratings, self.starts), self.counts)) / FOCUS)
        errors = ratings - self.margins
        errors = care * (errors - self.sum_by_decision(care * errors) / self.sum_by_decision(care))
        back = (units > 0) * np.outer(errors, outputs)
        to_inputs = self.moves.T @ back + self.positions.T @ np.add.reduceat(back, self.starts)
        gradient: Floats = np.vstack([to_inputs, errors @ units]) / len(self.counts)
        return gradient


def fixed_point(weights: Floats) -> NDArray[np.int16]:
    return np.rint(weights * ONE).astype("<i2").ravel()


def train(weights: Floats, family: list[Rules], seconds: float, rate: float, chance: random.Random) -> int:
    """Improve `weights` in place with Adam, whose rate falls to nothing. Returns the number of deals played."""
    batches: deque[Batch] = deque(maxlen=ROUNDS_KEPT)
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    start, steps, rounds = process_time(), 0, 0
    while (left := 1 - (process_time() - start) / seconds) > 0:
        whole = fixed_point(weights).tolist()
        batches.append(Batch(Policy(whole[:-UNITS], whole[-UNITS:]), family, chance))
        for batch in [batches[-1], *chance.choices(batches, k=STEPS_PER_ROUND - 1)]:
            gradient = batch.gradient(weights)
            steps += 1
            mean += 0.1 * (gradient - mean)
            square += 0.002 * (gradient**2 - square)
            step = mean / (np.sqrt(square / (1 - 0.998**steps)) + 1e-5)
            weights -= rate * left * (step + WEIGHT_DECAY * weights)
        rounds += 1
        if rounds % 500 == 0:
            print(f"{rounds * DEALS_PER_ROUND:,} deals, {1 - left:.0%} done", file=sys.stderr)
    return rounds * DEALS_PER_ROUND


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("out", type=Path, help="the weights file to write")
    parser.add_argument("--start", type=Path, help="weights to go on from, instead of random ones")
    parser.add_argument("--seconds", type=float, default=600, help="CPU time to spend")
    parser.add_argument("--rate", type=float, default=0.003, help="the first learning rate")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.start:
        weights = np.array(read_weights(options.start), np.float32).reshape(-1, UNITS) / ONE
    else:
        weights = np.random.default_rng(options.seed).normal(0, 0.03, (FEATURES + 1, UNITS)).astype(np.float32)
        weights[-1] = np.resize([0.25, -0.25], UNITS)
    deals = train(weights, FAMILIES[options.family], options.seconds, options.rate, random.Random(options.seed))
    options.out.write_text(json.dumps({"weights": b64encode(fixed_point(weights).tobytes()).decode()}) + "\n")
    print(f"wrote {options.out} after {deals:,} deals", file=sys.stderr)


if __name__ == "__main__":
    main()
