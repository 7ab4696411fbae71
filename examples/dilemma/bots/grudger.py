"""Cooperates until the other has defected once."""

import json
import sys


def cooperates(mine, theirs):
    return "D" not in theirs


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        view = message["view"]
        print(json.dumps({"move": "C" if cooperates(view["mine"], view["theirs"]) else "D"}), flush=True)
