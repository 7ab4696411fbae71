"""A Swiss of many bots of differing strength, from `run` to `report`.

With --quick, a match is two players' single deal, so that 10,000 bots need the fewest processes and plays.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import show, time_arena

GRADED_BOT = Path(__file__).with_name("graded.c")
# In a process of its own, so that it can time another installation too.
_STEPS = """
import sys, time
from pathlib import Path
from arena.entrants.roster import enter_all
from arena.entrants.workspace import Workspace
from arena.store.reader import Database
from arena.tournament.config import load_config
from arena.tournament.schedulers.swiss import draw_round
import networkx

start = time.perf_counter()
with Workspace(confined=True) as workspace:
    enter_all(workspace, load_config(Path(sys.argv[1])).bots)
print(time.perf_counter() - start)
with Database.open(sys.argv[2]) as database:
    meetings = database.meetings()
    bots = list(database.bots)
start = time.perf_counter()
draw_round(bots, meetings)
print(time.perf_counter() - start)
"""


def measure(size: int, rounds: int, rules: str, python: str, scratch: Path) -> dict[str, str]:
    file, out = scratch / "swiss.yaml", scratch / "out"
    bots = (f"- {{bot: {GRADED_BOT}, name: bot{bot}, args: [{bot * 7919 % size / size:.4f}]}}" for bot in range(size))
    file.write_text(f"format: swiss\nrounds: {rounds}\nmatches: 2\nseed: 1\nrules: {rules}\nbots:\n" + "\n".join(bots))
    commands = {
        "run": ("run", file, "--out", out),
        "standings": ("standings", out),
        "plot": ("plot", out),
        "report": ("report", out, "--out", scratch / "site"),
    }
    costs = {name: time_arena(*command, python=python) for name, command in commands.items()}
    heat_map = time_arena("plot", out, "--kind", "head-to-head", python=python)
    entering, drawing = map(float, subprocess.check_output([python, "-P", "-c", _STEPS, file, out]).split())
    return {
        "Entering the bots": f"{entering:.2f} s",
        "Drawing one more round": f"{drawing:.2f} s",
        **{f"`{name}`": f"{cost.seconds:.1f} s" for name, cost in costs.items()},
        "Those four commands together": f"{sum(cost.seconds for cost in costs.values()):.0f} s",
        "Peak memory of those": f"{max(cost.peak_mb for cost in costs.values()):,.0f} MB",
        "Peak memory of the heat map": f"{heat_map.peak_mb:,.0f} MB",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[60, 600])
    parser.add_argument("--python", default=sys.executable, help="the interpreter of the installation to time")
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    rules = "{preset: scopa, target: 1}" if options.quick else "{target: 11}"
    columns = []
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(measure(size, options.rounds, rules, options.python, Path(scratch)))
    show("Step", *(f"{size:,} bots" for size in options.sizes))
    for step in columns[0]:
        show(step, *(column[step] for column in columns))


if __name__ == "__main__":
    main()
