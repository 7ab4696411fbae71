"""What starting bots costs: a match in a large round robin over the same match between two bots, and a small run."""

from __future__ import annotations

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from timing import show

SDK_BOT = Path(__file__).parent.parent / "bots" / "greedy.py"
SMALL_RUNS = 5
TURN_SECONDS = 1


def round_robin(folder: Path, bots: int, matches: int, python: str) -> list[str]:
    """The command for one job. Each bot is a file of its own, and `matches` is the number for each meeting."""
    folder.mkdir()
    files = [folder / f"bot{number}.py" for number in range(bots)]
    for file in files:
        file.write_text(f"{SDK_BOT.read_text()}# {file.stem}\n")
    options = ("--matches", matches, "--seed", 1, "--jobs", 1, "--out", folder / "out")
    return [python, "-P", "-m", "arena", "run", *map(str, (*files, *options))]


def time_in_turns(commands: Sequence[list[str]]) -> list[float]:
    """Each one's seconds. They run turn about, so that a drifting machine affects all alike."""
    seconds, processes = [0.0] * len(commands), []
    for command in commands:
        processes.append(
            subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, process_group=0)
        )
        os.killpg(processes[-1].pid, signal.SIGSTOP)
    while running := [place for place, process in enumerate(processes) if process.poll() is None]:
        for place in running:
            seconds[place] += _take_turn(processes[place])
    if any(process.returncode for process in processes):
        sys.exit("A run has failed")
    return seconds


def _take_turn(process: subprocess.Popen[bytes]) -> float:
    start = time.perf_counter()
    os.killpg(process.pid, signal.SIGCONT)
    try:
        process.wait(TURN_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGSTOP)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=60)
    parser.add_argument("--python", default=sys.executable, help="the interpreter of the installation to time")
    options = parser.parse_args()
    matches = options.bots * (options.bots - 1)
    with tempfile.TemporaryDirectory() as scratch:
        small = [round_robin(Path(scratch, str(number)), 2, 2, options.python) for number in range(SMALL_RUNS)]
        show("A whole run of two matches", f"{min(time_in_turns(small)):.2f} s")
        pair = round_robin(Path(scratch, "two"), 2, matches, options.python)
        field = round_robin(Path(scratch, "many"), options.bots, 2, options.python)
        two, many = time_in_turns([pair, field])
    show(f"A match between 2 bots, of {matches:,}", f"{1000 * two / matches:.1f} ms")
    show(f"A match among {options.bots} bots", f"{1000 * many / matches:.1f} ms")
    show("The one over the other", f"{many / two:.2f}")


if __name__ == "__main__":
    main()
