"""The best capture now, with no thought for the next player."""

from arena.sdk import Card, Play, View, run

PRIMIERA_WORTH = {7: 4, 6: 2, 1: 1}
SCOPA_WORTH = 20


def worth(card: Card) -> int:
    """Roughly twentieths of a point."""
    coin = 3 if card.suit == "d" else 0
    settebello = 20 if card == "7d" else 0
    return 1 + coin + settebello + PRIMIERA_WORTH.get(card.rank, 0)


def play(view: View) -> Play:
    def gain(play: Play) -> int:
        if not play.take:
            return -worth(play.card)
        outcome = view.outcome(play)
        return sum(map(worth, outcome.taken)) + SCOPA_WORTH * outcome.scopa

    return max(view.legal, key=gain)


if __name__ == "__main__":
    run(play)
