"""A view read straight from the referee's line. Parsing a whole turn costs more than a quick bot's move."""

import json
from functools import cached_property
from typing import Any

from arena.scopa import Card, CardSet, Play, Played, Rules, View
from arena.scopa.cards import CARDS

_LEGAL = b'"legal":[{'
_SHORT_ENTRY = len(b'"card":"10d","take":["10c","9s"]')
_cards: dict[bytes, Card] = {}
_bits = {b"": 0}
for _card in CARDS:  # not a comprehension: see arena.scopa.pieces
    _cards[b'"card":"%b' % _card.encode()] = _card
    _bits[b'"%b"' % _card.encode()] = 1 << _card.number
_plays: dict[bytes, Play] = {}
"""By the inside of an entry of "legal". Only those that take two cards at most are kept, which bounds it."""
_replies: dict[int, bytes] = {}
"""By the id of a play that `_plays` keeps alive, since hashing a play is slow."""


def _play(entry: bytes) -> Play:
    """Raises `KeyError` for an entry that is laid out in another way."""
    card, _, take = entry[:-1].partition(b'","take":[')
    bits = 0
    for name in take.split(b","):
        bits |= _bits[name]
    cards = CardSet.__new__(CardSet)
    cards.bits = bits
    play = tuple.__new__(Play, (_cards[card], cards))
    if len(entry) <= _SHORT_ENTRY:
        _plays[entry] = play
        _replies[id(play)] = b"{%b}\n" % entry
    return play


def _legal(line: bytes) -> list[Play]:
    start = line.rfind(_LEGAL) + len(_LEGAL)
    plays = []
    for entry in line[start : -len(b"}]}\n")].split(b"},{"):
        play = _plays.get(entry)
        plays.append(_play(entry) if play is None else play)
    return plays


def reply_for(play: Play) -> bytes:
    reply = _replies.get(id(play))
    if reply is None:
        take = ",".join([f'"{name}"' for name in play.take.names()])
        return f'{{"card":"{play.card}","take":[{take}]}}\n'.encode()
    return reply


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
        try:
            return _legal(self._line)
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
