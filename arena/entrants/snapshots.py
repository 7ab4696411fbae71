"""Copying a bot's files, and nothing else, out of a file, a folder or an archive."""

import hashlib
import json
import logging
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import IO

from arena.entrants.archives import Opener, Parts, is_archive, sizes_in, unpack
from arena.entrants.manifest import is_manifest
from arena.entrants.programs import is_program, read_source, says_ready
from arena.entrants.sizes import (
    MAX_DEPTH,
    MAX_FILES,
    MAX_SIZE,
    Sizes,
    files_to_take,
    fits,
    too_large,
    without_environments,
)
from arena.errors import InputError

MAX_NESTING = 3
_MAX_LISTED = 100_000
"""Files in a folder, with those of any virtual environment that is then left out."""

_CLUTTER = {"__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"}
NOT_THE_BOTS = ("results.db", "pyvenv.cfg")  # mark a tournament's results, with its seed, and a virtual environment

log = logging.getLogger(__name__)


def take_snapshot(source: Path, target: Path, private: Collection[Path] = (), max_size: int = MAX_SIZE) -> None:
    """Fill the new folder `target`. Nothing in `private`, given as resolved paths, is copied."""
    snapshot = _Snapshot(target, source.name, max_size)
    try:
        if not source.is_dir() and not source.is_file():
            raise InputError(f"{source.name} is not a file or a folder")
        root = source.resolve() if source.is_dir() else source.parent
        files = _own_files(root, private) if source.is_dir() else [source]
        if len(files) == 1 and is_archive(files[0]):  # course sites put each upload in a folder
            snapshot.add_archive(files[0])
        else:
            snapshot.add_files(root, files)
    except (PermissionError, FileNotFoundError) as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    _unwrap(target)
    _unpack_inner_archives(target, snapshot, source.name)
    _name_java_file(target)


def copy_own_files(source: Path, target: Path, max_size: int = MAX_SIZE) -> None:
    """Copy a file or a folder just as it is, but within the limits and without what a snapshot leaves out."""
    if source.is_file():
        shutil.copyfile(source, target)
    else:
        _Snapshot(target, source.name, max_size).add_files(source, _own_files(source, ()))


def write_within_limits(files: Mapping[Parts, Opener], target: Path, label: str, max_size: int = MAX_SIZE) -> None:
    """Fill the new folder `target` with files that lie elsewhere, such as in a larger archive."""
    snapshot = _Snapshot(target, label, max_size)
    try:
        for parts, opener in files.items():
            with opener() as file:
                snapshot.add(parts, file)
    except InputError:
        own = without_environments(dict.fromkeys(files, 0))
        if len(own) == len(files):
            raise
        shutil.rmtree(target)
        write_within_limits({parts: files[parts] for parts in own}, target, label, max_size)


def check_unpacked_size(jar: Path, max_size: int) -> None:
    """Hold an archive that stays packed to the same limits as one that does not."""
    if not fits(sizes := _wanted_in(jar, max_size), max_size):
        raise too_large(jar.name, sizes, max_size)


def content_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            digest.update(os.fsencode(path.relative_to(folder)) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def version_of(content: str, args: Sequence[str], detail: str | None = None) -> str:
    """Stored tournaments know bots by their versions, so an upgrade must give an unchanged bot the same one.

    `content` is the hash of the files as they were handed in.
    """
    return hashlib.sha256(json.dumps([content, args, detail]).encode()).hexdigest()[:12]


def refused_version(args: Sequence[str]) -> str:
    """The version of an entry that is no bot."""
    no_files = hashlib.sha256().hexdigest()[:32]
    return version_of(no_files, args, "refused")


class _Snapshot:
    """Writes what is added into `folder`, within the limits."""

    def __init__(self, folder: Path, label: str, max_size: int) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        self._label = label
        self._max_size = max_size
        self._sizes: Counter[Parts] = Counter()
        self._total = 0

    def add_files(self, root: Path, files: list[Path]) -> None:
        sizes = {path.parts[len(root.parts) :]: path.stat().st_size for path in files}
        for parts in self._to_take(sizes, is_archive=False):
            with root.joinpath(*parts).open("rb") as file:
                self.add(parts, file)

    def add_archive(self, archive: Path) -> None:
        taken = self._to_take(_wanted_in(archive, self._max_size), is_archive=True)
        unpack(archive, taken.__contains__, self.add, self._max_size)

    def _to_take(self, sizes: Sizes, *, is_archive: bool) -> Sizes:
        """The files to copy. Knowing all the sizes first makes a refusal quick, and lets it name the largest part."""
        taken = files_to_take(sizes, self._max_size, is_archive=is_archive)
        if not fits(taken, self._max_size):
            raise too_large(self._label, taken, self._max_size)
        return taken

    def add(self, parts: Parts, file: IO[bytes]) -> None:
        self._count(parts, 0)
        path = self.folder.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as copy:
            while chunk := file.read(1 << 20):
                self._count(parts, len(chunk))
                copy.write(chunk)
        path.chmod(0o755)  # archives and Windows lose the executable bit

    def _count(self, parts: Parts, size: int) -> None:
        self._sizes[parts] += size
        self._total += size
        if self._total > self._max_size or len(self._sizes) > MAX_FILES or len(parts) > MAX_DEPTH:
            raise too_large(self._label, self._sizes, self._max_size)

    def count_again(self, folder: Path) -> None:
        """Count what `folder` holds, after files have been moved or removed."""
        self._sizes = Counter(sizes_of(folder))
        self._total = self._sizes.total()


def sizes_of(folder: Path) -> Sizes:
    return {path.relative_to(folder).parts: path.stat().st_size for path in folder.rglob("*") if path.is_file()}


def _wanted_in(archive: Path, max_size: int) -> Sizes:
    return {parts: size for parts, size in sizes_in(archive, max_size).items() if not any(map(is_clutter, parts))}


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _own_files(root: Path, private: Collection[Path]) -> list[Path]:
    def is_own(path: Path) -> bool:
        real = Path(os.path.realpath(path)) if path.is_symlink() else path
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
    folders, files = [root], list[Path]()
    while folders and len(files) < _MAX_LISTED:
        for path in sorted(filter(is_own, folders.pop().iterdir())):
            if path.is_dir():
                folders.append(path)
            else:
                files.append(path)
    if folders:
        raise too_large(root.name, {path.parts[len(root.parts) :]: 0 for path in files}, MAX_SIZE)
    return files


def _is_marked(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in NOT_THE_BOTS)


def _unpack_inner_archives(folder: Path, snapshot: _Snapshot, label: str) -> None:
    """Unpack an archive with no program beside it, since it is then the bot. Other files, such as a report, stay."""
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
            snapshot.count_again(folder)
            snapshot.folder = Path(scratch, "unpacked")
            snapshot.folder.mkdir()
            snapshot.add_archive(archive)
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
    """Name a lone Java file after its public class, as javac wants. People rename it to name the bot."""
    files = list(folder.iterdir())
    if len(files) == 1 and files[0].suffix.lower() == ".java":
        public = re.search(rb"^public +(?:final +)?class +(\w{1,200})\b", files[0].read_bytes(), re.MULTILINE)
        if public:
            files[0].rename(folder / f"{public[1].decode()}.java")
