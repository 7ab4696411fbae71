"""Finding the answer to `hello` among whatever a bot and its libraries print at their start."""

import io
import re

import msgspec

EXPECTED = 'the answer to hello is {"ready":true}'
_ANSWER = re.compile(rb"""\{\s*["']?ready["']?\s*:""")


def split_banner(output: bytes, longest: int) -> tuple[bytes, bytes]:
    """What belongs in the log, and the rest: from the answer on, or else an unfinished line of up to `longest`."""
    passed = 0
    for line in io.BytesIO(output):
        if (start := _answer_in(line)) is not None:
            passed += start
            break
        if line.endswith(b"\n") or len(line) > longest:
            passed += len(line)
    return output[:passed], output[passed:]


def is_ready(line: bytes) -> bool:
    return (_json_object(line) or {}).get("ready") is True


def _answer_in(line: bytes) -> int | None:
    """Where it starts. It may follow a banner that has no newline, and may be a wrong one, such as {'ready': True}."""
    if b"ready" not in line:
        return None
    if (message := _json_object(line)) is not None:
        return 0 if "ready" in message else None
    found = _ANSWER.search(line)
    return found.start() if found else None


def _json_object(line: bytes) -> dict[str, object] | None:
    try:
        return msgspec.json.decode(line, type=dict)
    except (ValueError, RecursionError):
        return None
