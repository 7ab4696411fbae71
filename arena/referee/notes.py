"""The `note` of a reply: what a bot says about its play, for its author to read later."""

import json
import math
from typing import Any

import msgspec

from arena.text import printable

MAX_NOTE = 4000
"""In characters, over all its fields. The rest is cut off."""
MAX_FIELDS = 32
_MAX_NAME = 40
TEXT = "text"
"""The field that holds a note that is not an object."""

Note = dict[str, str | float]
"""Its text is printable, and its numbers are finite."""


class _Turn(msgspec.Struct):
    legal: list[Any]


def split_note(line: bytes, turn: bytes) -> tuple[bytes, Note]:
    """The reply without its note, which neither the game nor a fault's public message may see, and the note.

    A note of any shape is accepted, since nobody should lose a match by debugging.

    >>> split_note(b'{"column": 3, "note": {"eval": -Infinity, "depth": 4}}', b"")
    (b'{"column": 3}\\n', {'eval': '-inf', 'depth': 4})
    """
    try:
        reply = json.loads(line.decode(errors="replace"), strict=False)  # msgspec would refuse NaN and Infinity
        if not isinstance(reply, dict) or "note" not in reply or _is_part_of_a_play(turn):
            return line, {}
        note = _flat(reply.pop("note"))
        return json.dumps(reply, ensure_ascii=False).encode(errors="backslashreplace") + b"\n", note
    except (ValueError, RecursionError):
        return line, {}


def _is_part_of_a_play(turn: bytes) -> bool:
    """A game about music may well have a field of this name."""
    if b'"note"' not in turn:
        return False
    legal = msgspec.json.decode(turn.splitlines()[-1], type=_Turn).legal
    return any(isinstance(play, dict) and "note" in play for play in legal)


def _flat(sent: Any) -> Note:
    fields = sent if isinstance(sent, dict) else {"value" if _is_number(sent) else TEXT: sent}
    kept = [(printable(name[:_MAX_NAME]), value) for name, value in fields.items() if value not in (None, "")]
    note: Note = {}
    room = MAX_NOTE
    for name, value in kept[:MAX_FIELDS]:
        if _is_number(value):
            note[name] = value
        else:
            text = printable(_as_text(value)[: room + 1])
            note[name] = text if len(text) <= room else f"{text[:room]}…"
            room = max(room - len(text), 0)
    return note


def _is_number(value: Any) -> bool:
    return math.isfinite(value) if type(value) is float else type(value) is int and abs(value) < 2**63


def _as_text(value: Any) -> str:
    return str(value) if isinstance(value, str | float) else json.dumps(value, ensure_ascii=False)


def note_text(note: Note) -> str:
    """For a person.

    >>> note_text({"text": "Keeps the ace.", "eval": 1.23456789, "depth": 4})
    'Keeps the ace. · eval 1.235 · depth 4'
    """
    return " · ".join(_shown(value) if name == TEXT else f"{name} {_shown(value)}" for name, value in note.items())


def _shown(value: str | float) -> str:
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.6g}"
    return str(value)
