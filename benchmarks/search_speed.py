"""ISMCTS iterations a second of CPU time over whole deals, and what a move costs each search."""

import argparse
from collections.abc import Callable
from itertools import islice
from statistics import mean, stdev
from time import process_time

from arena.scopa import PRESETS, GameState, Play, Rules, View
from arena.scopa.dealing import layouts
from arena.search import COMPILED, best_play, ismcts

ITERATIONS = 4000
NO_MOVE_LIMIT_MS = 10**9


def move_times(player: Callable[[View], Play], rules: Rules, deals: int) -> list[list[float]]:
    """For each deal of self-play, the seconds spent on each move that had a choice."""
    times: list[list[float]] = []
    for layout in islice(layouts(b"search speed", rules), deals):
        state = GameState(rules, *layout)
        times.append([])
        while not state.is_over:
            view = state.view(NO_MOVE_LIMIT_MS)
            start = process_time()
            state.play(player(view))
            if len(view.legal) > 1:
                times[-1].append(process_time() - start)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", choices=PRESETS, default="scopa-dassi")
    parser.add_argument("--deals", type=int, default=20)
    options = parser.parse_args()
    if options.deals < 2:
        parser.error("--deals must be at least 2")
    rules = PRESETS[options.rules]
    print(f"core: {'compiled' if COMPILED else 'not compiled'}")
    deals = move_times(lambda view: ismcts(view, iterations=ITERATIONS), rules, options.deals)
    speeds = [ITERATIONS / mean(deal) for deal in deals]
    print(f"ismcts: {mean(speeds):,.0f} ± {1.96 * stdev(speeds) / len(speeds) ** 0.5:,.0f} iterations a second")
    deals = move_times(lambda view: best_play(view, think=0.05), rules, options.deals)
    moves = [1000 * seconds for deal in deals for seconds in deal]
    print(f"champion --think 50ms: {mean(moves):.1f} ms a move, {max(moves):.1f} ms at most")


if __name__ == "__main__":
    main()
