"""A view read straight from the referee's line. Parsing a whole turn costs more than a quick bot's move."""

import json
from functools import cached_property
from typing import Any

from arena.scopa import CardSet, Play, Played, Rules, View
from arena.scopa.cards import CARDS

_CARDS = {card.encode(): card for card in CARDS}
_BITS = {f'"{card}"'.encode(): 1 << card.number for card in CARDS} | {b"": 0}
_PLAYS_KEPT = 8192
_replies: dict[int, bytes] = {}
"""By the id of a play that `_plays` keeps alive, since hashing a play is slow."""


class _Plays(dict[bytes, Play]):
    """By the inside of an entry of "legal". An entry that is laid out in another way raises `KeyError`."""

    def __missing__(self, entry: bytes) -> Play:
        card, _, take = entry.removeprefix(b'"card":"').removesuffix(b"]").partition(b'","take":[')
        play = Play(_CARDS[card], CardSet.from_bits(sum(map(_BITS.__getitem__, take.split(b",")))))
        if len(self) < _PLAYS_KEPT:
            self[entry] = play
            _replies[id(play)] = b"{%b}\n" % entry
        return play


_plays = _Plays()


def reply_for(play: Play) -> bytes:
    return _replies.get(id(play)) or json.dumps({"card": play.card, "take": play.take.names()}).encode() + b"\n"


class LineView(View):
    """`earlier` is this seat's previous view of the same deal."""

    def __init__(self, line: bytes, rules: Rules, earlier: "LineView | None") -> None:
        self._line = line
        self.rules = rules
        self._earlier = earlier

    def __getattr__(self, name: str) -> Any:
        """Called only for what is not set yet, so the line is parsed at most once."""
        if name != "message":
            raise AttributeError(f"a view has no attribute {name!r}", name=name, obj=self)
        self.message = json.loads(self._line.decode())
        return self.message

    @property
    def legal(self) -> list[Play]:
        entries = self._line.rpartition(b'"legal":[{')[2].removesuffix(b"}]}\n").split(b"},{")
        try:
            return list(map(_plays.__getitem__, entries))
        except KeyError:
            return super().legal

    # A bot reads these once for each play that it weighs.
    @cached_property
    def hand(self) -> CardSet:
        return super().hand

    @cached_property
    def table(self) -> CardSet:
        return super().table

    @cached_property
    def unseen(self) -> CardSet:
        return super().unseen

    @cached_property
    def cards_remaining(self) -> int:
        return super().cards_remaining

    @property
    def history(self) -> list[Played]:
        return list(self._so_far)

    @cached_property
    def _so_far(self) -> tuple[Played, ...]:
        recent = self.message["view"]["recent"]
        plays = tuple(Played(each["seat"], *Play.of(each["card"], each["take"])) for each in recent)
        return self._earlier._so_far + plays if self._earlier else plays
