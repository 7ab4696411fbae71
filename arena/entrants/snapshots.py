"""Copying a bot's files, and nothing else, out of a file, a folder or an archive."""

import hashlib
import logging
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from itertools import count, islice
from pathlib import Path
from typing import IO

from arena.entrants.archives import Opener, Parts, is_archive, unpack
from arena.entrants.manifest import is_manifest
from arena.entrants.programs import is_program, read_source, says_ready
from arena.errors import InputError
from arena.units import show_size

MAX_SIZE = 100 << 20
MAX_FILES = 5000
MAX_DEPTH = 20
MAX_NESTING = 3

_CLUTTER = {"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"}
NOT_THE_BOTS = ("results.db", "pyvenv.cfg")  # mark a tournament's results, with its seed, and a virtual environment

log = logging.getLogger(__name__)


def take_snapshot(source: Path, target: Path, private: Collection[Path] = ()) -> None:
    """Fill the new folder `target`. Nothing in `private`, given as resolved paths, is copied."""
    snapshot = _Snapshot(target, source.name)
    try:
        if not source.is_dir() and not source.is_file():
            raise InputError(f"{source.name} is not a file or a folder")
        root = source.resolve() if source.is_dir() else source.parent
        files = list(islice(_own_files(root, private), MAX_FILES + 1)) if source.is_dir() else [source]
        if len(files) == 1 and is_archive(files[0]):  # course sites put each upload in a folder
            snapshot = _unpack_whole(files[0], snapshot, target, source.name)
        else:
            for path in files:
                with path.open("rb") as file:
                    snapshot.add(path.relative_to(root).parts, file)
    except (PermissionError, FileNotFoundError) as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    _unwrap(target)
    _unpack_inner_archives(target, snapshot, source.name)
    _name_java_file(target)


def copy_own_files(source: Path, target: Path) -> None:
    """Copy a file or a folder just as it is, but within the limits and without what a snapshot leaves out."""
    if source.is_file():
        shutil.copyfile(source, target)
        return
    snapshot = _Snapshot(target, source.name)
    for path in _own_files(source, ()):
        with path.open("rb") as file:
            snapshot.add(path.relative_to(source).parts, file)


def write_within_limits(files: Mapping[Parts, Opener], target: Path, label: str) -> None:
    """Fill the new folder `target` with files that lie elsewhere, such as in a larger archive."""
    snapshot = _Snapshot(target, label)
    for parts, opener in files.items():
        with opener() as file:
            snapshot.add(parts, file)


def check_unpacked_size(jar: Path) -> None:
    """Hold an archive that stays packed to the same limits as one that does not."""
    unpack(jar, _is_wanted, _Snapshot(None, jar.name).add)


def content_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            digest.update(os.fsencode(path.relative_to(folder)) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


class _TooLarge(InputError):
    pass


class _Snapshot:
    """Counts what is added against the limits, and writes it into `folder`, if there is one."""

    def __init__(self, folder: Path | None, label: str) -> None:
        if folder:
            folder.mkdir(parents=True)
        self.folder = folder
        self._label = label
        self._files = 0
        self._size = 0

    def add(self, parts: tuple[str, ...], file: IO[bytes]) -> None:
        self._files += 1
        if self._files > MAX_FILES or len(parts) > MAX_DEPTH:
            raise _TooLarge(f"{self._label} passes the limit of {MAX_FILES:,} files in folders {MAX_DEPTH} deep")
        if self.folder is None:
            for _ in self._chunks(file):
                pass
            return
        path = self.folder.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as copy:
            copy.writelines(self._chunks(file))
        path.chmod(0o755)  # archives and Windows lose the executable bit

    def _chunks(self, file: IO[bytes]) -> Iterator[bytes]:
        while chunk := file.read(1 << 20):
            self._size += len(chunk)
            if self._size > MAX_SIZE:
                raise _TooLarge(f"{self._label} is larger than the limit of {show_size(MAX_SIZE)}")
            yield chunk

    def forget(self, file: Path) -> None:
        self._files -= 1
        self._size -= file.stat().st_size


def _is_wanted(parts: tuple[str, ...]) -> bool:
    return not any(map(is_clutter, parts))


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _own_files(root: Path, private: Collection[Path]) -> Iterator[Path]:
    def is_own(path: Path) -> bool:
        real = Path(os.path.realpath(path))
        if is_clutter(path.name) or any(real.is_relative_to(hidden) for hidden in inside):
            return False
        if path.is_symlink() and not (real.is_file() and real.is_relative_to(root) and is_own_target(real)):
            log.warning("%s is a link to something other than one of the bot's files, so it is left out", path)
            return False
        return path.is_file() or (path.is_dir() and not _is_marked(path))

    def is_own_target(real: Path) -> bool:
        return not any(
            is_clutter(part.name) or _is_marked(part) for part in (real, *real.parents) if root in part.parents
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
    return any((folder / marker).exists() for marker in NOT_THE_BOTS)


def _unpack_whole(archive: Path, snapshot: _Snapshot, target: Path, label: str) -> _Snapshot:
    """A virtual environment in an archive counts towards the version, so it is left out only if it passes a limit."""
    try:
        unpack(archive, _is_wanted, snapshot.add)
    except _TooLarge:
        shutil.rmtree(target)
        snapshot = _Snapshot(target, label)
        unpack(archive, lambda parts: _is_wanted(parts) and {"venv", "env"}.isdisjoint(parts[:-1]), snapshot.add)
    return snapshot


def _unpack_inner_archives(folder: Path, snapshot: _Snapshot, label: str) -> None:
    """An archive with no program beside it, only such as a report, is the bot. The other files stay with it."""
    for nesting in count():
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        archives = list(filter(is_archive, files))
        if not archives or any(map(_may_be_the_bot, files)):
            return
        if nesting == MAX_NESTING:
            raise InputError(f"{label} passes the limit of {MAX_NESTING} archives within archives")
        if len(archives) > 1:
            names = ", ".join(str(path.relative_to(folder)) for path in archives[:4])
            raise InputError(f"{label} holds several archives ({names}): leave only the one with the bot")
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            archive = archives[0].rename(Path(scratch, archives[0].name))
            snapshot.forget(archive)
            snapshot.folder = Path(scratch, "unpacked")
            snapshot.folder.mkdir()
            unpack(archive, _is_wanted, snapshot.add)
            _unwrap(snapshot.folder)
            try:
                shutil.copytree(snapshot.folder, folder, dirs_exist_ok=True)
            except shutil.Error:
                raise InputError(f"{archive.name} holds a folder with the name of a file beside it") from None


def _may_be_the_bot(file: Path) -> bool:
    if file.suffix == ".ipynb":
        return says_ready(read_source(file))
    return is_program(file) or is_manifest(file)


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
