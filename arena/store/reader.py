"""Reading a results database, whether its tournament is running, interrupted or finished."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from arena.errors import InputError
from arena.referee.faults import Fault
from arena.store.bots import count_pairs, read_bots, tallies
from arena.store.formats import format_of, read_meetings, was_a_duel, with_cause
from arena.store.opening import FILE_NAME, open_snapshot, reporting_damage
from arena.store.records import (
    DRAW,
    Fixture,
    Meeting,
    Settings,
    StoredMatch,
    Tally,
    match_id,
    parse_match_id,
    seating,
)
from arena.store.seeds import pair_key

_MATCHES = """
    SELECT matches.id, number, round, seat0, seat1, seat2, seat3,
           winner, score0, score1, reason, matches.deals, seat, kind, message, stderr, turn
    FROM matches CROSS JOIN pairs ON pairs.id = matches.id / 2 CROSS JOIN lineups ON lineups.id = lineup
    LEFT JOIN faults ON faults.match = matches.id
"""


class Database:
    """A tournament's results as they stood when opened."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self.folder = path.parent
        self.connection = connection
        self.settings = Settings.from_json(connection.execute("SELECT settings FROM tournament").fetchone()[0])
        self.game = self.settings.stored_game()
        self.bots = read_bots(connection, self.game)
        if self.settings.is_duel is None:
            self.settings = replace(self.settings, is_duel=was_a_duel(self.settings.name, self.bots.values()))
        self._seating = lru_cache(4096)(partial(seating, sides=self.game.sides))

    @classmethod
    def open(cls, folder: str | os.PathLike[str], *, allow_damage: bool = False) -> Self:
        """Open a results folder, or the database file in it."""
        path = Path(folder) if Path(folder).is_file() else Path(folder, FILE_NAME)
        if not path.is_file():
            raise InputError(f"{folder} holds no results: there is no {path}")
        connection = open_snapshot(path, allow_damage=allow_damage)
        if connection is None:
            raise InputError(
                f"{folder} holds no results yet. If it is a copy, it needs the original's {path.name}-wal too"
            )
        try:
            with reporting_damage(path.parent):
                return cls(path, connection)
        except BaseException:
            connection.close()
            raise

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def matches(self, *, bot: str | None = None, faults_only: bool = False) -> Iterator[StoredMatch]:
        """Every stored match in schedule order, or those that any version of `bot` played."""
        conditions = ["kind IS NOT NULL" if faults_only else "1"]
        if bot is not None:
            ids = ",".join(str(record.id) for record in self.bots.values() if record.name == bot)
            conditions.append(" OR ".join(f"seat{seat} IN ({ids})" for seat in range(4)))
        query = f"{_MATCHES} WHERE ({') AND ('.join(conditions)}) ORDER BY matches.id"
        with reporting_damage(self.folder):
            for row in self.connection.execute(query):
                yield self._match(row)

    def match(self, match: str) -> StoredMatch:
        """The match with an id such as `17a`."""
        found = parse_match_id(match)
        row_id = 2 * found[0] + found[1] if found else -1
        with reporting_damage(self.folder):
            if row := self.connection.execute(f"{_MATCHES} WHERE matches.id = ?", (row_id,)).fetchone():
                return self._match(row)
        raise InputError(f"{self.folder} has no match {match!r}: ids look like 17a, and `arena matches` lists them")

    def _match(self, row: tuple[Any, ...]) -> StoredMatch:
        pair, half = divmod(row[0], 2)
        fixture = Fixture(pair, row[3:7], *row[1:3])
        winner, score0, score1, reason, packed = row[7:12]
        fault = None if row[12] is None else with_cause(Fault(*row[12:]))
        seats = tuple(self.bots[bot] for bot in self._seating(fixture.lineup, half))
        winner = None if winner == DRAW else winner
        return StoredMatch(winner, (score0, score1), reason, packed, fault, fixture, half, seats)

    def key_of(self, fixture: Fixture) -> bytes:
        return pair_key(self.settings.seed, [self.bots[bot] for bot in fixture.lineup], fixture.number)

    def rows(self, query: str, *parameters: object) -> Iterator[Any]:
        with reporting_damage(self.folder):
            yield from self.connection.execute(query, parameters)

    def lineups(self) -> Iterator[tuple[int, int, int, int, int]]:
        """Each lineup's id and seats."""
        return self.rows("SELECT id, seat0, seat1, seat2, seat3 FROM lineups")

    def pair_summaries(self) -> Iterator[tuple[Any, ...]]:
        """Each pair's id, lineup, won_a, won_b, blame_a, blame_b (0 for nobody), lead and deals, in schedule order."""
        return self.rows(
            """SELECT id, lineup, won_a, won_b, coalesce(blame_a, 0), coalesce(blame_b, 0), lead, deals
               FROM pairs ORDER BY id"""
        )

    def tallies(self) -> Iterator[Tally]:
        with reporting_damage(self.folder):
            yield from tallies(self.connection)

    def pair_count(self) -> int:
        return int(next(self.rows("SELECT count(*) FROM pairs"))[0])

    @cached_property
    def counted_pairs(self) -> int:
        """How many count for the ratings."""
        with reporting_damage(self.folder):
            return count_pairs(self.connection, (bot.id for bot in self.bots.values() if bot.rated))

    def forfeit_leads(self) -> Iterator[tuple[int, float]]:
        """Each forfeited match's row, and the lead that its winners get for what was left unplayed."""
        query = "SELECT id, CASE winner WHEN 0 THEN score0 ELSE score1 END FROM faults CROSS JOIN matches ON id = match"
        return ((row, self.game.forfeit_lead(score)) for row, score in self.rows(query))

    def repeated_pairs(self) -> list[int]:
        """The pairs in which the same bots made the same plays as in an earlier one, where that is no accident."""
        query = """SELECT id FROM pairs EXCEPT SELECT min(pairs.id) FROM pairs
                   JOIN matches a ON a.id = 2 * pairs.id JOIN matches b ON b.id = 2 * pairs.id + 1
                   GROUP BY lineup, a.deals, b.deals"""
        return [pair for (pair,) in self.rows(query)] if self.settings.can_repeat else []

    def stray_matches(self) -> list[str]:
        """The matches that have lost their pair, which no other query returns."""
        rows = self.rows("SELECT id FROM matches WHERE id / 2 NOT IN (SELECT id FROM pairs)")
        return [match_id(*divmod(row, 2)) for (row,) in rows]

    def think_times(self, bot: int) -> list[tuple[int, int]]:
        """A bot's histogram of CPU time per move: each bucket's start in nanoseconds, and its moves."""
        query = "SELECT nanoseconds, moves FROM think_times WHERE bot = ? ORDER BY nanoseconds"
        return list(self.rows(query, bot))

    def meetings(self) -> list[Meeting]:
        with reporting_damage(self.folder):
            return read_meetings(self.connection)

    @property
    def format(self) -> int:
        return format_of(self.connection)
