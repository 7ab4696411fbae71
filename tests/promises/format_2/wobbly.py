import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}', flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"bid": 7 if message["view"]["bids"][0] == 0 else 2}), flush=True)
