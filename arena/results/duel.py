"""What a finished duel shows: the verdict, where it was won, and the first bot's worst plays."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from msgspec import Struct

from arena.game.hosted import HostedGame
from arena.review.mistakes import Mistake, glaring_mistakes
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import BotRecord, StoredMatch
from arena.tournament.duel import Duel, DuelVerdict


class Side(Struct):
    bot: str
    version: str
    wins: int
    points: dict[str, float]
    """Means per deal, by item, in a game that has items."""
    forfeits: int
    first_forfeit: str | None
    fault: str | None
    """The kind and message of its first forfeit."""
    benched: str | None


class DuelResult(Struct):
    verdict: DuelVerdict
    elo: float | None
    """A's rating less B's; None where forfeits leave it unknown."""
    low: float | None
    high: float | None
    margin: float
    matches: int
    counted: int
    """The matches in the test, which are all but the repeats."""
    a: Side
    b: Side
    mistakes: list[Mistake]
    """A few of A's worst plays, in a game that has a judge."""
    protection: str
    folder: str
    game: str
    draws: int
    lead: float | None
    """A's mean lead in points, in a game that has them."""
    lead_low: float | None
    """Its 95% interval, in a game that is ranked by score."""
    lead_high: float | None
    ranked_by: str
    margin_in_points: float | None
    """The smallest lead that matters, in a game that is ranked by score."""

    def meets(self, requirement: str) -> bool:
        allowed = {"stronger": ("stronger",), "not-weaker": ("stronger", "equal")}[requirement]
        return self.verdict in allowed and not self.a.forfeits


def result_of(duel: Duel, folder: Path, game: HostedGame) -> DuelResult:
    """`game` has its rules, which the judge needs."""
    with Database.open(folder) as database, reporting_damage(folder):
        a, b = (database.bots[side.id] for side in duel.sides)
        points = game.display.duel_points(_counted_matches(database, duel), a.name)
        (mistakes,) = glaring_mistakes(database, game, [(a, _counted_matches(database, duel))], jobs=1)
        verdict = "forfeits" if a.benched or b.benched else duel.outcome
        has_elo = verdict != "forfeits" and database.game.side_count > 1
        elo, low, high = duel.test.estimate() if has_elo else (None, None, None)
        return DuelResult(
            verdict,
            elo,
            low,
            high,
            duel.test.margin,
            duel.matches,
            database.game.side_count * len(duel.counted),
            _side(database, duel, a, points[0]),
            _side(database, duel, b, points[1]),
            mistakes,
            database.settings.protection,
            str(folder),
            database.game.name,
            duel.draws,
            *_lead(duel),
            "score" if duel.score_test else "place",
            duel.score_test.margin_in_points if duel.score_test else None,
        )


def _counted_matches(database: Database, duel: Duel) -> Iterator[StoredMatch]:
    return chain.from_iterable(map(database.matches_of, duel.counted))


def _lead(duel: Duel) -> tuple[float | None, float | None, float | None]:
    if duel.score_test and duel.score_test.rotations:
        return duel.score_test.estimate()
    if not duel.leads:
        return None, None, None
    return sum(lead for lead, _ in duel.leads) / sum(units for _, units in duel.leads), None, None


def _side(database: Database, duel: Duel, bot: BotRecord, points: dict[str, float]) -> Side:
    first, described = duel.first_forfeit.get(bot.id), None
    if first:
        match = database.match(first)
        fault = next(fault for fault in match.faults if match.seats[fault.seat].id == bot.id)
        described = f"{fault.kind}: {fault.message}"
    benched = None if bot.bench_cause == "never played" else bot.benched  # its forfeits tell that story
    return Side(bot.name, bot.version, duel.wins[bot.id], points, duel.forfeits[bot.id], first, described, benched)
