"""A match's deals in about 100 bytes each.

A deal is: its dealer, plus 4 if it was played to its end; four hands as 5-byte bitmaps (the table is the
rest); if it was ended, each team's six points; a length; and the plays, each a card number plus 128 followed
by the numbers of the cards it took. Reading needs no rules, so `arena verify` checks what was really stored.
"""

from collections.abc import Iterable, Iterator

from arena.scopa import DECK, CardSet, DealRecord, Layout, Points
from arena.scopa.cards import numbers_in

_ENDED = 4
_PLAYED = 128


def pack_deals(deals: Iterable[DealRecord]) -> bytes:
    packed = bytearray()
    for layout, moves, points in deals:
        packed.append(layout.dealer + (_ENDED if points else 0))
        for hand in layout.hands:
            packed += hand.bits.to_bytes(5)
        if points:
            packed.extend(points[0] + points[1])
        plays = []
        for _, card, take in moves:
            plays.append(_PLAYED + card)
            if take:
                plays += numbers_in(take)
        packed.append(len(plays))
        packed.extend(plays)
    return bytes(packed)


def split_deals(packed: bytes) -> Iterator[tuple[int, bytes, bytes, bytes]]:
    """Each deal's dealer, hands, points (twelve bytes, or none after a forfeit) and plays, still packed."""
    start = 0
    while start < len(packed):
        length_at = start + (33 if packed[start] & _ENDED else 21)
        end = length_at + 1 + packed[length_at]
        hands, points = packed[start + 1 : start + 21], packed[start + 21 : length_at]
        yield packed[start] % 4, hands, points, packed[length_at + 1 : end]
        start = end


def unpack_deals(packed: bytes) -> list[DealRecord]:
    return [
        DealRecord(
            _layout(dealer, hands),
            _moves(dealer, plays),
            (Points(*points[:6]), Points(*points[6:])) if points else None,
        )
        for dealer, hands, points, plays in split_deals(packed)
    ]


def _layout(dealer: int, packed: bytes) -> Layout:
    hands = tuple(CardSet.from_bits(int.from_bytes(packed[start : start + 5])) for start in range(0, 20, 5))
    return Layout(dealer, hands, DECK - hands[0] - hands[1] - hands[2] - hands[3])


def _moves(dealer: int, packed: bytes) -> list[tuple[int, int, int]]:
    moves: list[tuple[int, int, int]] = []
    for byte in packed:
        if byte >= _PLAYED:
            moves.append(((dealer + 1 + len(moves)) % 4, byte - _PLAYED, 0))
        else:
            seat, card, take = moves[-1]
            moves[-1] = (seat, card, take | 1 << byte)
    return moves
