"""A Briscola bot that takes what is worth taking, as cheaply as it can, and otherwise throws its least card."""

import json
import sys
from typing import Any

RANKS = (2, 4, 5, 6, 7, 8, 9, 10, 3, 1)
POINTS = {1: 11, 3: 10, 10: 4, 9: 3, 8: 2}
TRUMP_WORTH = 6  # what keeping a trump for later is worth, in points


def points(card: str) -> int:
    return POINTS.get(int(card[:-1]), 0)


def height(card: str) -> int:
    return RANKS.index(int(card[:-1]))


def worth(card: str, view: dict[str, Any]) -> float:
    """The points that playing this card wins or risks, less the use that it might have had."""
    led, is_trump = view["led"], card[-1] == view["trump"][-1]
    cost: float = is_trump * (TRUMP_WORTH + points(card)) + height(card) / 10
    if led is None:
        return -points(card) - cost
    wins = height(card) > height(led) if card[-1] == led[-1] else is_trump
    return (points(card) + points(led)) * (1 if wins else -1) - cost


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps(max(message["legal"], key=lambda play: worth(play["card"], message["view"]))), flush=True)
