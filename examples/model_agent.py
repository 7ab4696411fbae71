"""An agent for any game, which lets a language model behind an OpenAI-compatible endpoint choose each play.

docs/agents.md shows how to enter it. It sends the key in OPENAI_API_KEY, if it is given one.
"""

import argparse
import json
import os
import re
import signal
import sys
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PROMPT = """You are playing {game}, with these options: {rules}
You sit in seat {seat}, and you see: {view}
Your legal plays are:
{plays}
Reason briefly. Then end with a line such as `PLAY 0`, with the number of your choice."""


def ask_model(url: str, model: str, prompt: str, seconds: float) -> tuple[str, int | None]:
    """The model's answer, and how many tokens that took."""
    body = json.dumps({"model": model, "messages": [{"role": "user", "content": prompt}]}).encode()
    request = Request(f"{url.rstrip('/')}/chat/completions", body, {"Content-Type": "application/json"})
    if key := os.environ.get("OPENAI_API_KEY", "").strip():
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    signal.setitimer(signal.ITIMER_REAL, seconds)  # a socket's timeout would not end an answer that trickles
    try:
        with urlopen(request) as response:
            answer = json.load(response)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return str(answer["choices"][0]["message"].get("content") or ""), (answer.get("usage") or {}).get("total_tokens")


def reply_to(turn: dict[str, Any], known: dict[str, Any], url: str, model: str) -> dict[str, Any]:
    legal: list[dict[str, Any]] = turn["legal"]
    if len(legal) == 1:
        return legal[0]
    plays = "\n".join(f"{number}: {json.dumps(play)}" for number, play in enumerate(legal))
    prompt = PROMPT.format(**known, view=json.dumps(turn["view"]), plays=plays)
    try:
        text, tokens = ask_model(url, model, prompt, 0.9 * turn["time_ms"] / 1000)
    except HTTPError as error:
        pause = error.headers.get("Retry-After", "")
        return {"service_failed": str(error), "retry_after": int(pause) if pause.isdecimal() else None}
    except (OSError, HTTPException) as error:
        return {"service_failed": str(error) or repr(error)}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        return {"service_failed": f"its answer is no chat completion ({type(error).__name__})"}
    # An answer that names no play is the model's own mistake, so the match goes on, and the note tells.
    numbers = [int(number) for number in re.findall(r"PLAY\W*(\d{1,9})\b", text, re.IGNORECASE)]
    is_understood = bool(numbers) and numbers[-1] < len(legal)
    note = {"reasoning": text[-3000:], "tokens": tokens, "understood": is_understood}
    return legal[numbers[-1] if is_understood else 0] | {"note": note}


def give_up(*_: object) -> None:
    raise TimeoutError("no answer within the move_time limit")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default=os.environ.get("OPENAI_BASE_URL", ""), help="it usually ends in /v1")
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    if not options.url.startswith(("http://", "https://")):
        parser.error("give the endpoint's address, from http:// or https:// on, as --url or in OPENAI_BASE_URL")
    signal.signal(signal.SIGALRM, give_up)
    known: dict[str, Any] = {}
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            known = {"game": message["game"], "rules": json.dumps(message["rules"])}
            print('{"ready":true}', flush=True)
        elif message["type"] == "match_start":
            known["seat"] = message["seat"]
        elif message["type"] == "turn":
            print(json.dumps(reply_to(message, known, options.url, options.model)), flush=True)


if __name__ == "__main__":
    main()
