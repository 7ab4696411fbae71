"""How long a message to a bot may be, and what is kept of a long one."""

from collections.abc import Mapping

import msgspec

from arena.game.errors import GameError
from arena.game.values import json_of
from arena.text import one_line
from arena.units import show_size

MAX_MESSAGE = 8 << 20
"""In bytes. A longer message is the game's error."""
_KEPT_WHOLE = 16 << 10
_SHOWN = 1000
_REPLY_GROWTH = 3  # a bot's JSON library may add spaces, and spell out letters that are not ASCII


class _Turn(msgspec.Struct):
    time_ms: int
    bank_ms: int
    view: msgspec.Raw
    legal: msgspec.Raw


class ShortTurn(msgspec.Struct):
    """Stands for a turn that is too long to store. The match's plays give the whole of it again."""

    time_ms: int
    bank_ms: int
    view_start: str
    legal_start: str


def message_line(message: Mapping[str, object], source: str, game: str) -> bytes:
    """Raises `GameError` if it cannot be sent. `source` names the part of the game that it comes from."""
    line = json_of(message, source, game) + b"\n"
    if len(line) > MAX_MESSAGE:
        raise GameError(
            f"the game {game} is at fault: a `{message['type']}` message takes {len(line):,} bytes, "
            f"and the limit is {show_size(MAX_MESSAGE)}"
        )
    return line


def turn_to_store(line: bytes) -> str:
    """The `turn` message as it was sent, or the JSON of a `ShortTurn`."""
    if len(line) <= _KEPT_WHOLE:
        return line.decode()
    turn = msgspec.json.decode(line, type=_Turn)
    view, legal = (one_line(bytes(part).decode(), _SHOWN) for part in (turn.view, turn.legal))
    return msgspec.json.encode(ShortTurn(turn.time_ms, turn.bank_ms, view, legal)).decode()


def short_turn(stored: str) -> ShortTurn | None:
    """None if the turn was stored whole."""
    try:
        return msgspec.json.decode(stored, type=ShortTurn)
    except msgspec.ValidationError:
        return None


def room_for_reply(messages: bytes) -> int:
    """How long a line a bot may need, to send back any legal play of the last of these messages."""
    try:
        turn = msgspec.json.decode(messages.splitlines()[-1], type=_Turn)
    except msgspec.ValidationError:  # it is hello
        return 0
    return _REPLY_GROWTH * max(map(len, msgspec.json.decode(turn.legal, type=list[msgspec.Raw])))
