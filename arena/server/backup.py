"""A copy of a server's folder that is whole, though the server goes on writing."""

import io
import sqlite3
import stat
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import Any

from arena.files.permissions import PRIVATE_FILE, PRIVATE_FOLDER
from arena.server import database
from arena.server.folder import FINALS, LOG, RESTORED_CONTEST
from arena.store import opening

_CHUNK = 1 << 20
# Each of these names only things that were stored in the later ones before it named them.
_DATABASES = (database.FILE_NAME, opening.FILE_NAME, *(f"{final}/{opening.FILE_NAME}" for final in FINALS))
_BESIDE_RESULTS = ("logs/*.log", LOG, "game-*.*")
_FILES = ("uploads/[!.]*/*", *_BESIDE_RESULTS, *(f"{final}/{name}" for final in FINALS for name in _BESIDE_RESULTS))


class _Outlet(io.RawIOBase):
    """Holds what zipfile has written until it is sent. It cannot seek, so zipfile never goes back."""

    def __init__(self) -> None:
        self._unsent = bytearray()

    def write(self, data: Any) -> int:
        self._unsent += data
        return len(data)

    def take(self) -> bytes:
        taken, self._unsent = bytes(self._unsent), bytearray()
        return taken


def backup_of(folder: Path, contest_file: Path | None) -> Iterator[bytes]:
    """A zip, piece by piece as it is made, since a proxy gives up on an answer that is silent for long."""
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        for path, name in _members(folder, contest_file):
            _add_folders_above(archive, name)
            with path.open("rb") as file, archive.open(_private_member(path, name), "w") as member:
                while chunk := file.read(_CHUNK):
                    member.write(chunk)
                    yield outlet.take()
    yield outlet.take()


def _members(folder: Path, contest_file: Path | None) -> Iterator[tuple[Path, str]]:
    """Each file with its name in the zip. A database's copy lasts until the next is asked for."""
    for path in (path for pattern in _DATABASES for path in sorted(folder.glob(pattern))):
        with tempfile.TemporaryDirectory() as scratch:
            _copy_database(path, Path(scratch, "copy"))
            yield Path(scratch, "copy"), path.relative_to(folder).as_posix()
    for path in sorted(path for pattern in _FILES for path in folder.glob(pattern)):
        yield path, path.relative_to(folder).as_posix()
    if contest_file and contest_file.is_file():
        yield contest_file, RESTORED_CONTEST


def _add_folders_above(archive: zipfile.ZipFile, name: str) -> None:
    """As private ones, since their listings would show who takes part."""
    for folder in reversed(PurePosixPath(name).parents[:-1]):
        if f"{folder}/" not in archive.NameToInfo:
            archive.mkdir(str(folder), PRIVATE_FOLDER)


def _private_member(path: Path, name: str) -> zipfile.ZipInfo:
    """`unzip` creates a file with the permissions that its member has."""
    member = zipfile.ZipInfo.from_file(path, name)
    member.compress_type = zipfile.ZIP_DEFLATED
    member.external_attr = (stat.S_IFREG | PRIVATE_FILE) << 16
    return member


def _copy_database(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as live,
        closing(sqlite3.connect(target)) as copy,
    ):
        live.backup(copy)
