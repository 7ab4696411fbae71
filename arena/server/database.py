"""server.db, where the site, the matches' process and `arena invite` meet."""

import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from arena.drives import remote_drive
from arena.errors import InputError
from arena.files.locks import locked
from arena.files.permissions import make_private_file
from arena.server.folder import SERVER_LOCK, SETUP_LOCK, claim_server_folder
from arena.store.opening import FILE_NAME as RESULTS

FILE_NAME = "server.db"
DISK_RESERVE = 64 << 20
"""With less than this free, nothing new is taken on, so that what was begun can still be stored."""
_FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"Srve")


class Refusal(InputError):
    """A request that cannot be met, with its HTTP status."""

    def __init__(self, status: int, sentence: str, retry_after: float | None = None) -> None:
        super().__init__(sentence)
        self.status = status
        self.retry_after = retry_after


class State(NamedTuple):
    """The row of the table `contest`, which schema.sql explains."""

    secret: str
    url: str | None
    file: str | None
    anonymous: bool
    paused: bool
    closed_at: float | None
    final: str | None
    finalists: str | None
    final_left: float | None
    final_problem: str | None
    finals_set_aside: int
    deadline: float | None
    lifted_deadline: float | None
    retry_house: bool
    has_entries: bool
    waits_for_decision: bool
    """Whether the machine cannot check or start an upload that the final would need."""


class Action(NamedTuple):
    time: float
    who: str
    what: str


class ServerDatabase:
    """One thread's connection. A statement outside `transaction` is a transaction of its own."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        uri = f"{(folder / FILE_NAME).absolute().as_uri()}?mode=rw"
        self._connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None)

    @classmethod
    def create(cls, folder: Path) -> Self:
        """Make the database or open the one that is there, if a server can work in this folder."""
        if not (folder / FILE_NAME).exists() and (folder / RESULTS).exists():
            raise InputError(f"{folder} holds results that are not a server's: choose another folder")
        if drive := remote_drive(folder):
            raise InputError(
                f"{folder} is on {drive}, where several processes cannot share a database: use a local disk"
            )
        return cls.open(folder)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """For a command's first connection. It makes sure that the database is ours, and of the present format."""
        path = folder / FILE_NAME
        try:
            claim_server_folder(folder)
            with locked(folder / SETUP_LOCK):  # another command may be creating the same database
                make_private_file(path)
                database = cls(folder)
                database._prepare(path)
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} cannot be used ({error}), and is left as it is") from None
        return database

    def _prepare(self, path: Path) -> None:
        if not self.value("SELECT count(*) FROM sqlite_master"):
            self._connection.executescript(
                f"""PRAGMA journal_mode = WAL; BEGIN IMMEDIATE;
                    PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {_FORMAT};
                    {Path(__file__).with_name("schema.sql").read_text()}
                    INSERT INTO contest (secret) VALUES ('{secrets.token_hex(32)}'); COMMIT;"""
            )
        if self.value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{path} is not a Scopa Arena server's database")
        if self.value("PRAGMA user_version") > _FORMAT:
            raise InputError(f"{path} was written by a newer Scopa Arena: upgrade to open it")
        if (damage := self.value("PRAGMA quick_check(1)")) != "ok":
            raise sqlite3.DatabaseError(f"it is damaged: {damage}")
        if self.value("PRAGMA user_version") == 1:
            migration = Path(__file__).with_name("from_format_1.sql").read_text()
            refusal = f"{self.folder} is in use by a server of an earlier release: stop it first"
            with locked(self.folder / SERVER_LOCK, refusal=refusal):
                self._connection.executescript(f"BEGIN IMMEDIATE; {migration} PRAGMA user_version = {_FORMAT}; COMMIT;")

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def execute(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, parameters)

    def rows(self, query: str, *parameters: object) -> list[Any]:
        return self.execute(query, *parameters).fetchall()

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(query, *parameters)), None)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What is read inside it stays true until it ends. Once it has ended, it is on the disk."""
        self.execute("PRAGMA synchronous = FULL")
        self.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def state(self) -> State:
        query = """SELECT *, EXISTS (SELECT 1 FROM people WHERE current AND NOT withdrawn),
                   EXISTS (SELECT 1 FROM submissions CROSS JOIN people ON people.id = person WHERE problem IS NOT NULL
                           AND NOT withdrawn AND (state != 'accepted' OR submissions.id = current)) FROM contest"""
        return State(*self.rows(query)[0])

    def has_room(self, size: int = 0) -> bool:
        return shutil.disk_usage(self.folder).free > DISK_RESERVE + size

    def record(self, who: str, what: str) -> None:
        self.execute("INSERT INTO actions VALUES (NULL, ?, ?, ?)", time.time(), who, what)

    def actions(self, limit: int = -1) -> list[Action]:
        """The latest first."""
        return list(map(Action._make, self.rows("SELECT time, who, what FROM actions ORDER BY id DESC LIMIT ?", limit)))
