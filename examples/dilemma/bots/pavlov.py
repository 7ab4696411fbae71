"""Repeats a move that paid 3 or 5, and otherwise changes it."""

import json
import sys


def cooperates(mine, theirs):
    return mine[-1:] == theirs[-1:]


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        view = message["view"]
        print(json.dumps({"move": "C" if cooperates(view["mine"], view["theirs"]) else "D"}), flush=True)
