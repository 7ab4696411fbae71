"""What a finished duel shows: the verdict, where the points came from, and the deals that swung most."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from arena.games.scopa.packing import split_deals
from arena.scopa import GameState, Play, Points, Rules
from arena.scopa.forfeits import conceded_points
from arena.store.bots import NEVER_PLAYED
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import BotRecord, StoredMatch, match_id
from arena.tournament.duel import Duel, Outcome

_SWINGS_EACH_WAY = 2


class Side(Struct):
    bot: str
    version: str
    wins: int
    points: dict[str, float]
    """Means per deal, by item."""
    forfeits: int
    first_forfeit: str | None
    fault: str | None
    """The kind and message of its first forfeit."""
    benched: str | None


class Decision(Struct):
    match: str
    card: str
    take: list[str]


class Swing(Struct):
    """A deal that went differently in the two halves of a pair, at the first play where the bots disagreed."""

    points: int
    """A's points less B's, over both playings of the deal."""
    deal: int
    play: int
    seat: int
    hand: list[str]
    table: list[str]
    a: Decision
    b: Decision


class Review(Struct):
    verdict: Outcome
    elo: float | None
    """A's rating less B's; None where forfeits leave it unknown."""
    low: float | None
    high: float | None
    margin: float
    matches: int
    counted: int
    """The matches in the test, which are all of them."""
    a: Side
    b: Side
    swings: list[Swing]
    protection: str
    folder: str

    def meets(self, requirement: str) -> bool:
        allowed = {"stronger": ("stronger",), "not-weaker": ("stronger", "equal")}[requirement]
        return self.verdict in allowed and not self.a.forfeits


class _Gap(NamedTuple):
    points: int
    pair: int
    deal: int


def review_duel(duel: Duel, folder: Path) -> Review:
    with Database.open(folder) as database, reporting_damage(folder):
        a, b = (database.bots[side.id] for side in duel.sides)
        means, gaps = _tally(database, duel.counted, a)
        gains = heapq.nlargest(_SWINGS_EACH_WAY, (gap for gap in gaps if gap.points > 0))
        losses = heapq.nsmallest(_SWINGS_EACH_WAY, (gap for gap in gaps if gap.points < 0))
        verdict = "forfeits" if a.benched or b.benched else duel.outcome
        counted = 2 * len(duel.counted)
        elo, low, high = (None, None, None) if verdict == "forfeits" else duel.test.estimate()
        return Review(
            verdict,
            elo,
            low,
            high,
            duel.test.margin,
            duel.matches,
            counted,
            _side(database, duel, a, duel.wins, means[:6]),
            _side(database, duel, b, counted - duel.wins, means[6:]),
            [_swing(database, gap, a) for gap in (*gains, *losses)],
            database.settings.protection,
            str(folder),
        )


def _halves(database: Database, pair: int) -> list[StoredMatch]:
    return [database.match(match_id(pair, half)) for half in (0, 1)]


def _points(match: StoredMatch, a: BotRecord) -> Iterator[bytes]:
    """Each deal's twelve items, A's first; none for a deal that a forfeit cut short."""
    for _, _, points, _ in split_deals(match.packed_deals):
        yield points if match.seats[0] == a else points[6:] + points[:6]


def _conceded(match: StoredMatch, a: BotRecord, rules: Rules) -> bytes:
    won, lost = bytes(conceded_points(rules, match.deals[-1], match.winner)), bytes(6)
    return won + lost if match.seats[match.winner] == a else lost + won


def _tally(database: Database, pairs: list[int], a: BotRecord) -> tuple[list[float], list[_Gap]]:
    """The mean of each of the twelve items, and A's lead on each deal that both halves reached."""
    items, gaps = bytearray(), []
    for pair in pairs:
        halves = _halves(database, pair)
        first, second = (list(_points(match, a)) for match in halves)
        items += b"".join(
            points or _conceded(match, a, database.settings.rules)
            for match, deals in zip(halves, (first, second), strict=True)
            for points in deals
        )
        for deal, both in enumerate(zip(first, second, strict=False), 1):
            if all(both):
                gaps.append(_Gap(sum(sum(points[:6]) - sum(points[6:]) for points in both), pair, deal))
    deals = max(len(items) // 12, 1)
    return [sum(items[item::12]) / deals for item in range(12)], gaps


def _side(database: Database, duel: Duel, bot: BotRecord, wins: int, means: list[float]) -> Side:
    first = match_id(*duel.first_forfeit[bot.id]) if bot.id in duel.first_forfeit else None
    fault = database.match(first).fault if first else None
    points = {item: round(mean, 4) for item, mean in zip(Points._fields, means, strict=True)}
    described = f"{fault.kind}: {fault.message}" if fault else None
    benched = None if (bot.benched or "").startswith(NEVER_PLAYED) else bot.benched  # its forfeits tell that story
    return Side(bot.name, bot.version, wins, points, duel.forfeits[bot.id], first, described, benched)


def _swing(database: Database, gap: _Gap, a: BotRecord) -> Swing:
    halves = _halves(database, gap.pair)
    state, plays = _first_difference(halves, gap.deal, database.settings.rules)
    decisions = [
        Decision(match.id, str(play.card), play.take.names()) for match, play in zip(halves, plays, strict=True)
    ]
    if halves[0].seats[state.seat] != a:
        decisions.reverse()
    hand, table = state.hands[state.seat].names(), state.table.names()
    return Swing(gap.points, gap.deal, len(state.moves) + 1, state.seat, hand, table, *decisions)


def _first_difference(halves: list[StoredMatch], number: int, rules: Rules) -> tuple[GameState, list[Play]]:
    first, second = (match.deals[number - 1] for match in halves)
    state = GameState(rules, *first.layout)
    for one, other in zip(first.plays, second.plays, strict=True):
        if one != other:
            return state, [Play(one.card, one.take), Play(other.card, other.take)]
        state.play(Play(one.card, one.take))
    raise ValueError(f"deal {number} of match {halves[0].id} has the same plays as its mirror, and other points")
