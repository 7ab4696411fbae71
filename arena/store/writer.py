"""The one writer of a results database."""

from __future__ import annotations

import json
import logging
import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import astuple

from arena.drives import remote_drive
from arena.errors import HostError, InputError
from arena.files.locks import locked
from arena.files.permissions import make_folder, make_private_file
from arena.referee.faults import Fault
from arena.store.bots import RETRY_MARK, count_pairs, read_bots, tallies
from arena.store.folder import LOCK, tighten_results
from arena.store.formats import migrate, read_meetings
from arena.store.opening import APPLICATION_ID, FILE_NAME, FORMAT_VERSION, damaged, open_snapshot, reporting_damage
from arena.store.records import (
    DRAW,
    BotRecord,
    Fixture,
    History,
    Lineup,
    MatchRecord,
    Meeting,
    PairRecord,
    Settings,
    Tally,
)

_CHECKPOINT_SECONDS = 1.0
_LINEUP = "SELECT id FROM lineups WHERE (seat0, seat1, seat2, seat3) = (?, ?, ?, ?)"

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """A bot as the tournament names it."""

    name: str
    version: str
    source: str
    args: tuple[str, ...]


@contextmanager
def open_writer(folder: Path) -> Iterator[Writer]:
    """Take the folder for this run, creating it if need be."""
    path = folder / FILE_NAME
    with ExitStack() as stack:
        _take_folder(folder, stack)
        drive = remote_drive(folder)
        if path.exists() and (snapshot := open_snapshot(path, is_owner=True)):
            snapshot.close()
        make_private_file(path)  # SQLite gives its -wal and -shm files the same permissions
        try:
            connection = stack.enter_context(closing(sqlite3.connect(path)))
            if drive:  # the log's index is shared memory, which such a drive cannot keep in step; this does without
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                log.warning("%s is on %s, so its results cannot be read until this run has ended", folder, drive)
            writer = Writer(connection, path)
            stack.callback(writer.checkpoint)
            yield writer
        except sqlite3.OperationalError as error:
            _check_present(path)
            raise HostError(f"cannot write {path}: {error}. Finished pairs are safe") from None
        except sqlite3.DatabaseError as error:
            raise damaged(folder, str(error)) from None


def _take_folder(folder: Path, stack: ExitStack) -> None:
    refusal = f"{folder} is in use by another run: wait for it, or choose another --out"
    try:
        make_folder(folder)
        stack.enter_context(locked(folder / LOCK, refusal=refusal))
        tighten_results(folder)
    except OSError as error:
        raise InputError(f"cannot write results to {folder}: {error.strerror}") from None


def _check_present(path: Path, identity: os.stat_result | None = None) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        if os.path.samestat(now := path.stat(), identity or now):
            return
    raise HostError(f"{path} was deleted or moved during the run, so the run has stopped")


class Writer:
    """Each method that writes is one transaction."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self._path = path
        self._checkpointed_at = 0.0
        self.settings: Settings | None = None
        self.first_pair = 1
        if connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            with reporting_damage(path.parent):
                settings, self.first_pair = connection.execute("SELECT * FROM tournament").fetchone()
                self.settings = Settings.from_json(settings)
        connection.execute("PRAGMA synchronous = NORMAL")  # with WAL, a power cut loses the last pairs at worst
        self._identity = path.stat()

    def tend(self) -> None:
        """Call this several times a second. SQLite would go on writing to a file that nobody can find again."""
        _check_present(self._path, self._identity)
        if time.monotonic() - self._checkpointed_at > _CHECKPOINT_SECONDS:
            self.checkpoint()

    def checkpoint(self) -> None:
        """Move the log's pairs into results.db, so that the file alone is never far behind."""
        self._checkpointed_at = time.monotonic()
        with suppress(sqlite3.OperationalError):  # they are safe in the log
            self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def bots(self) -> list[BotRecord]:
        with reporting_damage(self._path.parent):
            return list(read_bots(self._connection, self.settings.stored_game()).values()) if self.settings else []

    def begin(
        self, settings: Settings, entries: Sequence[Entry], *, new_schedule: bool, retried: Collection[str] = ()
    ) -> list[BotRecord]:
        """Record this run's settings and field. A new schedule numbers its pairs after all the stored ones.

        The `retried` start again with a clean record, as a new version would.
        """
        with self._connection as db:
            if self.settings is None:
                self._create()
            else:
                db.execute("BEGIN IMMEDIATE")  # sqlite3 would begin none for a change of schema
                migrate(db)
            if new_schedule:
                query = "SELECT max(coalesce(max(id), 0), (SELECT coalesce(max(benched_at), 0) FROM bots)) FROM pairs"
                self.first_pair = db.execute(query).fetchone()[0] + 1
            db.execute("DELETE FROM tournament")
            db.execute("INSERT INTO tournament VALUES (?, ?)", (settings.to_json(), self.first_pair))
            db.execute("UPDATE bots SET active = 0")
            for entry in entries:
                self._enter(entry, again=entry.name in retried)
        self.checkpoint()
        self.settings = settings
        active = {bot.name: bot for bot in self.bots() if bot.active}
        return [active[entry.name] for entry in entries]

    def _enter(self, entry: Entry, *, again: bool) -> None:
        query = "SELECT version FROM bots WHERE name = ? ORDER BY id"
        versions = [version for (version,) in self._connection.execute(query, [entry.name])]
        tries = [version for version in versions if version.partition(RETRY_MARK)[0] == entry.version]
        version = f"{entry.version}{RETRY_MARK}{len(tries)}" if again else [entry.version, *tries][-1]
        self._connection.execute(
            """INSERT INTO bots (name, version, source, args, generation, active) VALUES (?, ?, ?, ?, ?, 1)
               ON CONFLICT (name, version) DO UPDATE SET active = 1, source = excluded.source""",
            (entry.name, version, entry.source, json.dumps(entry.args), len(versions)),
        )

    def _create(self) -> None:
        """Leaves its transaction open, so that the tables never exist without their settings."""
        self._connection.executescript(
            f"""PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN;
                PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};
                {Path(__file__).with_name("schema.sql").read_text()}"""
        )

    def add(self, pairs: Iterable[PairRecord], think_times: Mapping[int, Mapping[int, int]]) -> None:
        with self._connection as db:
            for pair in pairs:
                self._add_pair(pair)
            db.executemany(
                """INSERT INTO think_times VALUES (?, ?, ?)
                   ON CONFLICT (bot, nanoseconds) DO UPDATE SET moves = moves + excluded.moves""",
                [(bot, *bucket) for bot, histogram in think_times.items() for bucket in histogram.items()],
            )

    def _add_pair(self, pair: PairRecord) -> None:
        db, fixture = self._connection, pair.fixture
        db.execute("INSERT OR IGNORE INTO lineups VALUES (NULL, ?, ?, ?, ?)", fixture.lineup)
        summary = (fixture.number, fixture.round, *pair.won, pair.blamed(0), pair.blamed(1), pair.lead, pair.units)
        db.execute(
            f"INSERT INTO pairs VALUES (?, ({_LINEUP}), ?, ?, ?, ?, ?, ?, ?, ?)",
            (fixture.id, *fixture.lineup, *summary),
        )
        db.execute("INSERT OR IGNORE INTO written_pairs VALUES (?)", [fixture.id])
        for row, match in enumerate(pair.halves, 2 * fixture.id):
            db.execute(
                "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?)",
                (row, DRAW if match.winner is None else match.winner, *match.score, match.reason, match.packed),
            )
            if match.fault:
                db.execute("INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?)", (row, *astuple(match.fault)[:5]))

    def find(self, lineup: Lineup, number: int) -> PairRecord | None:
        """A stored pair, without its faults' logs."""
        rows = self._connection.execute(
            f"""SELECT pairs.id, round, pairs.deals, winner, score0, score1, reason, matches.deals,
                       seat, kind, message, '', turn
                FROM pairs JOIN matches ON matches.id IN (2 * pairs.id, 2 * pairs.id + 1)
                LEFT JOIN faults ON faults.match = matches.id
                WHERE lineup = ({_LINEUP}) AND number = ? ORDER BY matches.id""",
            (*lineup, number),
        ).fetchall()
        if not rows:
            return None
        first, second = (
            MatchRecord(None if row[3] == DRAW else row[3], row[4:6], row[6], row[7], row[9] and Fault(*row[8:]))
            for row in rows
        )
        pair, round_number, units = rows[0][:3]
        assert self.settings
        return PairRecord(Fixture(pair, lineup, number, round_number), (first, second), units, self.settings.game.sides)

    def benched_at(self) -> dict[int, int]:
        """The pair that benched each benched bot."""
        return dict(self._connection.execute("SELECT id, benched_at FROM bots WHERE benched IS NOT NULL"))

    def bench(self, bot: int, reason: str, at: int) -> None:
        """Bench a bot, and drop its pairs that other workers played ahead of the one that decided it."""
        with self._connection as db:
            db.execute("UPDATE bots SET benched = ?, benched_at = ? WHERE id = ?", (reason, at, bot))
            ahead = """SELECT pairs.id FROM pairs JOIN lineups ON lineups.id = lineup
                       WHERE pairs.id > :at AND :bot IN (seat0, seat1, seat2, seat3)"""
            for rows in (
                f"faults WHERE match > 2 * :at AND match / 2 IN ({ahead})",
                f"matches WHERE id > 2 * :at AND id / 2 IN ({ahead})",
                f"written_pairs WHERE id IN ({ahead})",
                f"pairs WHERE id IN ({ahead})",
            ):
                db.execute(f"DELETE FROM {rows}", {"at": at, "bot": bot})

    def bench_from_now(self, bot: int, reason: str) -> None:
        """Bench a bot after the last stored pair. One that is benched already only gets the new reason."""
        with self._connection as db:
            db.execute(
                """UPDATE bots SET benched = ?, benched_at = coalesce(benched_at, (SELECT max(id) FROM pairs), 0)
                   WHERE id = ?""",
                (reason, bot),
            )

    def count_pairs(self, bots: Iterable[int]) -> int:
        """How many stored pairs nobody else played in."""
        return count_pairs(self._connection, bots)

    def tallies(self) -> Iterator[Tally]:
        return tallies(self._connection)

    def last_pair(self) -> int:
        return int(self._connection.execute("SELECT coalesce(max(id), 0) FROM pairs").fetchone()[0])

    def sync_every_write(self) -> None:
        """For results that are shown as they come: a power cut must not lose a match whose id is public."""
        self._connection.execute("PRAGMA synchronous = FULL")
        self._connection.execute(f"PRAGMA journal_size_limit = {16 << 20}")  # the log grows while a reader is slow

    def history(self) -> History:
        query = """SELECT seat0, seat1, seat2, seat3, min(pairs.id), max(number) + 1
                   FROM pairs JOIN lineups ON lineups.id = lineup GROUP BY lineup ORDER BY min(pairs.id)"""
        rows = self._connection.execute(query).fetchall()
        earlier = [row[:4] for row in rows if row[4] < self.first_pair]
        return History(self.bots(), read_meetings(self._connection), earlier, {row[:4]: row[5] for row in rows})

    def save_meetings(self, meetings: Iterable[Meeting]) -> None:
        with self._connection as db:
            db.executemany("INSERT OR REPLACE INTO meetings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(astuple, meetings))
