"""A copy of a server's folder that is whole, though the server goes on writing."""

import sqlite3
import stat
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import IO

from arena.files.permissions import PRIVATE_FILE, PRIVATE_FOLDER
from arena.server import database
from arena.server.folder import RESTORED_CONTEST
from arena.server.ladder_folder import FINAL
from arena.store import opening

# Each of these names only things that were stored in the later ones before it named them.
_DATABASES = (database.FILE_NAME, opening.FILE_NAME, f"{FINAL}/{opening.FILE_NAME}")
_FILES = ("uploads/[!.]*/*", "logs/*.log", "arena.log", "game-*.*", f"{FINAL}/logs/*.log", f"{FINAL}/game-*.*")


def backup_of(folder: Path, contest_file: Path | None) -> IO[bytes]:
    """A zip, in a temporary file. Its members are marked private, so `unzip` creates them so."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in _DATABASES:
            if (folder / name).exists():
                with tempfile.TemporaryDirectory() as scratch:
                    _copy_database(folder / name, Path(scratch, "copy"))
                    _add(archive, Path(scratch, "copy"), name)
        for path in sorted(path for pattern in _FILES for path in folder.glob(pattern)):
            _add(archive, path, path.relative_to(folder).as_posix())
        if contest_file and contest_file.is_file():
            _add(archive, contest_file, RESTORED_CONTEST)
    file.seek(0)
    return file


def _add(archive: zipfile.ZipFile, path: Path, name: str) -> None:
    """Add a file after the folders above it, whose listings would show who takes part."""
    for folder in reversed(PurePosixPath(name).parents[:-1]):
        if f"{folder}/" not in archive.NameToInfo:
            archive.mkdir(str(folder), PRIVATE_FOLDER)
    archive.write(path, name)
    archive.getinfo(name).external_attr = (stat.S_IFREG | PRIVATE_FILE) << 16  # the zip's index is written last


def _copy_database(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as live,
        closing(sqlite3.connect(target)) as copy,
    ):
        live.backup(copy)
