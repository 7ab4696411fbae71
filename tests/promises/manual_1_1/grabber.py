import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        play = max(message["legal"], key=lambda play: len(play["take"]))
        print(json.dumps(play), flush=True)
