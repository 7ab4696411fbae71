"""A Scopa d'Assi bot: it rates each legal play, and makes the best.

The view also has hand, table, captured, unseen, history, score and more.
To read about them, run: python -m pydoc arena.sdk.View
Whatever you print goes to the bot's log.
"""

from arena.sdk import Card, Play, View, run


def worth(card: Card) -> int:
    """Every card counts; coins and sevens count towards other points too, and 7d is a point by itself."""
    return 1 + 2 * (card.suit == "d") + 3 * (card.rank == 7) + 10 * (card == "7d")


def rate(view: View, play: Play) -> float:
    outcome = view.outcome(play)  # the cards taken, whether it is a scopa, and the table left
    value: float = sum(map(worth, outcome.taken)) if play.take else -worth(play.card)
    if outcome.scopa:
        value += 15
    # An idea to try: could the next player sweep outcome.table?
    return value


def play(view: View) -> Play:
    return max(view.legal, key=lambda option: rate(view, option))


if __name__ == "__main__":
    run(play)
