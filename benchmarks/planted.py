"""A bot that plays as the champion does, but for three bad habits. benchmarks/review.py looks for them."""

import random

from arena.sdk import Play, View, run
from arena.search import best_play, rate_plays

HABITS = ("passed over the settebello", "passed over a scopa", "wasted an ace")


def play(view: View) -> Play:
    return spoilt(view, best_play(view, iterations=100, seed=random.getrandbits(32)))


def spoilt(view: View, best: Play) -> Play:
    """Where a habit applies, the best play that keeps to it."""
    others = rate_plays(view)
    outcome = view.outcome(best)
    if outcome.scopa:
        return next((other for other in others if not view.outcome(other).scopa), best)
    if "7d" in outcome.taken:
        return next((other for other in others if "7d" not in view.outcome(other).taken), best)
    if best.card.rank != 1 and len(view.table) == 1 and random.random() < 0.5:
        return next((other for other in others if other.card.rank == 1), best)
    return best


if __name__ == "__main__":
    run(play)
