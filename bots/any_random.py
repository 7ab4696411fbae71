"""Any legal play, with equal chance, in any game."""

import json
import random
import sys

for line in sys.stdin.buffer:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}')
    elif message["type"] == "match_start":
        random.seed(message["seed"])
    elif message["type"] == "turn":
        sys.stdout.write(json.dumps(random.choice(message["legal"])) + "\n")
