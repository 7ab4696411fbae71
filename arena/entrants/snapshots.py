"""Copying a bot's files, and nothing else, out of a file, a folder or a zip archive."""

import errno
import hashlib
import logging
import lzma
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from arena.errors import InputError
from arena.units import show_size

MAX_SIZE = 100 << 20
MAX_FILES = 5000
MAX_DEPTH = 20

_CLUTTER = {"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"}
_NOT_THE_BOTS = ("results.db", "pyvenv.cfg")  # mark a tournament's results, with its seed, and a virtual environment

log = logging.getLogger(__name__)


def take_snapshot(source: Path, target: Path, private: Collection[Path] = ()) -> None:
    """Fill the new folder `target`. Nothing in `private`, given as resolved paths, is copied."""
    snapshot = _Snapshot(target, source.name)
    try:
        if not source.is_dir() and not source.is_file():
            raise InputError(f"{source.name} is not a file or a folder")
        root = source.resolve() if source.is_dir() else source.parent
        files = list(islice(_own_files(root, private), MAX_FILES + 1)) if source.is_dir() else [source]
        if len(files) == 1 and files[0].suffix.lower() == ".zip":  # course sites put each upload in a folder
            _unzip(files[0], snapshot)
        else:
            for path in files:
                with path.open("rb") as file:
                    snapshot.add(path.relative_to(root).parts, file)
    except (PermissionError, FileNotFoundError) as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    _unwrap(target)
    _name_java_file(target)


def content_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            digest.update(os.fsencode(path.relative_to(folder)) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


class _Snapshot:
    def __init__(self, folder: Path, label: str) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._label = label
        self._files = 0
        self._size = 0

    def add(self, parts: tuple[str, ...], file: IO[bytes]) -> None:
        self._files += 1
        if self._files > MAX_FILES or len(parts) > MAX_DEPTH:
            raise InputError(f"{self._label} passes the limit of {MAX_FILES:,} files in folders {MAX_DEPTH} deep")
        path = self._folder.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as copy:
            while chunk := file.read(1 << 20):
                self._size += len(chunk)
                if self._size > MAX_SIZE:
                    raise InputError(f"{self._label} is larger than the limit of {show_size(MAX_SIZE)}")
                copy.write(chunk)
        path.chmod(0o755)  # archives and Windows lose the executable bit


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _own_files(root: Path, private: Collection[Path]) -> Iterator[Path]:
    def is_own(path: Path) -> bool:
        real = Path(os.path.realpath(path))
        if _is_clutter(path.name) or any(real.is_relative_to(hidden) for hidden in inside):
            return False
        if path.is_symlink() and not (real.is_file() and real.is_relative_to(root) and is_own_target(real)):
            log.warning("%s is a link to something other than one of the bot's files, so it is left out", path)
            return False
        return path.is_file() or (path.is_dir() and not _is_marked(path))

    def is_own_target(real: Path) -> bool:
        return not any(
            _is_clutter(part.name) or _is_marked(part) for part in (real, *real.parents) if root in part.parents
        )

    inside = [path for path in private if root in path.parents]
    folders = [root]
    while folders:
        for path in sorted(filter(is_own, folders.pop().iterdir())):
            if path.is_dir():
                folders.append(path)
            else:
                yield path


def _is_marked(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in _NOT_THE_BOTS)


def _unzip(source: Path, snapshot: _Snapshot) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            for member in archive.infolist():
                path = PurePosixPath(member.filename.replace("\\", "/"))
                if path.is_absolute() or ".." in path.parts or ":" in member.filename[:2]:
                    raise InputError(f"{source.name} holds {member.filename!r}, which escapes its folder")
                if stat.S_ISLNK(member.external_attr >> 16):
                    log.warning("%s in %s is a link, so it is left out", member.filename, source.name)
                elif not member.filename.endswith(("/", "\\")) and not any(map(_is_clutter, path.parts)):
                    with archive.open(member) as file:
                        snapshot.add(path.parts, file)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{source.name} cannot be unpacked as a zip archive: {reason}") from None


def _unwrap(folder: Path) -> None:
    """Drop folders that only wrap another, as archivers add them."""
    while len(entries := list(folder.iterdir())) == 1 and entries[0].is_dir():
        wrapper = entries[0].rename(folder.with_name(f"{folder.name}.wrapper"))
        wrapper.replace(folder)


def _name_java_file(folder: Path) -> None:
    """People rename a lone file to name the bot, but javac wants it named after its public class."""
    files = list(folder.iterdir())
    if len(files) == 1 and files[0].suffix.lower() == ".java":
        public = re.search(rb"^public +(?:final +)?class +(\w{1,200})\b", files[0].read_bytes(), re.MULTILINE)
        if public:
            files[0].rename(folder / f"{public[1].decode()}.java")
