"""Times the reading commands on large tournaments, and measures how `export`'s memory grows.

The databases hold a 60-bot round robin of made-up results. Each pair reuses the deals of one of a few real
pairs with the same outcome, so they have the true size and shape but would not pass `arena verify`.
"""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, count
from pathlib import Path

from timing import show, spread, time_arena

from arena.adapters.scopa.packing import pack_deals
from arena.scopa import Match, Rules
from arena.scopa.dealing import layouts
from arena.store.records import Fixture, MatchRecord, Rotation, Settings
from arena.store.writer import Entry, open_writer

BOTS = 60
ELO_STEP = 15
MILLION = 1_000_000
TRIALS = 7


def random_match(seed: int) -> tuple[MatchRecord, int]:
    match, chance = Match(Rules(), layouts(seed.to_bytes(4), Rules())), random.Random(seed)
    while match.winner is None:
        while not match.state.is_over:
            match.state.play(chance.choice(match.state.legal_plays()))
        match.end_deal()
    places = (2, 1) if match.winner else (1, 2)
    return MatchRecord(places, match.score, match.reason, pack_deals(match.deals), ()), len(match.deals)


def build(folder: Path, matches: int) -> Path:
    won_by = defaultdict(list)
    for record, deals in map(random_match, range(500)):
        won_by[record.winner].append((record, deals))
    chance, left = random.Random(0), matches // 2
    entries = [Entry(f"bot-{number:02}", f"{number:012x}", "random", ()) for number in range(BOTS)]
    with open_writer(folder) as writer:
        settings = Settings(name=folder.name, seed="benchmark", protection="sandbox")
        bots = [bot.id for bot in writer.begin(settings, entries, new_schedule=True)]
        pairings, ids = list(combinations(bots, 2)), count(1)
        for number in range(-(-left // len(pairings))):
            pairs = []
            for one, other in pairings[: left - number * len(pairings)]:
                wins = [chance.random() < 1 / (1 + 10 ** (ELO_STEP * (one - other) / 400)) for _ in range(2)]
                first, second = chance.choice(won_by[not wins[0]]), chance.choice(won_by[wins[1]])
                fixture = Fixture(next(ids), (one, other), number, number + 1)
                pairs.append(Rotation(fixture, (first[0], second[0]), first[1] + second[1]))
            writer.add(pairs, {bot: {1000 << chance.randrange(12): 7000} for bot in bots})
    return folder


def build_with(checkout: Path, python: str, folder: Path) -> Path:
    """A million matches in that checkout's own format, by its own copy of this script."""
    code = f"import pathlib, sys, reading; reading.build(pathlib.Path(sys.argv[1]), {MILLION})"
    subprocess.run([python, "-c", code, folder], cwd=checkout / "benchmarks", check=True)
    return folder


def compare(checkouts: list[Path]) -> None:
    """Turn about, so that a drifting machine affects all alike. The first checkout is the measure."""
    pythons = [str(checkout.absolute() / ".venv/bin/python") for checkout in checkouts]
    with tempfile.TemporaryDirectory() as scratch:
        ours = build_with(Path(__file__).parent.parent, sys.executable, Path(scratch, "ours"))
        runs = {"its own format": (ours, sys.executable)}
        for number, (checkout, python) in enumerate(zip(checkouts, pythons, strict=True)):
            theirs = build_with(checkout, python, Path(scratch, str(number)))
            runs[f"what {checkout.name} stored"] = theirs, sys.executable
        every_run = [(Path(scratch, "0"), pythons[0]), *runs.values()]
        trials = [
            [time_arena("standings", folder, python=python).seconds for folder, python in every_run]
            for _ in range(1 + TRIALS)
        ]
    for place, label in enumerate(runs, 1):
        ratios = [trial[place] / trial[0] for trial in trials[1:]]  # the first trial fills the system's cache
        best = min(trial[place] for trial in trials)
        show(f"`standings` on {label}, over {checkouts[0].name}'s", spread(ratios), f"{best:.1f} s at best")


def time_commands() -> None:
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as builder:
        # Built elsewhere because a command's peak memory starts at its parent's.
        sizes = (2000, 20_000, 100_000, MILLION)
        folders = dict(
            zip(sizes, builder.map(build, [Path(scratch, f"n{size}") for size in sizes], sizes), strict=True)
        )
        print("| Command | Matches | Result |\n|---|---|---|")
        for command, size, options in (
            ("standings", MILLION, []),
            ("stats", 100_000, []),
            ("plot", 100_000, ["--out", Path(scratch, "chart.png")]),
            ("report", 100_000, ["--out", Path(scratch, "site")]),
        ):
            show(f"`{command}`", f"{size:,}", f"{time_arena(command, folders[size], *options).seconds:.1f} s")
        for table in ([], ["--table", "deals"], ["--table", "plays"]):
            small, large = (time_arena("export", folders[size], *table) for size in sizes[:2])
            memory = f"{large.peak_mb:.0f} MB, against {small.peak_mb:.0f} MB for a tenth as many"
            show(f"`{' '.join(['export', *table])}`", f"{sizes[1]:,}", f"{large.seconds:.1f} s and {memory}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "checkouts", nargs="*", type=Path, help="of earlier releases, each with a .venv, to compare with"
    )
    if checkouts := parser.parse_args().checkouts:
        compare(checkouts)
    else:
        time_commands()


if __name__ == "__main__":
    main()
