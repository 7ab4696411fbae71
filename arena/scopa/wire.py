"""A match spoken in protocol version 1.

`GameState.view` says readably what a turn holds. This builds the same bytes from pieces encoded beforehand,
many times faster, and a test holds the two equal.
"""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from arena.scopa.captures import IllegalPlay, check_play, takes
from arena.scopa.cards import CARDS, CardSet, Play
from arena.scopa.match import Match
from arena.scopa.pieces import BYTE_NAMES, NUMBERS, PLAYED, TAKING
from arena.scopa.rules import Rules
from arena.scopa.scoring import pile_stats
from arena.scopa.state import GameState
from arena.scopa.view import position_of

PROTOCOL = 1


class MalformedReply(ValueError):
    """A line that is not a play at all."""


class Reply(msgspec.Struct):
    card: str
    take: list[str] | None = None


_decode_reply = msgspec.json.Decoder(Reply).decode
# Bound again so that wire.pxd can give them types.
_BYTE_NAMES, _NUMBERS = BYTE_NAMES, NUMBERS
_TAKING, _PLAYED = TAKING, PLAYED
_KNOWN_REPLIES = 20_000
_replies: dict[bytes, tuple[int, int]] = {}


def _line(message: dict[str, object]) -> bytes:
    return msgspec.json.encode(message) + b"\n"


def hello_line(rules: Rules) -> bytes:
    return _line({"type": "hello", "protocol": PROTOCOL, "game": "scopa", "rules": rules.options()})


def _add_names(text: bytearray, bits: int) -> None:
    """Add the inside of a JSON list of cards."""
    comma = 0
    for place in range(5):
        value = bits >> 8 * place & 255
        if value:
            text.extend(_BYTE_NAMES[comma + 256 * place + value])
            comma = 5 * 256


def _add_play(text: bytearray, opening: bytes, take: int) -> None:
    """Add a play and a comma."""
    text.extend(opening)
    _add_names(text, take)
    text.extend(b"]},")


def _add_field(text: bytearray, before: bytes, number: int) -> None:
    text.extend(before)
    text.extend(_NUMBERS[number])


def _cut(text: bytearray, start: int, end: int) -> bytes:
    return bytes(text[start:end])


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
    """The referee's `Game` for Scopa. `seeds` are what each seat is told in `match_start`; spare ones are ignored."""

    malformed = MalformedReply
    illegal = IllegalPlay

    def __init__(self, match: Match, seeds: Sequence[int]) -> None:
        self.match = match
        self._players = match.rules.players
        self._notices = [
            _line({"type": "match_start", "seat": seat, "seed": seeds[seat]}) for seat in range(self._players)
        ]
        self._time_ms = self._bank_ms = -1
        self._plays_per_deal = match.rules.plays_per_deal
        self._begin(match.state)

    def _begin(self, state: GameState) -> None:
        self._state = state
        self.seat = state.seat
        # One buffer for the whole deal: growing a new one for each turn would cost more than filling it.
        self._text = bytearray()
        self._played = bytearray()
        for seat, card, take in state.moves:
            _add_play(self._played, _PLAYED[40 * seat + card], take)
        self._told = [0] * self._players
        self._note_hands()
        self._piles, self._stats = [b"", b""], [b"", b""]
        for team in (0, 1):
            self._encode_pile(team)
        place = b'],"dealer":%d,"position":"%b","deal":%d,"play":'
        self._places = [
            place % (state.dealer, position_of(seat, state.dealer, self._players).encode(), state.deal)
            for seat in range(self._players)
        ]

    def _note_hands(self) -> None:
        """Encode what changes when hands are dealt."""
        state = self._state
        self._sizes = [hand.bit_count() for hand in state.hand_bits]
        self._stock = state.stock
        stock = b',"stock":%d' % state.stock if state.rules.has_stock else b""
        self._score = b']]%b,"score":[%d,%d],"scope":[' % (stock, *state.score)

    def _encode_pile(self, team: int) -> None:
        pile, text = self._state.pile_bits[team], self._text
        start = len(text)
        _add_names(text, pile)
        self._piles[team] = _cut(text, start, len(text))
        cards, coins, settebello, primiera, napula = pile_stats(pile, self._state.rules.napula)
        start = len(text)
        _add_field(text, b'{"cards":', cards)
        _add_field(text, b',"coins":', coins)
        text.extend(b',"settebello":true' if settebello else b',"settebello":false')
        for suit in range(4):
            _add_field(text, b"," if suit else b',"primiera":[', primiera[suit])
        _add_field(text, b'],"napula":', napula)
        text.extend(b"}")
        self._stats[team] = _cut(text, start, len(text))

    def hello(self) -> bytes:
        return hello_line(self.match.rules)

    def notices(self, seat: int) -> bytes:
        notices, self._notices[seat] = self._notices[seat], b""
        return notices

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        state, seat = self._state, self.seat
        hand, sizes = state.hand_bits[seat], self._sizes
        if time_ms != self._time_ms or bank_ms != self._bank_ms:
            self._time_ms, self._bank_ms = time_ms, bank_ms
            self._clock = b'{"type":"turn","time_ms":%d,"bank_ms":%d,"view":{"seat":' % (time_ms, bank_ms)
        text = self._text
        start = len(text)
        text.extend(self.notices(seat))
        _add_field(text, self._clock, seat)
        text.extend(b',"hand":[')
        _add_names(text, hand)
        for other in range(self._players):
            _add_field(text, b"," if other else b'],"hand_sizes":[', sizes[other])
        text.extend(b'],"table":[')
        _add_names(text, state.table_bits)
        for team in range(2):
            text.extend(b"],[" if team else b'],"captured":[[')
            text.extend(self._piles[team])
        _add_field(text, self._score, state.scope[0])
        _add_field(text, b",", state.scope[1])
        _add_field(text, self._places[seat], self._plays_per_deal - state.cards_remaining + 1)
        for team in range(2):
            text.extend(b"," if team else b',"stats":[')
            text.extend(self._stats[team])
        text.extend(b'],"last_capture":')
        text.extend(b"null" if state.last_capture is None else _NUMBERS[state.last_capture])
        text.extend(b',"recent":[')
        text.extend(self._recent(seat))
        text.extend(b']},"legal":[')
        self._add_legal(text, hand)
        text[-1] = ord("]")  # in place of the last comma
        text.extend(b"}\n")
        return _cut(text, start, len(text))

    def _recent(self, seat: int) -> bytes:
        start, end = self._told[seat], len(self._played)
        self._told[seat] = end
        return _cut(self._played, start, end - 1) if end > start else b""

    def _add_legal(self, text: bytearray, hand: int) -> None:
        table, rules = self._state.table_bits, self._state.rules
        for card in range(40):
            if hand >> card & 1:
                for take in takes(table, card, rules):
                    _add_play(text, _TAKING[card], take)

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
        hand = state.hand_bits[seat]
        if take not in allowed or not hand >> card & 1:
            self._refuse(card, take, allowed)
        state.apply(card, take)
        _add_play(self._played, _PLAYED[40 * seat + card], take)
        self._sizes[seat] -= 1
        self.seat = state.seat
        if state.stock != self._stock:
            self._note_hands()
        if state.cards_remaining == 0:
            self._end_deal()
        elif take:
            self._encode_pile(seat % 2)

    def _refuse(self, card: int, take: int, allowed: list[int]) -> None:
        state = self._state
        play = Play(CARDS[card], CardSet.from_bits(allowed[0] if take < 0 else take))
        check_play(play, state.hands[self.seat], state.table, state.rules)
        choices = " or ".join([str(CardSet.from_bits(choice)) for choice in allowed])
        raise IllegalPlay(f'played {play.card} without "take", but must choose {choices}')

    def _end_deal(self) -> None:
        points = [team._asdict() for team in self.match.end_deal()]
        rest = b'],"points":%b,"score":[%d,%d]}\n' % (msgspec.json.encode(points), *self.match.score)
        for seat in range(self._players):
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
