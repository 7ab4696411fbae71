"""The first release's champion, `champion@1`, which stored tournaments go on with.

Its policy is smaller than the present champion's, it plays every move out to the end of the deal, and it plays only
with four players and no stock.
"""

import argparse
import random
from collections.abc import Callable, Sequence

from arena.sdk import Play, View, run
from arena.search import best_play, duration

DEFAULT_THINK = 0.05


def player(arguments: Sequence[str] | None = None) -> Callable[[View], Play]:
    """The bot with these arguments, or with the command line's."""
    parser = argparse.ArgumentParser(prog="champion@1", description=__doc__)
    parser.add_argument("--think", type=duration, metavar="TIME", help="most CPU time for a move (default: 50ms)")
    parser.add_argument("--iterations", type=int, metavar="N", help="most playouts for a move; repeatable")
    options = parser.parse_args(arguments)
    if options.iterations is not None and options.iterations < 1:
        parser.error("--iterations must be at least 1")
    think = DEFAULT_THINK if options.think is None and options.iterations is None else options.think

    def play(view: View) -> Play:
        # The SDK seeds `random` at the start of each match. The search stops early if the move limit is near.
        return best_play(view, think=think, iterations=options.iterations, seed=random.getrandbits(64))

    return play


if __name__ == "__main__":
    run(player())
