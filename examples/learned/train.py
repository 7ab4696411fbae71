"""Train a policy with MaskablePPO, and export it as the policy.onnx that main.py plays.

It needs the arena's extra `learn`, and: pip install sb3-contrib onnxscript
"""

import argparse
import time
from pathlib import Path

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from arena.env import OBSERVATION_SIZE
from arena.sdk import ALL_PRESETS

TABLES = 64


def train(rules: str, steps: int, seed: int) -> MaskablePPO:
    tables = DummyVecEnv(
        [lambda: gymnasium.make("arena.env:Scopa-v0", rules=rules, partner="greedy", opponents="greedy")] * TABLES
    )
    model = MaskablePPO(
        "MlpPolicy",
        # Only the rewards are scaled. Scaled observations would differ from those that the bot gets from encode().
        VecNormalize(VecMonitor(tables), norm_obs=False, gamma=1.0),
        policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
        learning_rate=lambda share_left: 1e-3 * share_left,
        n_steps=80,
        batch_size=512,
        n_epochs=2,
        gamma=1.0,  # a point is worth the same whenever it is made
        gae_lambda=0.7,
        ent_coef=0.01,
        stats_window_size=5000,
        seed=seed,
        device="cpu",
        verbose=1,
    )
    return model.learn(steps, log_interval=10)


def export(model: MaskablePPO, path: Path) -> None:
    """Keep only the layers that lead from an observation to a score for each action."""
    network = torch.nn.Sequential(model.policy.mlp_extractor.policy_net, model.policy.action_net).eval()
    program = torch.onnx.export(
        network, (torch.zeros(1, OBSERVATION_SIZE),), input_names=["observation"], output_names=["scores"], dynamo=True
    )
    for node in program.model.graph:
        node.metadata_props.clear()  # they hold this machine's paths
    program.save(path, external_data=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", choices=ALL_PRESETS, default="scopa-dassi")
    parser.add_argument("--steps", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("policy.onnx"))
    options = parser.parse_args()
    if options.steps < 1:
        parser.error("--steps must be at least 1")
    if not options.out.parent.is_dir() or options.out.is_dir():
        parser.error(f"--out must be a file in a folder that exists, not {options.out}")
    torch.set_num_threads(1)  # the network is too small to gain from more
    export(train(options.rules, options.steps, options.seed), options.out)
    print(f"Wrote {options.out} after {time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
