"""Always cooperates."""

import json
import sys


def cooperates(mine, theirs):
    return True


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        view = message["view"]
        print(json.dumps({"move": "C" if cooperates(view["mine"], view["theirs"]) else "D"}), flush=True)
