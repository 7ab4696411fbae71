"""Plain information-set Monte Carlo tree search: hidden hands drawn at random, and mostly greedy playouts."""

import argparse
import random
from collections.abc import Callable, Sequence

from arena.sdk import Play, View, run
from arena.search import duration, ismcts


def player(arguments: Sequence[str] | None = None) -> Callable[[View], Play]:
    """The bot with these arguments, or with the command line's."""
    parser = argparse.ArgumentParser(prog="ismcts", description=__doc__)
    parser.add_argument("--iterations", type=int, default=4000, metavar="N", help="for each move (default: 4000)")
    parser.add_argument("--think", type=duration, metavar="TIME", help="stop sooner after this much CPU time")
    options = parser.parse_args(arguments)
    if options.iterations < 1:
        parser.error("--iterations must be at least 1")

    def play(view: View) -> Play:
        # The SDK seeds `random` at the start of each match. The search stops early if the move limit is near.
        return ismcts(view, iterations=options.iterations, think=options.think, seed=random.getrandbits(64))

    return play


if __name__ == "__main__":
    run(player())
