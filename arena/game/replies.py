"""Reading a bot's reply: as one of the legal plays, or as any JSON object for the game to check."""

from collections.abc import Iterable
from typing import Any

import msgspec

from arena.game.errors import IllegalPlay
from arena.game.game import Play
from arena.game.values import json_of
from arena.text import one_line

MAX_DEPTH = 20
"""Of the lists and objects in a free-form reply."""
_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode  # quicker than the functions


class MalformedReply(ValueError):
    """A line that is not a play at all."""


class Choices:
    """One seat's legal plays."""

    __slots__ = ("json", "own", "plays")

    def __init__(self, plays: Iterable[Play] | None, game: str) -> None:
        self.own = [] if plays is None else list(plays)
        """As the game made them, to give back to it."""
        self.plays = self.own
        """Without NumPy's values, which do not compare as numbers and lists do."""
        try:  # most plays are plain already, and copying them would slow every move
            self.json = msgspec.Raw(_encode(self.plays))
        except Exception:
            self.json = msgspec.Raw(json_of(self.plays, "legal_plays()", game))
            self.plays = msgspec.json.decode(self.json)

    def problem(self) -> str | None:
        if not self.plays:
            return "legal_plays() is empty or returns nothing, but outcome() is None. If a seat must pass, list that"
        if not isinstance(self.plays[0], dict) or not self.plays[0]:
            return f'a legal play must be a JSON object, such as {{"column": 3}}, not {self.plays[0]!r}'
        return None

    def place_of(self, line: bytes) -> int:
        """Which play a reply names. It may add fields, and leave out any that it does not need."""
        reply = _decoded(line)
        try:
            return self.plays.index(reply)
        except (ValueError, RecursionError):
            sent = msgspec.json.decode(self.json)  # a tuple was sent as a list
        if not isinstance(reply, dict) or not any(reply.keys() & play.keys() for play in sent):
            raise MalformedReply(f'a reply is one entry of "legal", such as {self._example()}')
        agreeing = [
            place
            for place, play in enumerate(sent)
            if (shared := reply.keys() & play.keys()) and all(reply[name] == play[name] for name in shared)
        ]
        whole = [place for place in agreeing if sent[place].keys() <= reply.keys()]
        if whole or len(agreeing) == 1:
            return max(whole or agreeing, key=lambda place: len(sent[place]))
        problem = f"which could be any of {len(agreeing)} plays" if agreeing else 'which is not in "legal"'
        raise IllegalPlay(f"played {shown(line)}, {problem}")

    def free_form(self, line: bytes) -> Play:
        reply = _decoded(line)
        if not isinstance(reply, dict):
            raise MalformedReply(f"a reply is one JSON object, such as {self._example()}")
        level: list[Any] = [reply]
        for _ in range(MAX_DEPTH):
            members = (each.values() if isinstance(each, dict) else each for each in level)
            level = [inner for values in members for inner in values if isinstance(inner, dict | list)]
        if level:
            raise MalformedReply(f"a reply may be nested at most {MAX_DEPTH} deep")
        return reply

    def _example(self) -> str:
        return shown(_encode(self.plays[0]))


def shown(line: bytes) -> str:
    return one_line(line[:600].decode(errors="replace"), 120)


def _decoded(line: bytes) -> Any:
    try:
        return _decode(line)
    except (ValueError, RecursionError):
        return None
