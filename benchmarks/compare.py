"""How long a move and an export take here, against another installation such as an earlier release."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from timing import TRIVIAL_BOT, show, spread, time_arena


def seconds(python: str, out: Path, bot: object, matches: int) -> list[float]:
    shutil.rmtree(out, ignore_errors=True)
    run = ("run", bot, bot, "--matches", matches, "--jobs", 1, "--seed", 1, "--out", out)
    commands = run, ("export", out), ("export", out, "--table", "plays")
    return [time_arena(*command, python=python).seconds for command in commands]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the other installation's interpreter")
    parser.add_argument("--matches", type=int, default=2000)
    parser.add_argument("--trials", type=int, default=5)
    options = parser.parse_args()
    pythons = [sys.executable, options.python]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        for python in pythons:
            seconds(python, out, TRIVIAL_BOT, 2)  # builds the bot, and matplotlib's list of fonts
        for label, bot in (("the trivial C bot", TRIVIAL_BOT), ("`random`", "random")):
            trials = []
            for _ in range(options.trials):
                pythons.reverse()  # so that a drifting machine affects both alike
                timed = {python: seconds(python, out, bot, options.matches) for python in pythons}
                trials.append(
                    [ours / theirs for ours, theirs in zip(timed[sys.executable], timed[options.python], strict=True)]
                )
            for work, ratios in zip(("run", "export", "export --table plays"), zip(*trials, strict=True), strict=True):
                show(f"`{work}` with {label}", spread(ratios))


if __name__ == "__main__":
    main()
