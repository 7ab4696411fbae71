"""The one writer of a results database."""

from __future__ import annotations

import json
import logging
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import astuple

from arena.drives import remote_drive
from arena.errors import HostError, InputError
from arena.files.locks import locked
from arena.files.permissions import make_folder, make_private_file
from arena.referee.grants import NO_GRANT, Grant
from arena.store.bots import RETRY_MARK
from arena.store.folder import LOCK, tighten_results
from arena.store.formats import create_tables, migrate, read_as_present_format
from arena.store.opening import APPLICATION_ID, FILE_NAME, damaged, open_snapshot, reporting_damage
from arena.store.reader import Database
from arena.store.records import BenchCause, BotRecord, Lineup, Meeting, Rotation, Settings, seating
from arena.units import show_size

_CHECKPOINT_SECONDS = 1.0
_Histograms = Mapping[int, Mapping[int, int]]
"""By bot, and then by bucket."""

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """A bot as the tournament names it."""

    name: str
    version: str
    source: str
    args: tuple[str, ...]
    grant: Grant = NO_GRANT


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
            raise HostError(f"cannot write {path}: {error}. Finished matches are safe") from None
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


def _json(numbers: Sequence[float]) -> str:
    return msgspec.json.encode(numbers).decode()


def _plain_number(score: float) -> float:
    """A whole score reads back as an integer, whatever type the game gave it."""
    return int(score) if score == int(score) and abs(score) < 1 << 63 else float(score)


class Writer:
    """Stores a tournament's settings, bots and results. Each method that writes is one transaction."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self._path = path
        self._checkpointed_at = 0.0
        self._out_of_room: set[int] = set()
        self.settings: Settings | None = None
        if connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            with reporting_damage(path.parent):
                read_as_present_format(connection)
            self._reader = self.read()
            self.settings = self._reader.settings
        connection.execute("PRAGMA synchronous = NORMAL")  # with WAL, a power cut loses the last matches at worst
        self._identity = path.stat()

    def tend(self) -> None:
        """Check that the file is still there, and keep it up to date.

        Call this several times a second. SQLite would go on writing to a file that nobody can find again.
        """
        _check_present(self._path, self._identity)
        if time.monotonic() - self._checkpointed_at > _CHECKPOINT_SECONDS:
            self.checkpoint()

    def checkpoint(self) -> None:
        """Move the log's matches into results.db, so that the file alone is never far behind."""
        self._checkpointed_at = time.monotonic()
        with suppress(sqlite3.OperationalError):  # they are safe in the log
            self._connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def read(self) -> Database:
        """The results so far, once there are any. It shares this writer's connection, so it must not be closed."""
        return Database.reading(self._path, self._connection)

    def bots(self) -> list[BotRecord]:
        return list(self.read().bots.values()) if self.settings else []

    @cached_property
    def _lineup_ids(self) -> dict[Lineup, int]:
        return {lineup: number for number, lineup in self._reader.lineups()}

    def begin(
        self, settings: Settings, entries: Sequence[Entry], *, new_schedule: bool, retried: Collection[str] = ()
    ) -> list[BotRecord]:
        """Record this run's settings and field. A new schedule numbers its rotations after all the stored ones.

        The `retried` start again with a clean record, as a new version would, and so does a bot with another grant.
        """
        with self._connection as db:
            if self.settings is None:
                self._create()
            else:
                db.execute("BEGIN IMMEDIATE")  # sqlite3 would begin none for a change of schema
                migrate(db)
            after_all = """SELECT 1 + max(coalesce(max(id), 0), (SELECT coalesce(max(benched_at), 0) FROM bots))
                           FROM rotations"""
            as_before = "SELECT coalesce(max(first_rotation), 1) FROM tournament"
            first_rotation = db.execute(after_all if new_schedule else as_before).fetchone()[0]
            db.execute("DELETE FROM tournament")
            db.execute("INSERT INTO tournament VALUES (?, ?)", (settings.to_json(), first_rotation))
            db.execute("UPDATE bots SET active = 0")
            for entry in entries:
                self._enter(entry, again=entry.name in retried)
        self.checkpoint()
        self.settings, self._reader = settings, self.read()
        active = {bot.name: bot for bot in self._reader.bots.values() if bot.active}
        return [active[entry.name] for entry in entries]

    def _enter(self, entry: Entry, *, again: bool) -> None:
        query = "SELECT version, granted FROM bots WHERE name = ? ORDER BY id"
        rows = self._connection.execute(query, [entry.name])
        grants = {version: msgspec.json.decode(granted, type=Grant) for version, granted in rows}
        grant = msgspec.json.encode(entry.grant).decode()
        tries = [version for version in grants if version.partition(RETRY_MARK)[0] == entry.version]
        alike = [version for version in tries if grants[version].plays_like(entry.grant)]
        if alike and not again:
            version = alike[-1]
        else:
            version = f"{entry.version}{RETRY_MARK}{len(tries)}" if tries else entry.version
        self._connection.execute(
            """INSERT INTO bots (name, version, source, args, generation, granted, active) VALUES (?, ?, ?, ?, ?, ?, 1)
               ON CONFLICT (name, version) DO UPDATE SET active = 1, source = excluded.source,
                                                         granted = excluded.granted""",
            (entry.name, version, entry.source, json.dumps(entry.args), len(grants), grant),
        )

    def _create(self) -> None:
        """Make a new database's tables.

        Leaves its transaction open, so that the tables never exist without their settings.
        """
        self._connection.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN")
        self._connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        create_tables(self._connection)

    def add(
        self, rotations: Iterable[Rotation], think_times: _Histograms, wait_times: _Histograms | None = None
    ) -> None:
        with self._connection as db:
            for rotation in rotations:
                self._add_rotation(rotation)
                self._add_notes(rotation)
            for table, histograms in (("think_times", think_times), ("wait_times", wait_times or {})):
                db.executemany(
                    f"""INSERT INTO {table} VALUES (?, ?, ?)
                        ON CONFLICT (bot, nanoseconds) DO UPDATE SET moves = moves + excluded.moves""",
                    [(bot, *bucket) for bot, histogram in histograms.items() for bucket in histogram.items()],
                )

    def _add_rotation(self, rotation: Rotation) -> None:
        db, fixture = self._connection, rotation.fixture
        if fixture.lineup not in self._lineup_ids:
            added = db.execute("INSERT INTO lineups VALUES (NULL, ?)", [_json(fixture.lineup)])
            self._lineup_ids[fixture.lineup] = added.lastrowid or 0
        place = self._lineup_ids[fixture.lineup], fixture.number, fixture.round
        db.execute("INSERT INTO rotations VALUES (?, ?, ?, ?, ?)", (fixture.id, *place, rotation.units))
        db.execute("INSERT OR IGNORE INTO written_rotations VALUES (?)", [fixture.id])
        first = len(rotation.matches) * fixture.id
        for row, match in enumerate(rotation.matches, first):
            db.execute("INSERT INTO matches VALUES (?, ?, ?)", (row, match.reason, match.packed))
            scores = match.score and _json([_plain_number(score) for score in match.score])
            db.execute("INSERT INTO results VALUES (?, ?, ?)", (row, _json(match.places), scores))
        for leg, bot, fault in rotation.faults():
            number = rotation.matches[leg].faults.index(fault)
            db.execute(
                "INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (first + leg, number, bot, *astuple(fault))
            )

    def _add_notes(self, rotation: Rotation) -> None:
        """Store a rotation's notes, as far as they fit.

        Each bot has its own room, so that a talkative one can neither fill the disk nor crowd out another's.
        """
        first = len(rotation.matches) * rotation.fixture.id
        for leg, notes in enumerate(rotation.notes):
            for seat, packed in notes.items():
                bot = seating(rotation.fixture.lineup, leg, rotation.sides)[seat]
                room = self._reader.bots[bot].grant.applied_to(self._reader.settings.limits).notes_kept
                self._note_sizes[bot] += len(packed)
                if self._note_sizes[bot] <= room:
                    self._connection.execute("INSERT INTO notes VALUES (?, ?, ?, ?)", (first + leg, seat, bot, packed))
                elif bot not in self._out_of_room:
                    self._out_of_room.add(bot)
                    name, limit = self._reader.bots[bot].name, show_size(room)
                    log.warning("%s has reached the notes_kept limit of %s, so its notes are left out", name, limit)

    @cached_property
    def _note_sizes(self) -> Counter[int]:
        return Counter(dict(self._connection.execute("SELECT bot, sum(length(notes)) FROM notes GROUP BY bot")))

    def find(self, lineup: Lineup, number: int) -> Rotation | None:
        return self._reader.rotation(self._lineup_ids[lineup], number) if lineup in self._lineup_ids else None

    def bench(self, bot: int, cause: BenchCause, reason: str, at: int) -> None:
        """Bench a bot, and drop its rotations that other workers played ahead of the one that decided it."""
        own = [number for lineup, number in self._lineup_ids.items() if bot in lineup]
        ahead = "SELECT id FROM rotations WHERE id > ? AND lineup IN (SELECT value FROM json_each(?))"
        with self._connection as db:
            update = "UPDATE bots SET benched = ?, bench_cause = ?, benched_at = ? WHERE id = ?"
            db.execute(update, (reason, cause, at, bot))
            self._delete([rotation for (rotation,) in db.execute(ahead, (at, json.dumps(own)))])

    def drop(self, rotations: Iterable[int]) -> None:
        """Delete rotations that were played ahead of the end of a run."""
        with self._connection:
            self._delete(list(rotations))

    def _delete(self, rotations: Sequence[int]) -> None:
        sides = self._reader.game.side_count
        matches = [(sides * rotation + leg,) for rotation in rotations for leg in range(sides)]
        for rows in ("notes WHERE match", "faults WHERE match", "results WHERE match", "matches WHERE id"):
            self._connection.executemany(f"DELETE FROM {rows} = ?", matches)
        for table in ("written_rotations", "rotations"):
            self._connection.executemany(f"DELETE FROM {table} WHERE id = ?", zip(rotations))

    def bench_from_now(self, bot: int, cause: BenchCause, reason: str) -> None:
        """Bench a bot after the last stored rotation. One that is benched already only gets the new reason."""
        with self._connection as db:
            db.execute(
                """UPDATE bots SET benched = ?, bench_cause = ?,
                   benched_at = coalesce(benched_at, (SELECT max(id) FROM rotations), 0) WHERE id = ?""",
                (reason, cause, bot),
            )

    def sync_every_write(self) -> None:
        """Wait for the disk each time, since a power cut must not lose a match whose id is already public."""
        self._connection.execute("PRAGMA synchronous = FULL")
        self._connection.execute(f"PRAGMA journal_size_limit = {16 << 20}")  # the log grows while a reader is slow

    def save_meetings(self, meetings: Iterable[Meeting]) -> None:
        with self._connection as db:
            db.executemany("INSERT OR REPLACE INTO meetings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(astuple, meetings))
