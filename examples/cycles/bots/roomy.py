"""Heads for the most room, along the walls and away from other riders."""

import json
import sys

STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}


def around(cell):
    return {(cell[0] + dx, cell[1] + dy) for dx, dy in STEPS.values()}


def room_from(start, free):
    reached, waiting = {start}, [start]
    while waiting:
        new = (around(waiting.pop()) & free) - reached
        reached |= new
        waiting += new
    return len(reached)


def choose(view):
    free = {(x, y) for y, row in enumerate(view["board"]) for x, mark in enumerate(row) if mark == "."}
    x, y = view["heads"][view["seat"]]
    rivals = {tuple(head) for seat, head in enumerate(view["heads"]) if head and seat != view["seat"]}

    def rate(move):
        cell = (x + STEPS[move][0], y + STEPS[move][1])
        if cell not in free:
            return 0, 0
        risk = 2 if around(cell) & rivals else 1
        return room_from(cell, free) / risk, -len(around(cell) & free)

    return max(STEPS, key=rate)


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"move": choose(message["view"])}), flush=True)
