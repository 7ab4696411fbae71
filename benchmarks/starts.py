"""What starting bots costs: a match in a large round robin over the same match between two bots, and a small run."""

import argparse
import resource
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from timing import show, time_arena

SDK_BOT = Path(__file__).parent.parent / "bots" / "greedy.py"
SMALL_RUNS = 5


class Spent(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of all its processes."""


def time_run(bots: int, matches: int, python: str) -> Spent:
    """A round robin on one job. Each bot is a file of its own, and `matches` is the number for each meeting."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"bot{number}.py") for number in range(bots)]
        for file in files:
            file.write_text(f"{SDK_BOT.read_text()}# {file.stem}\n")
        before = _cpu_seconds()
        options = ("--matches", matches, "--seed", 1, "--jobs", 1, "--out", Path(scratch, "out"))
        cost = time_arena("run", *files, *options, python=python)
        return Spent(cost.seconds, _cpu_seconds() - before)


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=60)
    parser.add_argument("--python", default=sys.executable, help="the interpreter of the installation to time")
    options = parser.parse_args()
    matches = options.bots * (options.bots - 1)

    small = min(time_run(2, 2, options.python) for _ in range(SMALL_RUNS))
    before = time_run(2, matches, options.python)
    many = time_run(options.bots, 2, options.python)
    after = time_run(2, matches, options.python)  # so that a drifting machine affects the two alike
    two = Spent(*map(statistics.fmean, zip(before, after, strict=True)))
    show("Work", "Wall clock", "CPU time")
    show("A whole run of two matches", *(f"{seconds:.2f} s" for seconds in small))
    show(f"A match between 2 bots, of {matches:,}", *(f"{1000 * seconds / matches:.1f} ms" for seconds in two))
    show(f"A match among {options.bots} bots", *(f"{1000 * seconds / matches:.1f} ms" for seconds in many))
    show("The one over the other", *(f"{large / pair:.2f}" for large, pair in zip(many, two, strict=True)))


if __name__ == "__main__":
    main()
