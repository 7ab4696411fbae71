import json
import os
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}')
    elif message["type"] == "turn":
        for _ in range(1000):
            os.write(1, b"x" * 1_000_000)
