import json
import os
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}')
    elif message["type"] == "turn":
        for byte in json.dumps(message["legal"][0]).encode() + b"\r\n":
            os.write(1, bytes([byte]))
            os.sched_yield()
