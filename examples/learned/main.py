"""Plays the policy that train.py exported. It needs onnxruntime, and no PyTorch."""

from pathlib import Path

import numpy as np
import onnxruntime

from arena.env import encode, play_of
from arena.sdk import Play, View, run

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1  # the clock counts every thread
policy = onnxruntime.InferenceSession(Path(__file__).with_name("policy.onnx"), options, ["CPUExecutionProvider"])


def play(view: View) -> Play:
    observation, mask = encode(view)
    (scores,) = policy.run(["scores"], {"observation": observation[np.newaxis]})
    return play_of(view, np.where(mask, scores[0], -np.inf).argmax())


if __name__ == "__main__":
    run(play)
