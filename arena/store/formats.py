"""What differs in earlier releases' folders, which are read as they are and migrated only when a run plays on."""

import re
import sqlite3
from collections.abc import Iterable

from msgspec.structs import replace

from arena.referee.faults import Fault
from arena.store.opening import FORMAT_VERSION
from arena.store.records import BotRecord, Meeting
from arena.text import slug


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


def was_a_duel(name: str, bots: Iterable[BotRecord]) -> bool:
    """Where the settings do not say, only the made-up name does. A round robin's was its bots' names alone."""
    names = sorted(slug(bot.name)[:12] for bot in bots if bot.active)
    found = re.fullmatch(r"(duel-.*)-[0-9a-f]{6}", name)
    return found is not None and len(names) == 2 and found[1] != "-".join(names)


def with_cause(fault: Fault) -> Fault:
    """Formats 1 and 2 hold the cause of a failure to start only in the words that those releases gave it."""
    if fault.kind != "start":
        return fault
    if fault.message.startswith("its build"):
        return replace(fault, cause="build")
    if "exited with status 0" in fault.message or "start_time" in fault.message:
        return replace(fault, cause="silence")
    return fault


def read_meetings(connection: sqlite3.Connection) -> list[Meeting]:
    table = "ties" if format_of(connection) == 1 else "meetings"
    return [Meeting(*row) for row in connection.execute(f"SELECT * FROM {table} ORDER BY round, slot")]
