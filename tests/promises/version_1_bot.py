"""A bot written against protocol version 1. Never edit it: every later arena must be able to play it."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        assert (message["protocol"], message["game"]) == (1, "scopa") and message["rules"]["target"] > 0
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "match_start":
        seat, plays_seen = message["seat"], 0
        assert 0 <= message["seed"] < 2**32
    elif message["type"] == "turn":
        view = message["view"]
        plays_seen += len(view["recent"])
        assert (view["seat"], view["play"], view["hand_sizes"][seat]) == (seat, plays_seen + 1, len(view["hand"]))
        assert sum(view["hand_sizes"]) + len(view["table"]) + sum(map(len, view["captured"])) == 40
        assert view["position"] == ["primo", "secondo", "aletta", "mazziere"][(seat - view["dealer"] - 1) % 4]
        assert {"cards", "coins", "settebello", "primiera", "napula"} <= set(view["stats"][0])
        assert {"score", "scope", "deal", "last_capture"} <= set(view) and message["time_ms"] > 0 <= message["bank_ms"]
        print(json.dumps(max(message["legal"], key=lambda play: len(play["take"]))), flush=True)
    elif message["type"] == "deal_end":
        assert plays_seen + len(message["recent"]) in (36, 40) and len(message["score"]) == 2
        assert {"scope", "cards", "coins", "settebello", "primiera", "napula"} <= set(message["points"][0])
        plays_seen = 0
    elif message["type"] == "match_end":
        assert message["winner"] in (0, 1) and message["reason"] in ("target", "napoleone", "forfeit")
