"""Timing whole commands, and the bare pipe round trip that they are compared with."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

TRIVIAL_BOT = Path(__file__).with_name("trivial.c")


class Cost(NamedTuple):
    seconds: float
    peak_mb: float
    """Of its largest process."""


def time_arena(*arguments: object, python: str = sys.executable) -> Cost:
    start = time.perf_counter()
    command = [python, "-P", "-m", "arena", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def bare_round_trip(scratch: Path) -> float:
    """Seconds to write a turn's worth of bytes to the trivial bot and read its answer, at best: on one core."""
    program = scratch / "trivial"
    subprocess.run(["cc", "-O2", "-o", program, TRIVIAL_BOT], check=True)
    line = b'{"legal":[{"card":"7d","take":[]}]'.ljust(800) + b"}\n"  # at the front, so that the bot scans nothing
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bot:
            assert bot.stdin and bot.stdout
            stdin, stdout, trials = bot.stdin.fileno(), bot.stdout.fileno(), []
            for _ in range(9):
                start = time.perf_counter()
                for _ in range(10_000):
                    os.write(stdin, line)
                    os.read(stdout, 4096)
                trials.append((time.perf_counter() - start) / 10_000)
    finally:
        os.sched_setaffinity(0, cores)
    return statistics.median(trials)


def spread(ratios: Sequence[float]) -> str:
    return f"{statistics.median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})"


def show(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
