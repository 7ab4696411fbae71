import random
from itertools import islice

from arena.sdk import Play, View, run
from arena.search import worlds


def play(view: View) -> Play:
    guesses = list(islice(worlds(view, seed=random.getrandbits(32)), 100))

    def total_margin(play: Play) -> int:
        return sum(world.after(play).quick_playout(view.team) for world in guesses)

    return max(view.legal, key=total_margin)


if __name__ == "__main__":
    run(play)
