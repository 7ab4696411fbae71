"""A bot for any game: it rates each legal play, and makes the best.

It reads one JSON message a line, and answers "hello" and "turn". Stdout is for replies, so log to stderr.
"""

import json
import random
import sys
from typing import Any


def rate(view: dict[str, Any], play: dict[str, Any]) -> float:
    """The view is all that this seat may know. To see one: print(view, play, file=sys.stderr)"""
    return random.random()


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "match_start":
        random.seed(message["seed"])  # so that `arena rerun` can repeat a match
    elif message["type"] == "turn":
        print(json.dumps(max(message["legal"], key=lambda play: rate(message["view"], play))), flush=True)
