"""What differs in format 1, which is read as it is and migrated only when a run plays on."""

import sqlite3

from arena.store.opening import FORMAT_VERSION
from arena.store.records import Meeting


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Part of the caller's transaction, so it happens whole or not at all. No match is rewritten.

    Settings that name no game are read as Scopa's, and the caller stores them again in full.
    """
    if format_of(connection) == 1:
        connection.execute("ALTER TABLE ties RENAME TO meetings")
        connection.execute("CREATE TABLE written_pairs (id INTEGER PRIMARY KEY)")
        connection.execute("INSERT INTO written_pairs SELECT id FROM pairs")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def read_meetings(connection: sqlite3.Connection) -> list[Meeting]:
    table = "ties" if format_of(connection) == 1 else "meetings"
    return [Meeting(*row) for row in connection.execute(f"SELECT * FROM {table} ORDER BY round, slot")]
