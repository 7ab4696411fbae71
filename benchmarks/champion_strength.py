"""How `champion` does against `ismcts`. Prints a table of docs/house-bots.md.

It resumes from results/champion/. Name some of the rows to play only those.
"""

import sys
from pathlib import Path

from timing import show

from arena.api import run

MATCHES = 600
FOLDER = Path("results", "champion")


def main() -> None:
    rows = {
        "policy": ("champion --think 0", "ismcts --iterations 4000", "scopa-dassi"),
        "two-players": ("champion", "ismcts --iterations 4000", "scopa"),
    }
    print("| Bot | Against | Rules | Won | Lead in Elo (95% interval) | Margin |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or rows:
        bot, rival, rules = rows[name]
        own, other = bot.split()[0], rival.split()[0]
        with run([bot, rival], rules=rules, matches=MATCHES, out=FOLDER / name, chart=False) as results:
            row = results.standings().set_index("bot").loc[own]
            lead, low, high = results.ranking.difference(own, other)
        won = f"{row.wins} of {row.matches} ({row.wins / row.matches:.0%})"
        show(bot, rival, rules, won, f"{lead:.0f} ({low:.0f} to {high:.0f})", f"{row.margin:+.2f}")


if __name__ == "__main__":
    main()
