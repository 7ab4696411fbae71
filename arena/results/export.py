"""Every stored match, as JSON objects or as tidy rows. Everything streams, so memory stays flat."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from arena.games.scopa.packing import split_deals
from arena.results.privacy import without_paths
from arena.scopa import CardSet, DealRecord
from arena.scopa.captures import is_scopa, table_after
from arena.scopa.cards import NAMES
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import StoredMatch

SCHEMA = 1


class MatchRow(NamedTuple):
    match: str
    pair: str
    round: int
    rated: bool
    seat0: str
    seat1: str
    seat2: str
    seat3: str
    version0: str
    version1: str
    version2: str
    version3: str
    winner: int
    score0: int
    score1: int
    reason: str
    deals: int
    fault_seat: int | None
    fault_kind: str | None
    fault_message: str | None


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


def match_fields(match: StoredMatch) -> dict[str, Any]:
    """The object that `arena export` prints for a match. Nothing that happens later changes it."""
    return {
        "schema": SCHEMA,
        "match": match.id,
        "pair": str(match.fixture.id),
        "round": match.fixture.round,
        "seats": [bot.name for bot in match.seats],
        "versions": [bot.version for bot in match.seats],
        "winner": match.winner,
        "score": list(match.score),
        "reason": match.reason,
        "fault": _fault_fields(match),
        "deals": [_deal_fields(deal) for deal in match.deals],
    }


def _fault_fields(match: StoredMatch) -> dict[str, Any] | None:
    if match.fault is None:
        return None
    message = without_paths(match.fault.message, match.seats)
    return {"seat": match.fault.seat, "kind": match.fault.kind, "message": message}


def _deal_fields(deal: DealRecord) -> dict[str, Any]:
    return {
        "dealer": deal.layout.dealer,
        "hands": [hand.names() for hand in deal.layout.hands],
        "table": deal.layout.table.names(),
        "plays": [{"seat": seat, "card": NAMES[card], "take": _text(take).split()} for seat, card, take in deal.moves],
        "points": deal.points and [points._asdict() for points in deal.points],
    }


def match_objects(database: Database) -> Iterator[dict[str, Any]]:
    with reporting_damage(database.folder):
        yield from map(match_fields, database.matches())


def match_rows(database: Database) -> Iterator[MatchRow]:
    with reporting_damage(database.folder):
        for match in database.matches():
            place = (match.id, str(match.fixture.id), match.fixture.round, _rated(match))
            bots = [bot.name for bot in match.seats] + [bot.version for bot in match.seats]
            result = (match.winner, *match.score, match.reason, len(list(split_deals(match.packed_deals))))
            fault = _fault_fields(match)
            yield MatchRow._make((*place, *bots, *result, *(fault.values() if fault else (None,) * 3)))


def deal_rows(database: Database) -> Iterator[DealRow]:
    with reporting_damage(database.folder):
        for match in database.matches():
            for number, ((dealer, hands, table), _, points) in enumerate(match.deals, 1):
                for team in (0, 1):
                    bots = [bot.name for bot in match.seats[team::2]]
                    cards = map(str, (*hands[team::2], table))
                    scored = (*points[team], points[team].total) if points else (None,) * 7
                    yield DealRow._make((match.id, number, team, _rated(match), *bots, dealer, *cards, *scored))


def play_rows(database: Database) -> Iterator[PlayRow]:
    rules = database.settings.rules
    with reporting_damage(database.folder):
        for match in database.matches():
            match_id, rated = match.id, _rated(match)
            for number, deal in enumerate(match.deals, 1):
                table = deal.layout.table.bits
                for play, (seat, card, take) in enumerate(deal.moves, 1):
                    scopa = is_scopa(table, card, take, play == rules.plays_per_deal, rules)
                    bot = match.seats[seat].name
                    yield PlayRow(
                        match_id, number, play, rated, seat, bot, _text(table), NAMES[card], _text(take), scopa
                    )
                    table = table_after(table, card, take)


def _rated(match: StoredMatch) -> bool:
    return all(bot.rated for bot in match.seats)


@lru_cache(maxsize=2048)
def _text(cards: int) -> str:
    return str(CardSet.from_bits(cards))
