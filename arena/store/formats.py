"""The formats of earlier releases, which are read through views and migrated only when a run plays on."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.text import slug

FORMAT_VERSION = 3
_IN_BOTH_FORMATS = ("tournament", "bots", "lineups", "pairs", "matches", "faults", "think_times")

# Scopa keeps its score at a forfeit. Any other game stored zeros there, and wherever it has no points.
# Unlike json_array, quote keeps every digit of a fraction.
_SCORES = """CASE WHEN (SELECT coalesce(json_extract(settings, '$.game.version'), '') = '' FROM {old}tournament)
                   OR (reason != 'forfeit'
                       AND (SELECT json_extract(settings, '$.game.max_lead') IS NOT NULL FROM {old}tournament))
                 THEN '[' || quote(score0) || ',' || quote(score1) || ']' END"""


def _selections(version: int, old: str) -> dict[str, str]:
    """Each table of the present format, from those of format 1 or 2, whose names begin with `old`."""
    return {
        "tournament": f"SELECT settings, first_pair AS first_rotation FROM {old}tournament",
        "bots": f"""SELECT *, CASE WHEN benched GLOB 'failed to start in [0-9]*' THEN 'start'
                                   WHEN benched GLOB 'timed out in [0-9]*' THEN 'timeout'
                                   WHEN benched IS NOT NULL THEN 'unplayable' END AS bench_cause,
                           '{{}}' AS granted FROM {old}bots""",
        "lineups": f"""SELECT id, CASE WHEN seat0 = seat2 AND seat1 = seat3 THEN json_array(seat0, seat1)
                                       ELSE json_array(seat0, seat1, seat2, seat3) END AS bots FROM {old}lineups""",
        "rotations": f"SELECT id, lineup, number, round, deals AS units FROM {old}pairs",
        "written_rotations": f"SELECT id FROM {old}{'pairs' if version == 1 else 'written_pairs'}",
        "matches": f"SELECT id, reason, deals AS plays FROM {old}matches",
        "results": f"""SELECT id AS match,
                              CASE winner WHEN 0 THEN '[1,2]' WHEN 1 THEN '[2,1]' ELSE '[1,1]' END AS places,
                              {_SCORES.format(old=old)} AS scores FROM {old}matches""",
        "faults": f"""SELECT match, 0 AS number, CASE match % 2 WHEN 0 THEN blame_a ELSE blame_b END AS bot, seat, kind,
                             message, stderr, turn,
                             CASE WHEN kind != 'start' THEN NULL WHEN message GLOB 'its build*' THEN 'build'
                                  WHEN instr(message, 'exited with status 0') OR instr(message, 'start_time')
                                  THEN 'silence' END AS cause
                      FROM {old}faults CROSS JOIN {old}pairs ON id = match / 2""",
        "notes": "SELECT 0 AS match, 0 AS seat, 0 AS bot, x'' AS notes WHERE false",
        "think_times": f"SELECT * FROM {old}think_times",
        "wait_times": f"SELECT * FROM {old}think_times WHERE 0",
        "meetings": f"SELECT * FROM {old}{'ties' if version == 1 else 'meetings'}",
    }


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA main.user_version").fetchone()[0])


def read_as_present_format(connection: sqlite3.Connection) -> None:
    """Let this connection see an earlier format's tables as today's. The file does not change."""
    if (version := format_of(connection)) < FORMAT_VERSION:
        for table, selection in _selections(version, "main.").items():
            connection.execute(f"CREATE TEMP VIEW {table} AS {selection}")


def create_tables(connection: sqlite3.Connection) -> None:
    """Make the present format's tables, within the caller's transaction, which `executescript` would end."""
    for statement in _statements(Path(__file__).with_name("schema.sql").read_text()):
        connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def migrate(connection: sqlite3.Connection) -> None:
    """Convert an earlier format.

    Part of the caller's transaction, so it happens whole or not at all. Every id and every play stays as it is.
    """
    if (version := format_of(connection)) == FORMAT_VERSION:
        return
    selections = _selections(version, "old_")
    for table in selections:
        connection.execute(f"DROP VIEW temp.{table}")
    old_tables = [*_IN_BOTH_FORMATS, *(["ties"] if version == 1 else ["meetings", "written_pairs"])]
    for table in old_tables:
        connection.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    create_tables(connection)
    for table, selection in selections.items():
        connection.execute(f"INSERT INTO {table} {selection}")
    for table in old_tables:
        connection.execute(f"DROP TABLE old_{table}")


def was_a_duel(name: str, bots: Iterable[str]) -> bool:
    """Whether a folder of an earlier release holds a duel.

    Where the settings do not say, only the made-up name does. A round robin's was its bots' names alone.
    """
    names = sorted(slug(bot)[:12] for bot in bots)
    found = re.fullmatch(r"(duel-.*)-[0-9a-f]{6}", name)
    return found is not None and len(names) == 2 and found[1] != "-".join(names)


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
