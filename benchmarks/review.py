"""Whether `arena review` tells the truth, and what it costs. Prints the tables of docs/review.md.

Give a number of deals and a preset to try others than 40 and scopa-dassi.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from planted import HABITS
from timing import show

from arena.api import review, run

HOUSE = ("champion", "expert", "greedy", "random")
PLANTED = Path(__file__).with_name("planted.py")
MATCHES = 8


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main(deals: int, rules: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        flags: dict[str, Any] = {
            "rules": rules,
            "matches": MATCHES,
            "seed": "review",
            "chart": False,
            "progress": False,
        }
        with run(HOUSE, out=Path(scratch, "house"), **flags) as results:
            margins = results.standings().set_index("bot").margin
        print("| Bot | Margin a deal | Loss a deal (95% interval) | Mistakes in 100 decisions | CPU for 100 deals |")
        print("|---|---|---|---|---|")
        losses = {}
        for bot in HOUSE:
            began = cpu_seconds()
            found = review(Path(scratch, "house"), bot, deals=deals, progress=False)
            seconds, losses[bot] = 100 * (cpu_seconds() - began) / found.deals, found.loss_per_deal
            loss = f"{found.loss_per_deal:.2f} ({found.loss_low:.2f} to {found.loss_high:.2f})"
            rate = 100 * len(found.mistakes) / found.decisions
            show(f"`{bot}`", f"{margins[bot]:+.1f}", loss, f"{rate:.1f}", f"{seconds:.0f} s")
        is_in_order = sorted(HOUSE, key=losses.__getitem__) == list(margins.index)
        print(f"\nThe losses are in the order of the standings: {is_in_order}")

        run([PLANTED, "expert"], out=Path(scratch, "planted"), **flags).close()
        found = review(Path(scratch, "planted"), "planted", deals=deals, progress=False)
        print("\n| Kind | Planted | Points a deal | Confirmed |\n|---|---|---|---|")
        for kind in found.kinds[:6]:
            show(kind.kind, "yes" if kind.kind in HABITS else "no", f"{kind.loss_per_deal:.2f}", str(kind.mistakes))
        worst = [mistake.kind in HABITS for mistake in found.mistakes[:20]]
        print(f"\n{sum(worst)} of its {len(worst)} costliest plays are of a planted kind.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40, sys.argv[2] if sys.argv[2:] else "scopa-dassi")
