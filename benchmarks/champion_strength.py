"""How `champion` does against its first version and against `ismcts`. Prints a table of docs/house-bots.md.

It takes about two hours on two cores, and resumes from results/champion/. Name some of the rows to play only those.
"""

import shutil
import sys
from pathlib import Path

from timing import show

from arena.api import run
from arena.entrants.house import HOUSE_BOTS

MATCHES = 600
FOLDER = Path("results", "champion")
BESIDE_EXPERT = """
import random

import expert
from arena.sdk import run
from arena.search import best_play


def play(view):
    if view.seat >= 2:
        return expert.play(view)
    return best_play(view, think=0.05, seed=random.getrandbits(64), version={version})


run(play)
"""


def beside_expert(version: int) -> str:
    """A bot that is the champion in its team's first seat, and `expert` in the second."""
    folder = FOLDER / f"champion-{version}-with-expert"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(HOUSE_BOTS["expert"], folder / "expert.py")
    (folder / "main.py").write_text(BESIDE_EXPERT.format(version=version))
    return str(folder)


def main() -> None:
    rows = {
        "policy": ("champion --think 0", "ismcts --iterations 4000", "scopa-dassi"),
        "two-players": ("champion", "ismcts --iterations 4000", "scopa"),
        "assi": ("champion", "champion@1", "scopa-dassi"),
        "scopone": ("champion", "champion@1", "scopone-scientifico"),
        "partner": (beside_expert(2), beside_expert(1), "scopa-dassi"),
    }
    print("| Bot | Against | Rules | Won | Lead in Elo (95% interval) | Margin |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or rows:
        bot, rival, rules = rows[name]
        own, other = (Path(each.split()[0]).name for each in (bot, rival))
        with run([bot, rival], rules=rules, matches=MATCHES, out=FOLDER / name, chart=False) as results:
            row = results.standings().set_index("bot").loc[own]
            lead, low, high = results.ranking.difference(own, other)
        won = f"{row.wins} of {row.matches} ({row.wins / row.matches:.0%})"
        show(bot, rival, rules, won, f"{lead:.0f} ({low:.0f} to {high:.0f})", f"{row.margin:+.2f}")


if __name__ == "__main__":
    main()
