"""Cooperates first, and then copies the other's last move."""

import json
import sys


def cooperates(mine, theirs):
    return not theirs.endswith("D")


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        view = message["view"]
        print(json.dumps({"move": "C" if cooperates(view["mine"], view["theirs"]) else "D"}), flush=True)
