import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        assert sys.argv[1] != "broken"
        print('{"ready":true}', flush=True)
    elif message["type"] == "turn":
        assert sys.argv[1] != "flaky" or message["view"]["deal"] < 3
        print(json.dumps(message["legal"][-1 if sys.argv[1] == "last" else 0]), flush=True)
