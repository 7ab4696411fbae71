"""cache.db: what has been worked out from the results, so that no request waits for a fit. Each start empties it."""

import sqlite3
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import msgspec

from arena.files.permissions import make_private_file
from arena.results.rows import Standing
from arena.server.places import Place

FILE_NAME = "cache.db"


class OddResult(msgspec.Struct, frozen=True):
    """A bot's wins against one rival, which are far more than the two bots' ratings lead one to expect."""

    rival: str
    """The name that it entered as."""
    matches: int
    wins: float
    expected: float


class Record(msgspec.Struct, frozen=True):
    """One name on the ladder. Only its owner and the organisers may see all of it."""

    name: str
    """The one that they entered as."""
    public_name: str
    page: str | None
    current: Standing | None
    versions: dict[str, Standing]
    odd_results: list[OddResult]
    """For the organisers alone."""


class Cache:
    def __init__(self, folder: Path) -> None:
        self._connection = sqlite3.connect(folder / FILE_NAME, timeout=30)
        self._connection.execute("PRAGMA synchronous = OFF")

    @classmethod
    def create(cls, folder: Path) -> Self:
        for old in folder.glob(f"{FILE_NAME}*"):
            old.unlink()
        make_private_file(folder / FILE_NAME)
        cache = cls(folder)
        cache._connection.executescript(
            """PRAGMA journal_mode = WAL;
               CREATE TABLE pages (path TEXT PRIMARY KEY, source TEXT NOT NULL, content BLOB NOT NULL);
               CREATE TABLE records (name TEXT PRIMARY KEY, public_name TEXT, plays INTEGER, record BLOB);
               CREATE TABLE places (place BLOB NOT NULL);"""
        )
        return cache

    def close(self) -> None:
        self._connection.close()

    def page(self, path: str) -> bytes | None:
        rows = self._connection.execute("SELECT content FROM pages WHERE path = ?", [path]).fetchall()
        return rows[0][0] if rows else None

    def replace_pages(self, source: str, pages: Mapping[str, bytes]) -> None:
        """All those that `source` gave before, at once."""
        with self._connection as db:
            db.execute("DELETE FROM pages WHERE source = ?", [source])
            db.executemany("INSERT INTO pages VALUES (?, ?, ?)", ((path, source, pages[path]) for path in pages))

    def record(self, name: str) -> Record | None:
        rows = self._connection.execute("SELECT record FROM records WHERE name = ?", [name]).fetchall()
        return msgspec.json.decode(rows[0][0], type=Record) if rows else None

    def records(self) -> dict[str, Record]:
        rows = self._connection.execute("SELECT name, record FROM records ORDER BY rowid")
        return {name: msgspec.json.decode(record, type=Record) for name, record in rows}

    def opponents(self) -> dict[str, str]:
        """The name of each bot that can be played, by its public name, best first."""
        return dict(self._connection.execute("SELECT public_name, name FROM records WHERE plays ORDER BY rowid"))

    def public_names(self) -> dict[str, str]:
        return dict(self._connection.execute("SELECT name, public_name FROM records"))

    def places(self) -> list[Place]:
        """The final's, once it is over."""
        rows = self._connection.execute("SELECT place FROM places ORDER BY rowid")
        return [msgspec.json.decode(place, type=Place) for (place,) in rows]

    def replace_places(self, places: Iterable[Place]) -> None:
        with self._connection as db:
            db.execute("DELETE FROM places")
            db.executemany("INSERT INTO places VALUES (?)", zip(map(msgspec.json.encode, places)))

    def replace_records(self, records: Iterable[Record]) -> None:
        rows = [
            (each.name, each.public_name, bool(each.current and not each.current.reason), msgspec.json.encode(each))
            for each in records
        ]
        with self._connection as db:
            db.execute("DELETE FROM records")
            db.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", rows)
