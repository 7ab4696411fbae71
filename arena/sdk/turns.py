"""A view read straight from the referee's line. Parsing a whole turn costs more than a quick bot's move."""

import json
from functools import cached_property
from typing import Any

from arena.scopa import CardSet, Play, Played, Rules, View
from arena.scopa.cards import CARDS, NAMES

_LEGAL = b'"legal":[{"card":"'
_ONE = 1  # 64 bits wide when compiled, which a literal is not
_ZERO, _NINE, _COMMA, _END_OF_ENTRY = b"09,}"
_KEPT = 5000
_plays: dict[int, Play] = {}
"""By card and bitmap taken."""
_replies: dict[int, bytes] = {}
"""By the id of a play that `_plays` keeps alive, since hashing a play is slow."""
_new = object.__new__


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
    key = 64 * take + card
    play = _plays.get(key)
    if play is None:
        cards = _new(CardSet)
        cards.bits = take
        play = tuple.__new__(Play, (CARDS[card], cards))
        if len(_plays) < _KEPT:
            _plays[key] = play
            _replies[id(play)] = reply_for(play)
    return play


def known_reply(play: object) -> bytes | None:
    """The reply for a play that came from `legal`, unless it is one of the rare ones that are not kept."""
    return _replies.get(id(play))


def reply_for(play: Play) -> bytes:
    bits, take = play.take.bits, []
    for number in range(40):  # compiled, this is many times quicker than `names()`
        if bits >> number & 1:
            take.append(f'"{NAMES[number]}"')
    return f'{{"card":"{play.card}","take":[{",".join(take)}]}}\n'.encode()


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
