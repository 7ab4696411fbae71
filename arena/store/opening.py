"""Opening a results database to read it, after making sure that it is ours, and looking for damage.

Nearly all of a large file is its matches, with their results and notes. Checking those takes longer than most commands
do, so only the other tables are checked here. `Checks` covers the rest as far as they are read.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import msgspec

from arena.drives import remote_drive
from arena.errors import InputError
from arena.store.formats import FORMAT_VERSION, read_as_present_format
from arena.text import one_line

FILE_NAME = "results.db"
APPLICATION_ID = int.from_bytes(b"Scop")
QUICK_TO_CHECK = 16 << 20
"""The bytes of a file whose whole check takes too little time to notice."""
_BULKY_TABLES = ("matches", "results", "notes", "written_rotations", "written_pairs")


def open_snapshot(path: Path, *, allow_damage: bool = False, is_owner: bool = False) -> sqlite3.Connection | None:
    """A connection that sees the file as it is now, or None if that holds no tournament yet.

    `is_owner` says that the caller holds the folder's lock, so that no run can be writing.
    """
    has_log = _log_size(path) > 0
    drive = remote_drive(path)
    if drive and has_log and not is_owner:
        raise InputError(
            f"{path.parent} is on {drive}, where results cannot be read safely until their run has ended. "
            "If that run was killed, resume it, or copy the whole folder to a local disk"
        )
    is_writable = not drive and os.access(path.parent, os.W_OK) and os.access(path, os.W_OK)
    # The last connection to close moves the log into the file, unless it is read-only. A damaged file must be spared
    # that. With no log, only a writable connection removes the side files that reading makes.
    with ExitStack() as stack:
        mode = "mode=ro" if has_log else "mode=rw" if is_writable else "immutable=1"
        connection = stack.enter_context(closing(_connect(path, mode)))
        if not _holds_a_tournament(connection, path):
            return None
        checks_all = is_owner or path.stat().st_size <= QUICK_TO_CHECK
        checks = ["quick_check(1)"] if checks_all else _checks_of_small_tables(connection)
        if not allow_damage and (damage := damage_in(connection, path, checks)):
            raise damaged(path.parent, damage)
        _readable(connection, path)
        if is_owner and (damage := _orphan(connection) or lost_rows(connection)):
            raise damaged(path.parent, damage)
        if has_log and is_writable and checks_all and not allow_damage:
            return _readable(_connect(path, "mode=rw"), path)
        stack.pop_all()
        return connection


class ChangeWatcher:
    """Tells cheaply whether a folder's results have changed."""

    def __init__(self, folder: Path) -> None:
        self._uri = f"{(folder / FILE_NAME).absolute().as_uri()}?mode=ro"
        self._connection: sqlite3.Connection | None = None

    def stamp(self) -> int | None:
        """A number that differs after each change, or None while there are no results."""
        try:
            self._connection = self._connection or sqlite3.connect(self._uri, uri=True)
            rows = self._connection.execute("SELECT data_version FROM pragma_data_version, tournament").fetchall()
        except sqlite3.OperationalError:
            return None
        return int(rows[0][0]) if rows else None


def _readable(connection: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    with reporting_damage(path.parent):
        read_as_present_format(connection)
    connection.execute("PRAGMA query_only = 1")
    return connection


def _checks_of_small_tables(connection: sqlite3.Connection) -> Iterator[str]:
    for name, quoted in connection.execute("SELECT name, quote(name) FROM sqlite_master WHERE type = 'table'"):
        if name not in _BULKY_TABLES:
            yield f"quick_check({quoted})"


def damage_in(connection: sqlite3.Connection, path: Path, checks: Iterable[str]) -> str | None:
    """The first damage that these of SQLite's checks find, or None.

    SQLite reads the missing end of a page as zeros, and skips rows that it cannot reach, without complaint.
    """
    try:
        ((page_size,),) = connection.execute("PRAGMA page_size")
        if (missing := -path.stat().st_size % page_size) and not _log_size(path):
            return f"at least {missing:,} bytes are missing from its end"
        for check in checks:
            ((report,), *_) = connection.execute(f"PRAGMA main.{check}").fetchall()
            if report != "ok":
                return one_line(report.removeprefix("*** in database main ***"))
    except (sqlite3.DatabaseError, UnicodeError) as error:
        return str(error)
    return None


def _orphan(connection: sqlite3.Connection) -> str | None:
    """Names a row that refers to one that is gone, if any does. A run must not build on rows that refer to nothing."""
    try:
        orphan = connection.execute("PRAGMA main.foreign_key_check").fetchone()
    except sqlite3.DatabaseError as error:
        return str(error)
    return f"a row of {orphan[0]} refers to one of {orphan[2]} that is gone" if orphan else None


def lost_rows(connection: sqlite3.Connection, first: int = 0, last: int = 1 << 56) -> str | None:
    """The damage, if the rotations from `first` to `last` have more or fewer whole matches than they should."""
    query = """WITH sides(number) AS
               (SELECT coalesce(max(value), 1) + 1 FROM tournament, json_each(settings, '$.game.sides'))
               SELECT number * (SELECT count(*) FROM rotations WHERE id BETWEEN :first AND :last),
                      (SELECT count(DISTINCT match) FROM results CROSS JOIN matches ON id = match
                       WHERE match BETWEEN number * :first AND number * :last + number - 1) FROM sides"""
    try:
        expected, found = connection.execute(query, {"first": first, "last": last}).fetchone()
    except sqlite3.DatabaseError as error:
        return str(error)
    return None if expected == found else "a match or its result is gone"


def damaged(folder: Path, damage: str) -> InputError:
    return InputError(
        f"the results database in {folder} is damaged ({damage}), and is left as it is. "
        "Restore it from a copy, or start again with another --out"
    )


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    """Turns a failure to decode stored rows into the error that names the damage.

    That can fail only if the rows are not what was written.
    """
    try:
        yield
    except (sqlite3.DatabaseError, msgspec.DecodeError, LookupError, TypeError, ValueError) as error:
        raise damaged(folder, f"{type(error).__name__}: {error}") from error


def _log_size(path: Path) -> int:
    try:
        return Path(f"{path}-wal").stat().st_size
    except FileNotFoundError:
        return 0


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    try:
        connection = sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True)
        connection.execute("PRAGMA temp_store = MEMORY")  # for the views of an earlier format
        connection.execute("PRAGMA cell_size_check = ON")  # refuses a page whose rows lie outside it
        connection.execute("BEGIN")  # one snapshot for every query
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be opened: {error}") from None
    return connection


def _holds_a_tournament(connection: sqlite3.Connection, path: Path) -> bool:
    """Refuses a file that this version cannot read."""
    try:
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
    except (sqlite3.DatabaseError, UnicodeError) as error:
        if isinstance(error, sqlite3.OperationalError):
            raise InputError(f"{path} cannot be read as a results database: {error}") from None
        raise InputError(f"{path} is damaged, and cannot be read as a results database: {error}") from None
    if tables and application != APPLICATION_ID:
        raise InputError(f"{path} is not a Scopa Arena results database")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} was written by a newer Scopa Arena (format {version}; this one reads up to {FORMAT_VERSION}): "
            "upgrade to open it"
        )
    return bool(tables)
