# cython: boundscheck=False, wraparound=False
"""A match spoken in protocol version 1.

`GameState.view` says readably what a turn holds. This builds the same bytes from pieces encoded beforehand,
many times faster, and a test holds the two equal.
"""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from arena.scopa import buffers
from arena.scopa.captures import IllegalPlay, check_play, ranks_that_may_take, takes
from arena.scopa.cards import CARDS, CardSet, Play
from arena.scopa.match import Match
from arena.scopa.pieces import BYTE_NAMES, NUMBERS, PLAYED, POINTS_JSON, TAKING
from arena.scopa.rules import Rules
from arena.scopa.scoring import best_value, count_cards, count_coins, has_settebello, napula_points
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


def put_names(text: bytearray, at: int, bits: int) -> int:
    """The inside of a JSON list of cards. Like each `put`, it returns where it ends."""
    comma = 0
    for place in range(5):
        value = bits >> 8 * place & 255
        if value:
            at = buffers.put(text, at, _BYTE_NAMES[comma + 256 * place + value])
            comma = 5 * 256
    return at


def put_play(text: bytearray, at: int, opening: bytes, take: int) -> int:
    """A play and a comma."""
    return buffers.put(text, put_names(text, buffers.put(text, at, opening), take), b"]},")


def _put_field(text: bytearray, at: int, before: bytes, number: int) -> int:
    return buffers.put(text, buffers.put(text, at, before), _NUMBERS[number])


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
        self._napula_counts = match.rules.napula
        self._text, self._played = bytearray(), bytearray()
        self._begin(match.state)

    def _begin(self, state: GameState) -> None:
        self._state = state
        self.seat = state.seat
        self._played_end = 0
        for seat, card, take in state.moves:
            self._note_play(seat, card, take)
        self._told = [0, 0, 0, 0]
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
        self._sizes = [hand.bit_count() for hand in [*state.hand_bits, 0, 0][:4]]
        self._stock = state.stock
        stock = b',"stock":%d' % state.stock if state.rules.has_stock else b""
        self._score = b']]%b,"score":[%d,%d],"scope":[' % (stock, *state.score)

    def _encode_pile(self, team: int) -> None:
        pile, text = self._state.pile_bits[team], self._text
        self._piles[team] = buffers.cut(text, 0, put_names(text, 0, pile))
        at = _put_field(text, 0, b'{"cards":', count_cards(pile))
        at = _put_field(text, at, b',"coins":', count_coins(pile))
        at = buffers.put(text, at, b',"settebello":true' if has_settebello(pile) else b',"settebello":false')
        for suit in range(4):
            at = _put_field(text, at, b"," if suit else b',"primiera":[', best_value(pile >> suit))
        at = _put_field(text, at, b'],"napula":', napula_points(pile) if self._napula_counts else 0)
        self._stats[team] = buffers.cut(text, 0, buffers.put(text, at, b"}"))

    def hello(self) -> bytes:
        return hello_line(self.match.rules)

    def notices(self, seat: int) -> bytes:
        notices, self._notices[seat] = self._notices[seat], b""
        return notices

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        state, seat = self._state, self.seat
        hand = state.hand_bits[seat]
        if time_ms != self._time_ms or bank_ms != self._bank_ms:
            self._time_ms, self._bank_ms = time_ms, bank_ms
            self._clock = b'{"type":"turn","time_ms":%d,"bank_ms":%d,"view":{"seat":' % (time_ms, bank_ms)
        text = self._text
        at = buffers.put(text, 0, self.notices(seat)) if self._notices[seat] else 0
        at = _put_field(text, at, self._clock, seat)
        at = put_names(text, buffers.put(text, at, b',"hand":['), hand)
        for other in range(self._players):
            at = _put_field(text, at, b"," if other else b'],"hand_sizes":[', self._sizes[other])
        at = put_names(text, buffers.put(text, at, b'],"table":['), state.table_bits)
        for team in range(2):
            at = buffers.put(text, buffers.put(text, at, b"],[" if team else b'],"captured":[['), self._piles[team])
        at = _put_field(text, at, self._score, state.scope[0])
        at = _put_field(text, at, b",", state.scope[1])
        at = _put_field(text, at, self._places[seat], self._plays_per_deal - state.cards_remaining + 1)
        for team in range(2):
            at = buffers.put(text, buffers.put(text, at, b"," if team else b',"stats":['), self._stats[team])
        at = buffers.put(text, at, b'],"last_capture":')
        at = buffers.put(text, at, b"null" if state.last_capture is None else _NUMBERS[state.last_capture])
        at = buffers.put(text, buffers.put(text, at, b',"recent":['), self._recent(seat))
        at = self._put_legal(text, buffers.put(text, at, b']},"legal":['), hand)
        return buffers.cut(text, 0, buffers.put(text, at - 1, b"]}\n"))  # over the last comma

    def _recent(self, seat: int) -> bytes:
        start, end = self._told[seat], self._played_end
        self._told[seat] = end
        return buffers.cut(self._played, start, end - 1) if end > start else b""

    def _note_play(self, seat: int, card: int, take: int) -> None:
        self._played_end = put_play(self._played, self._played_end, _PLAYED[40 * seat + card], take)

    def _put_legal(self, text: bytearray, at: int, hand: int) -> int:
        table, rules = self._state.table_bits, self._state.rules
        may_take = ranks_that_may_take(table)
        for card in range(40):
            if not hand >> card & 1:
                continue
            if may_take >> card // 4 & 1:
                for take in takes(table, card, rules):
                    at = put_play(text, at, _TAKING[card], take)
            else:
                at = put_play(text, at, _TAKING[card], 0)
        return at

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
        self._note_play(seat, card, take)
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
        first, second = self.match.end_deal()
        rest = b'],"points":%b,"score":[%d,%d]}\n' % (POINTS_JSON % (*first, *second), *self.match.score)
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
        ending = {"type": "match_end", "winner": match.winner, "score": match.score, "reason": match.reason}
        line = _line(ending | {"places": (2, 1) if match.winner else (1, 2)})
        self._notices = [notices + line for notices in self._notices]
