"""Whether real identical bots are ranked apart among mixed partners."""

import tempfile
from itertools import combinations
from pathlib import Path

from msgspec.structs import replace

from arena.entrants.sources import find_bot
from arena.results import Results
from arena.tournament.config import Config
from arena.tournament.run import run_tournament

# Copies of `random` beside `expert` and `greedy`, matches a table, and seeds. Up to six bots play every table.
CASES = [(3, 100, 16)]


def main() -> None:
    print("| Copies of `random` | Matches a table | Differences | Covered | Ranked apart for certain |")
    print("|---" * 5 + "|")
    for copies, matches, seeds in CASES:
        names = [f"copy{number}" for number in range(copies)]
        bots = (find_bot("expert"), find_bot("greedy"), *(replace(find_bot("random"), name=name) for name in names))
        covered, certain = [], 0
        for seed in range(seeds):
            with tempfile.TemporaryDirectory() as folder:
                run_tournament(Config(bots=bots, partners="mixed", matches=matches, seed=str(seed)), Path(folder))
                with Results(folder) as results:
                    intervals = [results.ranking.difference(*two)[1:] for two in combinations(names, 2)]
                    certain += sum(
                        row.rank_low == row.rank_high for row in results.ranking.standings if row.bot in names
                    )
            covered += [(low is None or low <= 0) and (high is None or high >= 0) for low, high in intervals]
        share = sum(covered) / len(covered)
        print(f"| {copies} | {matches} | {len(covered)} | {share:.1%} | {certain} of {copies * seeds} |", flush=True)


if __name__ == "__main__":
    main()
