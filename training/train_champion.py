"""Train the champion's policy and critic by self-play, on one core. Run it again to go on after an interruption.

At each decision every plausible move is tried on the same hidden cards: the policy makes a few more plays, and the
critic judges the board. The policy learns the differences between the moves, and the critic the best-rated one's value.
"""

import argparse
import io
import os
import random
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the matrices are too small to gain from threads

import numpy as np
from learning import Learner, teach_critic, teach_policy

from arena.files.atomic import write_public
from arena.scopa import ALL_PRESETS, GameState, Rules
from arena.scopa.dealing import layouts
from arena.search.board import Board
from arena.search.features import CRITIC_FEATURES, POLICY_FEATURES
from arena.search.networks import Critic, Network
from arena.search.policy import Policy
from arena.search.selfplay import Examples
from arena.search.weights import pack, unpack

WARM_UP_STEPS = 100

ASSI, SCOPONE, SCOPA = (ALL_PRESETS[name] for name in ("scopa-dassi", "scopone", "scopa"))
FAMILIES = {
    "assi": [ASSI] * 24
    + [ALL_PRESETS["asso-pigliatutto"]] * 4
    + [ASSI._replace(ace_takes_itself=True), ASSI._replace(ace_takes_only_ace=True, napula=False, table_cards=4)],
    "scopone": [ALL_PRESETS["scopone-scientifico"]] * 10 + [SCOPONE] * 4 + [ASSI._replace(ace_sweeps=False)],
    "scopa": [SCOPA] * 20
    + [SCOPA._replace(players=4)] * 2
    + [SCOPA._replace(napula=True), SCOPA._replace(ace_sweeps=True, napula=True), SCOPA._replace(hand_size=None)],
}


class Training:
    """Everything that a run needs to go on."""

    def __init__(self, policy: Learner, critic: Learner, steps: int = 0) -> None:
        self.policy, self.critic, self.steps = policy, critic, steps

    @classmethod
    def load(cls, checkpoint: Path) -> "Training":
        with np.load(checkpoint) as saved:
            return cls(Learner(*saved["policy"]), Learner(*saved["critic"]), int(saved["steps"]))

    def save(self, checkpoint: Path, weights: Path) -> None:
        """Each file is replaced whole, and the checkpoint last, so that an interruption spoils neither."""
        write_public(weights, pack(self.policy.compact(), self.critic.compact()))
        policy, critic = (np.stack([each.values, each.mean, each.square]) for each in (self.policy, self.critic))
        saved = io.BytesIO()
        np.savez(saved, policy=policy, critic=critic, steps=self.steps)
        write_public(checkpoint, saved.getvalue())

    def step(self, family: list[Rules], deals: int, plays: int, rate: float, seed: int) -> tuple[float, float]:
        """Play some deals and learn from them. Returns the policy's and the critic's mean squared errors."""
        chance = random.Random(f"{seed} {self.steps}")
        policy, critic = Policy(Network(*self.policy.rounded())), Critic(Network(*self.critic.rounded()))
        examples = Examples(policy, critic, plays, deals, chance.getrandbits(64))
        for rules in chance.choices(family, k=deals):
            examples.play_deal(Board().load(GameState.of(rules, next(layouts(chance.randbytes(16), rules)))))
        self.steps += 1
        return (
            teach_policy(self.policy, examples.positions, examples.moves, rate, self.steps),
            teach_critic(self.critic, examples.worlds, rate, self.steps),
        )


def begin(start: Path | None, seed: int) -> Training:
    if start:
        policy, critic = map(Learner.from_weights, unpack(start.read_bytes()))
        return Training(policy, critic)
    chance = np.random.default_rng(seed)
    return Training(Learner.at_random(POLICY_FEATURES, chance), Learner.at_random(CRITIC_FEATURES, chance))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("out", type=Path, help="the weights to write; the checkpoint lies beside them, as .npz")
    parser.add_argument("--start", type=Path, help="weights to begin from, instead of random ones")
    parser.add_argument("--steps", type=int, default=10_000, help="in all")
    parser.add_argument("--deals", type=int, default=150, help="for each step")
    parser.add_argument("--rate", type=float, default=0.006, help="the first learning rate, which falls to nothing")
    parser.add_argument("--plays", type=int, default=1, help="after a move, before the critic judges it")
    parser.add_argument("--save-every", type=int, default=1000, metavar="STEPS")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    checkpoint = options.out.with_suffix(".npz")
    training = Training.load(checkpoint) if checkpoint.exists() else begin(options.start, options.seed)
    while training.steps < options.steps:
        errors = []
        for step in range(training.steps, min(training.steps + options.save_every, options.steps)):
            rate = options.rate * min(1 - step / options.steps, (step + 1) / WARM_UP_STEPS)
            errors.append(training.step(FAMILIES[options.family], options.deals, options.plays, rate, options.seed))
        training.save(checkpoint, options.out)
        policy, critic = np.mean(errors, axis=0)
        print(
            f"step {training.steps}: squared error of the policy {policy:.3f}, of the critic {critic:.3f}", flush=True
        )


if __name__ == "__main__":
    main()
