import argparse

from arena.sdk import Play, View, run

parser = argparse.ArgumentParser()
parser.add_argument("--coin", type=float, default=0, help="a coin's worth beyond any other card's")
parser.add_argument("--risk", type=float, default=0, help="the cost of each unseen card that could make a scopa")
options = parser.parse_args()


def play(view: View) -> Play:
    def worth(play: Play) -> float:
        taken, scopa, table = view.outcome(play)
        threats = view.unseen.count(sum(card.rank for card in table))
        return len(taken) + options.coin * len(taken.of_suit("d")) + 10 * scopa - options.risk * threats

    return max(view.legal, key=worth)


run(play)
