import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from arena.env import training_data

EXAMPLE = Path(__file__).parents[2] / "examples" / "learned"


def submit_and_duel(command, folder):
    command("submit", folder)
    verdict = json.loads(command("duel", "learned", "greedy", "--seed", 1, "--jobs", 1, "--format", "json").stdout)
    return verdict["verdict"], verdict["protection"], verdict["a"]["forfeits"]


def test_in_the_sandbox_the_bot_makes_the_plays_that_its_policy_makes_on_the_training_data(command):
    command("submit", EXAMPLE)
    command("duel", "learned", "greedy", "--matches", 2, "--seed", 1, "--jobs", 1, "--out", "tiny")
    data = next(training_data("tiny", "learned"))
    policy = onnxruntime.InferenceSession(EXAMPLE / "policy.onnx")
    scores = np.concatenate([policy.run(None, {"observation": row[np.newaxis]})[0] for row in data.observation])
    assert set(data.match) == {"1a", "1b"}
    assert (np.where(data.mask, scores, -np.inf).argmax(axis=1) == data.action).all()


@pytest.mark.slow
def test_the_included_policy_beats_greedy_in_the_sandbox(command):
    assert submit_and_duel(command, EXAMPLE) == ("stronger", "sandbox", 0)


@pytest.mark.slow
def test_a_newly_trained_policy_beats_greedy_in_the_sandbox(command):
    pytest.importorskip("sb3_contrib", reason="needs pip install sb3-contrib onnxscript")
    shutil.copytree(EXAMPLE, "learned", ignore=shutil.ignore_patterns("*.onnx"))
    subprocess.run([sys.executable, "learned/train.py"], check=True)
    assert submit_and_duel(command, "learned") == ("stronger", "sandbox", 0)
