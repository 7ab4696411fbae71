import json
import os
import sys

for line in sys.stdin:
    message = json.loads(line)
    os.write(2, f"{os.getpid()} {line}".encode())
    if message["type"] == "hello":
        print('{"ready":true}')
    elif message["type"] == "turn":
        print(json.dumps(message["legal"][0]))
