import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}')
    elif message["type"] == "turn":
        print("thinking...")
        print(json.dumps(message["legal"][0]))
