import json
import os
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}')
    elif message["type"] == "turn":
        os.write(2, b"\x1b]0;title\x07 \xff\xfe\n")
        os.write(1, b"\x1b[2J\xff\xe2\x80\xae\n")
