"""The values of the environment variables that a bot is given, and hiding them in whatever it writes."""

import json
import os
import re
from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import quote

SHORTEST = 4
"""A shorter value, such as `1`, is no secret: the gaps that it left in a log would give it away."""
_HIDDEN = b"***"


def missing_variables(names: Iterable[str]) -> list[str]:
    return [name for name in names if not os.environ.get(name, "").strip()]


class Secrets:
    """Those of one process."""

    def __init__(self, names: Iterable[str]) -> None:
        self.environment = {name: os.environ[name] for name in names}
        self._spellings = {spelling for value in self.environment.values() for spelling in _spellings(value)}
        self._unfinished = b""

    def hide(self, value: Any) -> Any:
        """Bytes, a text, or decoded JSON such as a note, with *** for each secret."""
        return _without(self._spellings, value) if self._spellings else value

    def hide_in_log(self, chunk: bytes) -> bytes:
        """An ending that may be the start of a secret is held back until the next chunk shows what it is."""
        if not self._spellings:
            return chunk
        text: bytes = self.hide(self._unfinished + chunk)
        starts = range(max(len(text) - max(map(len, self._spellings)), 0), len(text))
        cut = next((at for at in starts if any(each.startswith(text[at:]) for each in self._spellings)), len(text))
        self._unfinished = text[cut:]
        return text[:cut]

    def hide_in_reply(self, line: bytes, message: bytes) -> bytes:
        """A play may need any text of the `message` that it answers, so that stays. So do JSON's numbers."""
        spellings = [each for each in self._spellings if each not in message]
        if not spellings:
            return line
        try:
            reply = json.loads(line.decode(errors="replace"), strict=False)  # as leniently as a note is read
            hidden = _without(spellings, reply)
        except (ValueError, RecursionError):
            return bytes(self.hide(line))
        return line if hidden == reply else json.dumps(hidden).encode() + b"\n"


def _spellings(value: str) -> set[bytes]:
    """As it is printed plainly, in JSON, by `repr` and in a URL. A key that came from a file may end in a newline."""
    value = value.strip()
    spellings = value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(os.fsencode(value), safe="")
    return set(map(os.fsencode, spellings)) if len(value) >= SHORTEST else set()


def _without(spellings: Collection[bytes], value: Any) -> Any:
    if isinstance(value, bytes):
        return re.sub(b"|".join(map(re.escape, sorted(spellings, key=len, reverse=True))), _HIDDEN, value)
    if isinstance(value, str):
        return _without(spellings, value.encode(errors="replace")).decode(errors="replace")
    if isinstance(value, list):
        return [_without(spellings, item) for item in value]
    if isinstance(value, dict):
        return {_without(spellings, key): _without(spellings, item) for key, item in value.items()}
    return value
