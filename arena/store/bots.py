"""The stored bots, and which of them count."""

import json
import sqlite3

import msgspec
from msgspec.structs import replace

from arena.game.hosted import HostedGame
from arena.referee.grants import Grant
from arena.store.records import LADDER, BenchCause, BotRecord, seating

RETRY_MARK = "+"
"""A bot that was given another try, or another grant, has a second row, whose version ends in this and a number."""
STRIKES = 3
BENCH_WORDS: dict[BenchCause, str] = {
    "start": f"failed to start in {STRIKES} matches in a row",
    "timeout": f"timed out in {STRIKES} matches in a row",
    "never played": "never made a legal play",
    "unplayable": "it could not be played",
}
"""Each cause in the arena's own words, which quote nothing that a bot wrote."""


def read_bots(connection: sqlite3.Connection, game: HostedGame, form: str) -> dict[int, BotRecord]:
    """Every version by its id.

    A bot that has forfeited and never made a legal play is read as benched, however short the run was.
    """
    query = "SELECT id, name, version, generation, source, args, active, benched, bench_cause, granted FROM bots"
    present = {name for (name,) in connection.execute("SELECT name FROM bots WHERE active")}
    bots = {
        bot: BotRecord(
            id=bot,
            name=name,
            version=version.partition(RETRY_MARK)[0],
            generation=generation,
            source=source,
            args=tuple(json.loads(args)),
            active=bool(active),
            benched=benched,
            is_earlier_version=form == LADDER and not active and name in present,
            bench_cause=cause,
            grant=msgspec.json.decode(grant, type=Grant),
        )
        for bot, name, version, generation, source, args, active, benched, cause, grant in connection.execute(query)
    }
    for bot, message in _never_played(connection, game, {bot.id for bot in bots.values() if bot.rated}).items():
        bots[bot] = replace(bots[bot], benched=f"{BENCH_WORDS['never played']}: {message}", bench_cause="never played")
    return bots


def _never_played(connection: sqlite3.Connection, game: HostedGame, rated: set[int]) -> dict[int, str]:
    """The first fault of each of these bots that has no play in any of its matches."""
    suspects = rated.intersection(bot for (bot,) in connection.execute("SELECT DISTINCT bot FROM faults"))
    with_a_clean_match = """SELECT bots FROM lineups WHERE EXISTS (SELECT 1 FROM rotations WHERE lineup = lineups.id AND
                            (SELECT count(DISTINCT match) FROM faults WHERE match BETWEEN ?1 * rotations.id
                             AND ?1 * rotations.id + ?1 - 1) < ?1)"""
    for (lineup,) in connection.execute(with_a_clean_match, [game.side_count]) if suspects else ():
        suspects.difference_update(json.loads(lineup))
    query = """SELECT match % ?1, bot, message, plays, bots
               FROM faults CROSS JOIN rotations ON rotations.id = match / ?1 CROSS JOIN lineups ON lineups.id = lineup
               CROSS JOIN matches ON matches.id = match ORDER BY match"""
    faults: dict[int, str] = {}
    for leg, culprit, message, packed, lineup in connection.execute(query, [game.side_count]) if suspects else ():
        seats = seating(json.loads(lineup), leg, game.sides)
        if not suspects.isdisjoint(seats):
            faults.setdefault(culprit, message)
            suspects -= {seats[event.seat] for event in game.storage.replies_in(packed)}
    return {bot: message for bot, message in faults.items() if bot in suspects}
