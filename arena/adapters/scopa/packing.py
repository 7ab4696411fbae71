"""A match's deals in about 100 bytes each.

A deal is: its dealer, plus 4 if it was played to its end; each seat's hand as a 5-byte bitmap, and then its
later hands if there is a stock (the table is the rest); if it was ended, each team's six points; a length; and the
plays, each a card number plus 128 followed by the numbers of the cards it took. Reading applies no rules, so
`arena verify` checks what was really stored.
"""

from collections.abc import Iterable, Iterator

from arena.scopa import DECK, CardSet, DealRecord, Layout, Points, Rules

_ENDED = 4
_PLAYED = 128


def pack_deals(deals: Iterable[DealRecord]) -> bytes:
    packed = bytearray()
    for layout, moves, points in deals:
        packed.append(layout.dealer + (_ENDED if points else 0))
        for hands in (layout.hands, *layout.redeals):
            for hand in hands:
                packed += hand.bits.to_bytes(5)
        if points:
            packed.extend(points[0] + points[1])
        length_at = len(packed)
        packed.append(0)
        for _, card, take in moves:
            packed.append(_PLAYED + card)
            number = 0
            while take:
                if take & 1:
                    packed.append(number)
                take, number = take >> 1, number + 1
        packed[length_at] = len(packed) - length_at - 1
    return bytes(packed)


def split_deals(packed: bytes, rules: Rules) -> Iterator[tuple[int, bytes, bytes, bytes]]:
    """Each deal's dealer, hands, points (twelve bytes, or none after a forfeit) and plays, still packed."""
    start, header = 0, 1 + 5 * rules.plays_per_deal // rules.cards_per_hand
    while start < len(packed):
        length_at = start + header + (12 if packed[start] & _ENDED else 0)
        end = length_at + 1 + packed[length_at]
        hands, points = packed[start + 1 : start + header], packed[start + header : length_at]
        yield packed[start] % 4, hands, points, packed[length_at + 1 : end]
        start = end


def unpack_deals(packed: bytes, rules: Rules) -> list[DealRecord]:
    return [
        DealRecord(
            _layout(dealer, hands, rules.players),
            _moves(dealer, plays, rules.players),
            (Points(*points[:6]), Points(*points[6:])) if points else None,
        )
        for dealer, hands, points, plays in split_deals(packed, rules)
    ]


def _layout(dealer: int, packed: bytes, players: int) -> Layout:
    bits = [int.from_bytes(packed[start : start + 5]) for start in range(0, len(packed), 5)]
    hands = tuple(map(CardSet.from_bits, bits))
    layout = Layout(dealer, hands[:players], CardSet.from_bits(DECK.bits & ~sum(bits)))
    redeals = tuple(hands[start : start + players] for start in range(players, len(hands), players))
    return layout.with_redeals(redeals) if redeals else layout


def _moves(dealer: int, packed: bytes, players: int) -> list[tuple[int, int, int]]:
    moves: list[tuple[int, int, int]] = []
    for byte in packed:
        if byte >= _PLAYED:
            moves.append(((dealer + 1 + len(moves)) % players, byte - _PLAYED, 0))
        else:
            seat, card, take = moves[-1]
            moves[-1] = (seat, card, take | 1 << byte)
    return moves
