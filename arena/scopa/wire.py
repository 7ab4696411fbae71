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
from arena.scopa.pieces import BYTE_NAMES, LAID, NUMBERS, PLAYED, TAKING
from arena.scopa.scoring import pile_stats
from arena.scopa.state import GameState
from arena.scopa.view import POSITIONS

PROTOCOL = 1


class MalformedReply(ValueError):
    """A line that is not a play at all."""


class Reply(msgspec.Struct):
    card: str
    take: list[str] | None = None


_decode_reply = msgspec.json.Decoder(Reply).decode
# Bound again so that wire.pxd can give them types.
_BYTE_NAMES, _NUMBERS = BYTE_NAMES, NUMBERS
_LAID, _TAKING, _PLAYED = LAID, TAKING, PLAYED
_KNOWN_REPLIES = 20_000
_replies: dict[bytes, tuple[int, int]] = {}


def _line(message: dict[str, object]) -> bytes:
    return msgspec.json.encode(message) + b"\n"


def _add_names(pieces: list[bytes], bits: int) -> None:
    """Add the inside of a JSON list of cards."""
    comma = 0
    for place in range(5):
        value = bits >> 8 * place & 255
        if value:
            pieces.append(_BYTE_NAMES[comma + 256 * place + value])
            comma = 5 * 256


def _play(opening: bytes, take: int) -> bytes:
    pieces = [opening]
    _add_names(pieces, take)
    pieces.append(b"]}")
    return b"".join(pieces)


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

    malformed = MalformedReply
    illegal = IllegalPlay

    def __init__(self, match: Match, seeds: Sequence[int]) -> None:
        self.match = match
        self._notices = [_line({"type": "match_start", "seat": seat, "seed": seeds[seat]}) for seat in range(4)]
        self._time_ms = self._bank_ms = -1
        self._plays_per_deal = match.rules.plays_per_deal
        self._begin(match.state)

    def _begin(self, state: GameState) -> None:
        self._state = state
        self.seat = state.seat
        self._played = [_play(_PLAYED[40 * seat + card], take) for seat, card, take in state.moves]
        self._told = [0, 0, 0, 0]
        self._sizes = [hand.bit_count() for hand in state.hand_bits]
        self._piles, self._stats = [b"", b""], [b"", b""]
        for team in (0, 1):
            self._encode_pile(team)
        self._score = b']],"score":[%d,%d],"scope":[' % state.score
        place = b'],"dealer":%d,"position":"%b","deal":%d,"play":'
        self._places = [
            place % (state.dealer, POSITIONS[(seat - state.dealer - 1) % 4].encode(), state.deal) for seat in range(4)
        ]

    def _encode_pile(self, team: int) -> None:
        pile = self._state.pile_bits[team]
        pieces: list[bytes] = []
        _add_names(pieces, pile)
        self._piles[team] = b"".join(pieces)
        cards, coins, settebello, primiera, napula = pile_stats(pile, self._state.rules.napula)
        pieces = [b'{"cards":', _NUMBERS[cards], b',"coins":', _NUMBERS[coins], b',"settebello":']
        pieces += (b"true" if settebello else b"false", b',"primiera":[', _NUMBERS[primiera[0]], b",")
        pieces += (_NUMBERS[primiera[1]], b",", _NUMBERS[primiera[2]], b",", _NUMBERS[primiera[3]])
        pieces += (b'],"napula":', _NUMBERS[napula], b"}")
        self._stats[team] = b"".join(pieces)

    def hello(self) -> bytes:
        return _line({"type": "hello", "protocol": PROTOCOL, "game": "scopa", "rules": self.match.rules._asdict()})

    def notices(self, seat: int) -> bytes:
        notices, self._notices[seat] = self._notices[seat], b""
        return notices

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        state, seat = self._state, self.seat
        hand, sizes = state.hand_bits[seat], self._sizes
        if time_ms != self._time_ms or bank_ms != self._bank_ms:
            self._time_ms, self._bank_ms = time_ms, bank_ms
            self._clock = b'{"type":"turn","time_ms":%d,"bank_ms":%d,"view":{"seat":' % (time_ms, bank_ms)
        pieces = [self.notices(seat), self._clock, _NUMBERS[seat], b',"hand":[']
        _add_names(pieces, hand)
        pieces += (b'],"hand_sizes":[', _NUMBERS[sizes[0]], b",", _NUMBERS[sizes[1]], b",")
        pieces += (_NUMBERS[sizes[2]], b",", _NUMBERS[sizes[3]], b'],"table":[')
        _add_names(pieces, state.table_bits)
        pieces += (b'],"captured":[[', self._piles[0], b"],[", self._piles[1], self._score)
        pieces += (_NUMBERS[state.scope[0]], b",", _NUMBERS[state.scope[1]], self._places[seat])
        pieces += (_NUMBERS[self._plays_per_deal - state.cards_remaining + 1], b',"stats":[')
        pieces += (self._stats[0], b",", self._stats[1], b'],"last_capture":')
        pieces += (b"null" if state.last_capture is None else _NUMBERS[state.last_capture], b',"recent":[')
        pieces += (self._recent(seat), b']},"legal":[')
        self._add_legal(pieces, hand)
        pieces[-1] = b"]}\n"  # in place of the last comma
        return b"".join(pieces)

    def _recent(self, seat: int) -> bytes:
        recent = self._played[self._told[seat] :]
        self._told[seat] = len(self._played)
        return b",".join(recent)

    def _add_legal(self, pieces: list[bytes], hand: int) -> None:
        """Add each legal play and a comma."""
        table, rules = self._state.table_bits, self._state.rules
        for card in range(40):
            if hand >> card & 1:
                for take in takes(table, card, rules):
                    pieces.append(_play(_TAKING[card], take) if take else _LAID[card])
                    pieces.append(b",")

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
        self._played.append(_play(_PLAYED[40 * seat + card], take))
        self._sizes[seat] -= 1
        self.seat = state.seat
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
