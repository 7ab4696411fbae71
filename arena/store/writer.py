"""The one writer of a results database."""

from __future__ import annotations

import fcntl
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import astuple

from arena.errors import HostError, InputError
from arena.referee.faults import Fault
from arena.store.reader import APPLICATION_ID, FILE_NAME, FORMAT_VERSION, check_format, read_bots
from arena.store.records import BotRecord, Fixture, Lineup, MatchRecord, PairRecord, Settings, Tie

_LINEUP = "SELECT id FROM lineups WHERE (seat0, seat1, seat2, seat3) = (?, ?, ?, ?)"


class Entry(NamedTuple):
    """A bot as the tournament names it."""

    name: str
    version: str
    source: str
    args: tuple[str, ...]


@contextmanager
def open_writer(folder: Path) -> Iterator[Writer]:
    """Take the folder for this process, creating it if need be."""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context((folder / ".lock").open("a"))
        except OSError as error:
            raise InputError(f"cannot write results to {folder}: {error.strerror}") from None
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # unlike flock, forked workers do not inherit it
        except (BlockingIOError, PermissionError):
            raise InputError(f"{folder} is in use by another run: wait for it, or choose another --out") from None
        try:
            yield Writer(stack.enter_context(closing(sqlite3.connect(folder / FILE_NAME))), folder / FILE_NAME)
        except sqlite3.OperationalError as error:
            raise HostError(f"cannot write {folder / FILE_NAME}: {error}. Finished pairs are safe") from None


class Writer:
    """Each method that writes is one transaction."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self.settings: Settings | None = None
        self.first_pair = 1
        if check_format(connection, path):
            settings, self.first_pair = connection.execute("SELECT * FROM tournament").fetchone()
            self.settings = Settings.from_json(settings)
        connection.execute("PRAGMA synchronous = NORMAL")  # with WAL, a power cut loses the last pairs at worst

    def bots(self) -> list[BotRecord]:
        return list(read_bots(self._connection).values()) if self.settings else []

    def begin(self, settings: Settings, entries: Sequence[Entry], *, new_schedule: bool) -> list[BotRecord]:
        """Record this run's settings and field. A new schedule numbers its pairs after all the stored ones."""
        with self._connection as db:
            if self.settings is None:
                self._create()
            if new_schedule:
                query = "SELECT max(coalesce(max(id), 0), (SELECT coalesce(max(benched_at), 0) FROM bots)) FROM pairs"
                self.first_pair = db.execute(query).fetchone()[0] + 1
            db.execute("DELETE FROM tournament")
            db.execute("INSERT INTO tournament VALUES (?, ?)", (settings.to_json(), self.first_pair))
            db.execute("UPDATE bots SET active = 0")
            db.executemany(
                """INSERT INTO bots (name, version, source, args, generation, active)
                   VALUES (:name, :version, :source, :args, (SELECT count(*) FROM bots WHERE name = :name), 1)
                   ON CONFLICT (name, version) DO UPDATE SET active = 1, source = :source""",
                [entry._asdict() | {"args": json.dumps(entry.args)} for entry in entries],
            )
        self.settings = settings
        active = {bot.name: bot for bot in self.bots() if bot.active}
        return [active[entry.name] for entry in entries]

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
        summary = (fixture.number, fixture.round, *pair.won, pair.blamed(0), pair.blamed(1), pair.lead, pair.deals)
        db.execute(
            f"INSERT INTO pairs VALUES (?, ({_LINEUP}), ?, ?, ?, ?, ?, ?, ?, ?)",
            (fixture.id, *fixture.lineup, *summary),
        )
        for row, match in enumerate(pair.halves, 2 * fixture.id):
            db.execute(
                "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?)",
                (row, match.winner, *match.score, match.reason, match.packed_deals),
            )
            if match.fault:
                db.execute("INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?)", (row, *astuple(match.fault)))

    def find(self, lineup: Lineup, number: int) -> PairRecord | None:
        """A stored pair, without its plays and its faults' logs."""
        rows = self._connection.execute(
            f"""SELECT pairs.id, round, pairs.deals, winner, score0, score1, reason, seat, kind, message, '', turn
                FROM pairs JOIN matches ON matches.id IN (2 * pairs.id, 2 * pairs.id + 1)
                LEFT JOIN faults ON faults.match = matches.id
                WHERE lineup = ({_LINEUP}) AND number = ? ORDER BY matches.id""",
            (*lineup, number),
        ).fetchall()
        if not rows:
            return None
        first, second = (
            MatchRecord(row[3], row[4:6], row[6], b"", None if row[7] is None else Fault(*row[7:])) for row in rows
        )
        pair, round_number, deals = rows[0][:3]
        return PairRecord(Fixture(pair, lineup, number, round_number), (first, second), deals)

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

    def count_rated(self) -> int:
        """How many stored pairs count for the ratings."""
        query = """WITH unrated AS (SELECT id FROM bots WHERE NOT active OR benched IS NOT NULL)
                   SELECT count(*) FROM lineups CROSS JOIN pairs ON lineup = lineups.id
                   WHERE NOT (seat0 IN unrated OR seat1 IN unrated OR seat2 IN unrated OR seat3 IN unrated)"""
        return int(self._connection.execute(query).fetchone()[0])

    def earlier_lineups(self) -> list[Lineup]:
        """The lineups that had played before the present schedule began, in the order that they did."""
        query = """SELECT seat0, seat1, seat2, seat3 FROM pairs JOIN lineups ON lineups.id = lineup
                   WHERE pairs.id < ? GROUP BY lineup ORDER BY min(pairs.id)"""
        return self._connection.execute(query, (self.first_pair,)).fetchall()

    def ties(self, round_number: int) -> list[Tie]:
        query = "SELECT * FROM ties WHERE round = ? ORDER BY slot"
        return [Tie(*row) for row in self._connection.execute(query, (round_number,))]

    def save_ties(self, ties: Iterable[Tie]) -> None:
        with self._connection as db:
            db.executemany("INSERT OR REPLACE INTO ties VALUES (?, ?, ?, ?, ?, ?, ?, ?)", map(astuple, ties))
