"""A view read straight from the referee's line. Parsing a whole turn costs more than a quick bot's move."""

import json
from functools import cached_property
from typing import Any

from arena.scopa import Card, CardSet, Play, Played, Rules, View
from arena.scopa.cards import CARDS
from arena.sdk.bot import as_play

_LEGAL = b'"legal":[{"card":"'
_ONE = 1  # 64 bits wide when compiled, which a literal is not
_ZERO, _NINE, _COMMA, _END_OF_ENTRY = b"09,}"
_LAID: list[Play] = []
_QUOTED: list[bytes] = []
for _card in CARDS:  # not a comprehension: see arena.scopa.pieces
    _LAID.append(Play(_card))
    _QUOTED.append(b'"%b"' % _card.encode())
# The classes' own constructors are written in Python, and would take longer than all the rest.
_new, _new_tuple = object.__new__, tuple.__new__


def _legal(line: bytes, start: int) -> list[Play]:
    """Each entry names its card and then those that it takes, and has no other digits."""
    plays = []
    text, card, take, rank = line, -1, 0, 0
    for at in range(start, len(line) - 1):
        letter = text[at]
        if _ZERO <= letter <= _NINE:
            rank = 10 * rank + letter - _ZERO
        elif rank:
            number = 4 * (rank - 1) + _suit(letter)
            if card < 0:
                card = number
            else:
                take |= _ONE << number
            rank = 0
        elif letter == _END_OF_ENTRY:
            plays.append(_play(card, take))
            card, take = -1, 0
            if text[at + 1] != _COMMA:
                break
    return plays


def _suit(letter: int) -> int:
    return 0 if letter == ord("d") else 1 if letter == ord("c") else 2 if letter == ord("s") else 3


def _play(card: int, take: int) -> Play:
    if not take:
        return _LAID[card]
    cards = _new(CardSet)
    cards.bits = take
    return _new_tuple(Play, (CARDS[card], cards))


def reply_for(play: Any) -> bytes:
    """The line for what a bot returned."""
    if type(play) is not Play or type(play.card) is not Card or type(play.take) is not CardSet:
        play = as_play(play)
    take, pieces = play.take.bits, [b'{"card":', _QUOTED[play.card.number], b',"take":[']
    for number in range(40):
        if take >> number & 1:
            pieces += (_QUOTED[number], b",")
    if take:
        pieces.pop()
    pieces.append(b"]}\n")
    return b"".join(pieces)


def read_view(line: bytes, rules: Rules, earlier: "LineView | None") -> "LineView":
    """`earlier` is this seat's previous view of the same deal."""
    view = _new(LineView)
    view._line, view.rules, view._earlier = line, rules, earlier
    return view


class LineView(View):
    __slots__ = ("__dict__", "_earlier", "_line")
    _earlier: "LineView | None"
    _line: bytes

    def __getattr__(self, name: str) -> Any:
        """Called only for what is not set yet, so the line is parsed at most once."""
        if name != "message":
            raise AttributeError(f"a view has no attribute {name!r}", name=name, obj=self)
        self.message = json.loads(self._line.decode())
        return self.message

    @property
    def legal(self) -> list[Play]:
        line = self._line
        start = line.rfind(_LEGAL)
        return _legal(line, start) if start >= 0 else super().legal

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
