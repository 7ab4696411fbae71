"""A copy of a server's folder that is whole, though the server goes on writing."""

import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path
from typing import IO

from arena.server import database
from arena.server.ladder_folder import FINAL
from arena.store import opening

# Each of these names only things that were stored in the later ones before it named them.
_DATABASES = (database.FILE_NAME, opening.FILE_NAME, f"{FINAL}/{opening.FILE_NAME}")
_FILES = ("uploads/[!.]*/*", "logs/*.log", "arena.log", "game-*.py", f"{FINAL}/logs/*", f"{FINAL}/game-*.py")


def backup_of(folder: Path, contest_file: Path | None) -> IO[bytes]:
    """A zip, in a temporary file."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in _DATABASES:
            if (folder / name).exists():
                with tempfile.TemporaryDirectory() as scratch:
                    _copy_database(folder / name, Path(scratch, "copy"))
                    archive.write(Path(scratch, "copy"), name)
        for path in sorted(path for pattern in _FILES for path in folder.glob(pattern)):
            archive.write(path, path.relative_to(folder))
        if contest_file and contest_file.is_file():
            archive.write(contest_file, "contest.yaml")
    file.seek(0)
    return file


def _copy_database(source: Path, target: Path) -> None:
    with (
        closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as live,
        closing(sqlite3.connect(target)) as copy,
    ):
        live.backup(copy)
