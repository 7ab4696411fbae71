"""What a finished duel shows: the verdict, and what the game can tell of where it was won."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from arena.game import Game
from arena.ratings.margins import margin_interval
from arena.store.bots import NEVER_PLAYED
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import BotRecord, match_id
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


class Review(Struct):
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
    swings: list[Any]
    protection: str
    folder: str
    game: str
    draws: int
    lead: float | None
    """A's mean lead in points, in a game that has them."""
    lead_low: float | None
    """Its 95% interval, in a game whose stakes vary."""
    lead_high: float | None

    def meets(self, requirement: str) -> bool:
        allowed = {"stronger": ("stronger",), "not-weaker": ("stronger", "equal")}[requirement]
        return self.verdict in allowed and not self.a.forfeits


def review_duel(duel: Duel, folder: Path) -> Review:
    with Database.open(folder) as database, reporting_damage(folder):
        a, b = (database.bots[side.id] for side in duel.sides)
        pairs = ([database.match(match_id(pair, half)) for half in (0, 1)] for pair in duel.counted)
        points, swings = database.game.review_duel(pairs, a.name)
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
            _side(database, duel, a, duel.wins, points[0]),
            _side(database, duel, b, counted - duel.wins - duel.draws, points[1]),
            swings,
            database.settings.protection,
            str(folder),
            database.game.name,
            duel.draws,
            *_lead(duel, database.game),
        )


def _lead(duel: Duel, game: Game) -> tuple[float | None, float | None, float | None]:
    if not game.max_lead or not duel.leads:
        return None, None, None
    leads, units = np.array(duel.leads, float).T
    low, high = margin_interval(leads, units, game.max_lead) if game.stakes_vary else (None, None)
    return float(leads.sum() / units.sum()), low, high


def _side(database: Database, duel: Duel, bot: BotRecord, wins: int, points: dict[str, float]) -> Side:
    first = match_id(*duel.first_forfeit[bot.id]) if bot.id in duel.first_forfeit else None
    fault = database.match(first).fault if first else None
    described = f"{fault.kind}: {fault.message}" if fault else None
    benched = None if (bot.benched or "").startswith(NEVER_PLAYED) else bot.benched  # its forfeits tell that story
    return Side(bot.name, bot.version, wins, points, duel.forfeits[bot.id], first, described, benched)
