"""Any legal play, with equal chance: the bottom of the ladder."""

import random

from arena.sdk import Play, View, run


def play(view: View) -> Play:
    return random.choice(view.legal)


if __name__ == "__main__":
    run(play)
