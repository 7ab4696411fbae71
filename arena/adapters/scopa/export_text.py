"""A stored match as the text that `arena export` prints. Joining pieces is many times quicker than encoding."""

from arena.adapters.scopa.packing import split_deals
from arena.scopa import buffers
from arena.scopa.captures import is_scopa, table_after
from arena.scopa.pieces import CARD_CELLS, NUMBERS, PLAYED, POINTS_JSON, SPACED_NAMES
from arena.scopa.rules import Rules
from arena.scopa.wire import put_names, put_play

_ONE = 1  # 64 bits wide when compiled, which a literal is not
# Bound again so that export_text.pxd can give them types.
_NUMBERS, _PLAYED, _CARD_CELLS, _SPACED_NAMES = NUMBERS, PLAYED, CARD_CELLS, SPACED_NAMES


def deals_json(packed: bytes, rules: Rules) -> bytes:
    text, players = bytearray(), rules.players
    at = buffers.put(text, 0, b"[")
    for dealer, hands, points, plays in split_deals(packed, rules):
        at = buffers.put(text, at, b'{"dealer":' if at == 1 else b',{"dealer":')
        at = buffers.put(text, at, _NUMBERS[dealer])
        for place in range(len(hands) // 5):
            if place % players:
                at = buffers.put(text, at, b"],[")
            else:
                at = buffers.put(
                    text, at, b',"hands":[[' if not place else b"]],[[" if place > players else b']],"redeals":[[['
                )
            at = put_names(text, at, _hand(hands, place))
        at = buffers.put(text, at, b']]],"table":[' if len(hands) > 5 * players else b']],"table":[')
        at = put_names(text, at, _first_table(hands))
        at = buffers.put(text, at, b'],"plays":[')
        seat, start = dealer, 0
        while start < len(plays):
            seat, end = (seat + 1) % players, _end_of_play(plays, start)
            at = put_play(text, at, _PLAYED[40 * seat + _card(plays, start)], _taken(plays, start, end))
            start = end
        at = buffers.put(text, at - (start > 0), b'],"points":')  # over the last comma
        at = buffers.put(text, at, POINTS_JSON % tuple(points) if points else b"null")
        at = buffers.put(text, at, b"}")
    return buffers.cut(text, 0, buffers.put(text, at, b"]"))


def deals_csv(packed: bytes, rules: Rules, match: bytes, by_team: list[bytes]) -> bytes:
    """The rows of the table of deals. `match` is the first cell, and `by_team` the cells `rated` and the bots."""
    text, at, players = bytearray(), 0, rules.players
    for number, (dealer, hands, points, _) in enumerate(split_deals(packed, rules), 1):
        for team in range(2):
            at = buffers.put(text, at, b"%b,%d,%d,%b,%d" % (match, number, team, by_team[team], dealer))
            for seat in range(team, players, 2):
                at = _put_cell(text, at, _hand(hands, seat))
            at = _put_cell(text, at, _first_table(hands))
            own = points[6 * team : 6 * team + 6]
            at = buffers.put(text, at, b",%d,%d,%d,%d,%d,%d,%d\n" % (*own, sum(own)) if own else b",,,,,,,\n")
    return buffers.cut(text, 0, at)


def plays_csv(packed: bytes, rules: Rules, match: bytes, by_seat: list[bytes]) -> bytes:
    """The rows of the table of plays. `match` is the first cell, and `by_seat` the cells `rated`, `seat` and `bot`."""
    text, at, players, last = bytearray(), 0, rules.players, rules.plays_per_deal
    for number, (dealer, hands, _, plays) in enumerate(split_deals(packed, rules), 1):
        first_cells, table, play, start = b"%b,%d," % (match, number), _first_table(hands), 0, 0
        while start < len(plays):
            play, end = play + 1, _end_of_play(plays, start)
            card, take = _card(plays, start), _taken(plays, start, end)
            at = buffers.put(text, at, first_cells)
            at = buffers.put(text, at, _NUMBERS[play])
            at = buffers.put(text, at, b",")
            at = buffers.put(text, at, by_seat[(dealer + play) % players])
            at = _put_cell(text, at, table)
            at = buffers.put(text, at, _CARD_CELLS[card])
            at = _put_cell(text, at, take)
            at = buffers.put(text, at, b",True\n" if is_scopa(table, card, take, play == last, rules) else b",False\n")
            table, start = table_after(table, card, take), end
    return buffers.cut(text, 0, at)


def _put_cell(text: bytearray, at: int, cards: int) -> int:
    """A comma, and the cards with spaces between them."""
    start = at = buffers.put(text, at, b",")
    for place in range(5):
        value = cards >> 8 * place & 255
        at = buffers.put(text, at, _SPACED_NAMES[256 * place + value])
    return at - (at > start)


def _hand(hands: bytes, place: int) -> int:
    cards = 0
    for index in range(5 * place, 5 * place + 5):
        cards = cards << 8 | hands[index]
    return cards


def _first_table(hands: bytes) -> int:
    table = (_ONE << 40) - 1
    for place in range(len(hands) // 5):
        table &= ~_hand(hands, place)
    return table


def _end_of_play(plays: bytes, start: int) -> int:
    end = start + 1
    while end < len(plays) and plays[end] < 128:
        end += 1
    return end


def _card(plays: bytes, start: int) -> int:
    card = plays[start] - 128
    if not 0 <= card < 40:
        raise ValueError(f"no card has the number {card}")
    return card


def _taken(plays: bytes, start: int, end: int) -> int:
    take = 0
    for index in range(start + 1, end):
        card = plays[index]
        if card >= 40:
            raise ValueError(f"no card has the number {card}")
        take |= _ONE << card
    return take
