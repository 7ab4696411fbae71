import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}')
    elif message["type"] == "turn":
        print(json.dumps({"card": "1d" if "1d" not in message["view"]["hand"] else "10b", "take": ["5c", "5s"]}))
