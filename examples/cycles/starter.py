"""A light cycle that makes any move which does not crash at once. Log to stderr: stdout is for replies."""

import json
import random
import sys

STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}


def is_free(board, x, y):
    return 0 <= x < len(board) and 0 <= y < len(board) and board[y][x] == "."


def rate(view, move):
    """The move with the highest rating is made. An idea to try: count the cells that you could still reach."""
    x, y = view["heads"][view["seat"]]
    dx, dy = STEPS[move]
    return is_free(view["board"], x + dx, y + dy) + random.random()


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "match_start":
        random.seed(message["seed"])
    elif message["type"] == "turn":
        print(json.dumps(max(message["legal"], key=lambda play: rate(message["view"], play["move"]))), flush=True)
