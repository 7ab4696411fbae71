"""A view read straight from the referee's line. Parsing a whole turn costs more than a quick bot's move."""

import json
from functools import cached_property
from typing import Any

from arena.scopa import Card, CardSet, Play, Played, Rules, View
from arena.scopa.cards import CARDS
from arena.sdk.bot import as_play

_LEGAL = b'"legal":[{"card":"'
_ONE = 1  # 64 bits wide when compiled, which a literal is not
_ZERO = ord("0")
_LAID: list[Play] = []
_QUOTED: list[bytes] = []
_LAID_REPLIES: list[bytes] = []
for _card in CARDS:  # not a comprehension: see arena.scopa.pieces
    _LAID.append(Play(_card))
    _QUOTED.append(b'"%b"' % _card.encode())
    _LAID_REPLIES.append(b'{"card":%b,"take":[]}\n' % _QUOTED[-1])
# The classes' own constructors are written in Python, and would take longer than all the rest.
_new, _new_tuple = object.__new__, tuple.__new__


def _start_of_legal(line: bytes) -> int:
    """Where the first legal play's card is, or the line's end. No play has a `g` in it, so the last is this key's."""
    text, at = line, len(line) - 1
    while at >= 3 and text[at] != ord("g"):
        at -= 1
    return at - 3 + len(_LEGAL) if at >= 3 and _has(line, at - 3, _LEGAL) else len(line)


def _legal(line: bytes, at: int) -> list[Play] | None:
    """The plays from the first entry's card on, or None unless the line ends just as the referee writes it today."""
    plays = []
    text, card, take = line, -1, 0
    while at + 4 < len(line):
        rank = text[at] - _ZERO
        if text[at + 1] == _ZERO:
            rank, at = 10, at + 1
        if not 1 <= rank <= 10:
            break
        number = 4 * (rank - 1) + _suit(text[at + 1])
        at += 2
        if card >= 0:
            take |= _ONE << number
            if _has(line, at, b'","'):
                at += 3
                continue
            at += 1
        elif _has(line, at, b'","take":["'):
            card, at = number, at + 11
            continue
        elif _has(line, at, b'","take":['):
            card, at = number, at + 10
        else:
            break
        plays.append(_play(card, take))
        if not _has(line, at, b']},{"card":"'):
            return plays if _has(line, at, b"]}]}\n") else None
        card, take, at = -1, 0, at + 12
    return None


def _has(line: bytes, at: int, piece: bytes) -> bool:
    """`line.startswith(piece, at)`, for which Cython would make an object of `at` each time."""
    if at + len(piece) > len(line):
        return False
    text, wanted = line, piece
    for index in range(len(piece)):  # noqa: SIM110 (a generator is not compiled to a plain loop)
        if text[at + index] != wanted[index]:
            return False
    return True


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
    if type(play) is not Play or type(play[0]) is not Card or type(play[1]) is not CardSet:
        play = as_play(play)
    card, take = play[0].number, play[1].bits
    if not take:
        return _LAID_REPLIES[int(card)]
    pieces = [b'{"card":', _QUOTED[card], b',"take":[']
    for number in range(40):
        if take >> number & 1:
            pieces += (_QUOTED[number], b",")
    pieces[-1] = b"]}\n"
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

    @cached_property
    def message(self) -> dict[str, Any]:  # type: ignore[override]
        message: dict[str, Any] = json.loads(self._line.decode())
        return message

    @property
    def legal(self) -> list[Play]:
        return _legal(self._line, _start_of_legal(self._line)) or super().legal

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
