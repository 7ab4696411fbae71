"""A match spoken in protocol version 1.

`GameState.view` says readably what a turn holds. This builds the same bytes from pieces encoded beforehand,
many times faster, and a test holds the two equal.
"""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from arena.scopa.captures import IllegalPlay, check_play, takes
from arena.scopa.cards import CARDS, NAMES, CardSet, Play, numbers_in
from arena.scopa.match import Match
from arena.scopa.scoring import Stats
from arena.scopa.state import GameState
from arena.scopa.view import POSITIONS

PROTOCOL = 1


class MalformedReply(ValueError):
    """A line that is not a play at all."""


class Reply(msgspec.Struct):
    card: str
    take: list[str] | None = None


_decode_reply = msgspec.json.Decoder(Reply).decode
_QUOTED = [f'"{name}"'.encode() for name in NAMES]
# The names in each of a bitmap's five bytes, for all 256 values of the byte.
_BYTE_NAMES = [
    b",".join([_QUOTED[8 * place + bit] for bit in range(8) if value >> bit & 1])
    for place in range(5)
    for value in range(256)
]
_LAID = [b'{"card":%b,"take":[]}' % name for name in _QUOTED]
_TAKING = [b'{"card":%b,"take":[' % name for name in _QUOTED]
_PLAYED = [b'{"seat":%d,"card":%b,"take":[' % (seat, name) for seat in range(4) for name in _QUOTED]
_TURN = (
    b'%b{"type":"turn","time_ms":%d,"bank_ms":%d,"view":{"seat":%d,"hand":[%b],"hand_sizes":[%d,%d,%d,%d],'
    b'"table":[%b],"captured":[[%b],[%b%b%d,%d%b%d,"stats":[%b,%b],"last_capture":%b,"recent":[%b]},"legal":[%b]}\n'
)
_KNOWN_REPLIES = 20_000
_replies: dict[bytes, tuple[int, int]] = {}


def _line(message: dict[str, object]) -> bytes:
    return msgspec.json.encode(message) + b"\n"


def _names(bits: int) -> bytes:
    """The inside of a JSON list of cards."""
    pieces = []
    for place in range(5):
        if value := bits >> 8 * place & 255:
            pieces.append(_BYTE_NAMES[256 * place + value])
    return b",".join(pieces)


def _stats(pile: int, napula: bool) -> bytes:
    cards, coins, settebello, primiera, run = Stats.of(pile, napula)
    template = b'{"cards":%d,"coins":%d,"settebello":%b,"primiera":[%d,%d,%d,%d],"napula":%d}'
    return template % (cards, coins, b"true" if settebello else b"false", *primiera, run)


def _parse(line: bytes) -> tuple[int, int]:
    """A reply's card and what it takes; -1 if it leaves `take` out."""
    try:
        reply = _decode_reply(line)
        play = Play.of(reply.card, reply.take or ())
    except (ValueError, RecursionError) as error:
        raise MalformedReply(f'a reply is one entry of "legal", such as {{"card":"7d","take":[]}} ({error})') from None
    if reply.take is not None and len(reply.take) != len(play.take):
        raise MalformedReply('"take" names a card twice')
    return play.card.number, -1 if reply.take is None else play.take.bits


class WireMatch:
    """The referee's `Game` for Scopa. `seeds` are what each seat is told in `match_start`."""

    malformed: type[Exception] = MalformedReply
    illegal: type[Exception] = IllegalPlay

    def __init__(self, match: Match, seeds: Sequence[int]) -> None:
        self.match = match
        self._notices = [_line({"type": "match_start", "seat": seat, "seed": seeds[seat]}) for seat in range(4)]
        self._begin(match.state)

    def _begin(self, state: GameState) -> None:
        self._state = state
        self.seat = state.seat
        self._played = [_PLAYED[40 * seat + card] + _names(take) + b"]}" for seat, card, take in state.moves]
        self._told = [0, 0, 0, 0]
        self._piles = [_names(pile) for pile in state.pile_bits]
        self._stats = [_stats(pile, state.rules.napula) for pile in state.pile_bits]
        self._score = b']],"score":[%d,%d],"scope":[' % state.score
        place = b'],"dealer":%d,"position":"%b","deal":%d,"play":'
        self._places = [
            place % (state.dealer, POSITIONS[(seat - state.dealer - 1) % 4].encode(), state.deal) for seat in range(4)
        ]

    def hello(self) -> bytes:
        return _line({"type": "hello", "protocol": PROTOCOL, "game": "scopa", "rules": self.match.rules._asdict()})

    def notices(self, seat: int) -> bytes:
        notices, self._notices[seat] = self._notices[seat], b""
        return notices

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        state, seat = self._state, self.seat
        hands = state.hand_bits
        return _TURN % (
            self.notices(seat),
            time_ms,
            bank_ms,
            seat,
            _names(hands[seat]),
            *[hand.bit_count() for hand in hands],
            _names(state.table_bits),
            *self._piles,
            self._score,
            *state.scope,
            self._places[seat],
            state.rules.plays_per_deal - state.cards_remaining + 1,
            *self._stats,
            b"null" if state.last_capture is None else b"%d" % state.last_capture,
            self._recent(seat),
            self._legal(hands[seat]),
        )

    def _recent(self, seat: int) -> bytes:
        recent = self._played[self._told[seat] :]
        self._told[seat] = len(self._played)
        return b",".join(recent)

    def _legal(self, hand: int) -> bytes:
        table, rules = self._state.table_bits, self._state.rules
        plays = []
        for card in numbers_in(hand):
            for take in takes(table, card, rules):
                plays.append(_TAKING[card] + _names(take) + b"]}" if take else _LAID[card])
        return b",".join(plays)

    def reply(self, line: bytes) -> None:
        state, seat = self._state, self.seat
        play = _replies.get(line)
        if play is None:
            play = _parse(line)
            if len(_replies) < _KNOWN_REPLIES and len(line) < 100:
                _replies[line] = play
        card, take = play
        allowed = takes(state.table_bits, card, state.rules)
        if take < 0 and len(allowed) == 1:
            take = allowed[0]
        if take not in allowed or not state.hand_bits[seat] >> card & 1:
            self._refuse(card, take, allowed)
        state.apply(card, take)
        self._played.append(_PLAYED[40 * seat + card] + _names(take) + b"]}")
        self.seat = state.seat
        if state.cards_remaining == 0:
            self._end_deal()
        elif take:
            pile = state.pile_bits[seat % 2]
            self._piles[seat % 2] = _names(pile)
            self._stats[seat % 2] = _stats(pile, state.rules.napula)

    def _refuse(self, card: int, take: int, allowed: list[int]) -> None:
        state = self._state
        play = Play(CARDS[card], CardSet.from_bits(allowed[0] if take < 0 else take))
        check_play(play, state.hands[self.seat], state.table, state.rules)
        choices = " or ".join([str(CardSet.from_bits(choice)) for choice in allowed])
        raise IllegalPlay(f'played {play.card} without "take", but must choose {choices}')

    def _end_deal(self) -> None:
        points = [team._asdict() for team in self.match.end_deal()]
        rest = b'],"points":%b,"score":[%d,%d]}\n' % (msgspec.json.encode(points), *self.match.score)
        for seat in range(4):
            self._notices[seat] += b'{"type":"deal_end","recent":[' + self._recent(seat) + rest
        if self.match.winner is None:
            self._begin(self.match.state)
        else:
            self._end_match()

    def forfeit(self, seat: int) -> None:
        self.match.forfeit(seat)
        self._end_match()

    def _end_match(self) -> None:
        match = self.match
        self.seat = -1
        line = _line({"type": "match_end", "winner": match.winner, "score": match.score, "reason": match.reason})
        self._notices = [notices + line for notices in self._notices]
