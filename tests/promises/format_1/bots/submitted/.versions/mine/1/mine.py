import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] in ("hello", "turn"):
        print(json.dumps(message.get("legal", [{"ready": True}])[0]), flush=True)
