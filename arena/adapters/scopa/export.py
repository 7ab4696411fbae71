"""A match's deals and plays, as tidy rows."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from arena.adapters.scopa.packing import unpack_deals
from arena.game.records import PlayedMatch
from arena.scopa import CardSet, Rules
from arena.scopa.captures import is_scopa, table_after
from arena.scopa.cards import NAMES


class DealRow(NamedTuple):
    """One team's side of a deal. The points are None if a forfeit cut the deal short."""

    match: str
    deal: int
    team: int
    rated: bool
    bot: str
    partner: str
    dealer: int
    hand: str
    partner_hand: str
    table: str
    scope: int | None
    cards: int | None
    coins: int | None
    settebello: int | None
    primiera: int | None
    napula: int | None
    total: int | None


class PlayRow(NamedTuple):
    match: str
    deal: int
    play: int
    rated: bool
    seat: int
    bot: str
    table: str
    card: str
    take: str
    scopa: bool


def deal_row_type(rules: Rules) -> Any:
    """With two players, the partner's columns are left out."""
    if rules.players == 4:
        return DealRow
    columns = [(name, kind) for name, kind in DealRow.__annotations__.items() if "partner" not in name]
    return NamedTuple("DealRow", columns)


def deal_rows(matches: Iterable[PlayedMatch], rules: Rules) -> Iterator[tuple[object, ...]]:
    for match in matches:
        match_id, rated, names = match.id, match.rated, match.names
        for number, ((dealer, hands, table), _, points) in enumerate(unpack_deals(match.packed, rules), 1):
            for team in (0, 1):
                cards = map(str, (*hands[team::2], table))
                scored = (*points[team], points[team].total) if points else (None,) * 7
                yield match_id, number, team, rated, *names[team::2], dealer, *cards, *scored


def play_rows(matches: Iterable[PlayedMatch], rules: Rules) -> Iterator[PlayRow]:
    last = rules.plays_per_deal
    for match in matches:
        match_id, rated, names = match.id, match.rated, match.names
        for number, deal in enumerate(unpack_deals(match.packed, rules), 1):
            table = deal.layout.table.bits
            for play, (seat, card, take) in enumerate(deal.moves, 1):
                scopa = is_scopa(table, card, take, play == last, rules)
                place = (match_id, number, play, rated, seat, names[seat])
                yield PlayRow(*place, _text(table), NAMES[card], _text(take), scopa)
                table = table_after(table, card, take)


@lru_cache(maxsize=2048)
def _text(cards: int) -> str:
    return str(CardSet.from_bits(cards))
