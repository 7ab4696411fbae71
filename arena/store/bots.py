"""The stored bots, and which of them count."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from arena.game import Game
from arena.store.records import LADDER, UNRATED, BotRecord, Tally, seating

NEVER_PLAYED = "never made a legal play"
RETRY_MARK = "+"
"""A bot that was given another try has a second row, whose version ends in this and a number."""


def read_bots(connection: sqlite3.Connection, game: Game) -> dict[int, BotRecord]:
    """A bot that has forfeited and never made a legal play is read as benched, however short the run was."""
    ((form,),) = connection.execute("SELECT json_extract(settings, '$.format') FROM tournament")
    rows = connection.execute("SELECT id, name, version, generation, source, args, active, benched FROM bots")
    bots = {
        bot: BotRecord(
            bot,
            name,
            version.partition(RETRY_MARK)[0],
            generation,
            source,
            tuple(json.loads(args)),
            bool(active),
            benched,
            form == LADDER,
        )
        for bot, name, version, generation, source, args, active, benched in rows
    }
    finished = """SELECT seat0, seat1, seat2, seat3 FROM lineups WHERE EXISTS
                  (SELECT 1 FROM pairs WHERE lineup = lineups.id AND (blame_a IS NULL OR blame_b IS NULL))"""
    proven = {bot for lineup in connection.execute(finished) for bot in lineup}
    suspects = {bot.id for bot in bots.values() if bot.rated} - proven
    for bot, message in _first_faults(connection, game, suspects).items():
        bots[bot] = replace(bots[bot], benched=f"{NEVER_PLAYED}: {message}")
    return bots


def count_pairs(connection: sqlite3.Connection, bots: Iterable[int]) -> int:
    """How many stored pairs nobody else played in, without a ladder's challenges."""
    # Without the plus signs, SQLite would look up every combination of these bots in the index of lineups.
    query = """WITH counted AS (SELECT value FROM json_each(?))
               SELECT count(*) FROM lineups CROSS JOIN pairs ON lineup = lineups.id WHERE round != ?
               AND +seat0 IN counted AND +seat1 IN counted AND +seat2 IN counted AND +seat3 IN counted"""
    return int(connection.execute(query, [json.dumps(list(bots)), UNRATED]).fetchone()[0])


def tallies(connection: sqlite3.Connection) -> Iterator[Tally]:
    """For a ladder, whose pairs are too many to hold one by one. Each bot there partners itself."""
    query = """SELECT seat0, seat1, round != ?, won_a + won_b, (won_a = 0.5) + (won_b = 0.5), count(*), sum(lead),
                      sum(deals), sum((blame_a IS seat0) + (blame_b IS seat0)),
                      sum((blame_a IS seat1) + (blame_b IS seat1)), max(number) + 1, min(pairs.id), max(pairs.id)
               FROM pairs CROSS JOIN lineups ON lineups.id = lineup GROUP BY lineup, 3, 4, 5"""
    return map(Tally._make, connection.execute(query, [UNRATED]))


def _first_faults(connection: sqlite3.Connection, game: Game, suspects: set[int]) -> dict[int, str]:
    """The first fault of each suspect that has no play in any of its matches."""
    query = """SELECT match % 2, seat, message, matches.deals, seat0, seat1, seat2, seat3
               FROM faults CROSS JOIN pairs ON pairs.id = match / 2 CROSS JOIN lineups ON lineups.id = lineup
               CROSS JOIN matches ON matches.id = match ORDER BY match"""
    faults: dict[int, str] = {}
    for half, seat, message, packed, *lineup in connection.execute(query) if suspects else ():
        if not suspects.isdisjoint(lineup):
            seats = seating(lineup, half, game.sides)
            faults.setdefault(seats[seat], message)
            suspects -= {seats[mover] for mover, _ in game.replies_in(packed)}
    return {bot: message for bot, message in faults.items() if bot in suspects}
