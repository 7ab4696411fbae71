"""Writing a report into a folder that may also hold an earlier report, and files that are not ours."""

from __future__ import annotations

import logging
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from arena.errors import InputError

MANIFEST = ".arena-report"
LOCK = ".arena-report.lock"
_DRAFTS = ".arena-report.drafts"
_HEADER = "# The files that `arena report` wrote here, and may replace or remove."
_OWN_NAME = re.compile(r"(?:(?:assets|bots|charts|replays)/)?[a-z0-9][a-z0-9-]*\.(?:html|css|js|svg)")

log = logging.getLogger(__name__)


def write_files(folder: Path, files: Mapping[str, Callable[[], bytes]]) -> int:
    """Make `files` one at a time, by their relative paths, and return their size.

    They replace the earlier report only once all are made, and its files that are no longer wanted are then removed.
    """
    try:
        _refuse_strangers_folder(folder, files)
        with _locked(folder), _drafts_in(folder) as drafts:
            earlier = _earlier_files(folder, files)
            size = 0
            for name, make in files.items():
                (drafts / name).parent.mkdir(exist_ok=True)
                size += (drafts / name).write_bytes(make())
            _publish(folder, drafts, set(files), earlier)
    except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        path = error.filename2 or error.filename
        raise InputError(f"cannot write the report to {path}: {error.strerror}") from None
    return size


def _refuse_strangers_folder(folder: Path, wanted: Iterable[str]) -> None:
    """Refuse a folder with others' files in the way, before the lock is taken and leaves its own file there."""
    try:
        _earlier_files(folder, wanted)
    except InputError:
        if not (folder / LOCK).exists():  # or else this may have seen another command's work half done
            raise
    if (folder / LOCK).is_symlink():
        raise _in_the_way(folder / LOCK)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Makes the folder if need be, and removes it again if nothing came of that."""
    lock, is_new = FileLock(folder / LOCK), not folder.exists()
    while not lock.is_locked:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.warning("Waiting for another `arena report` to finish in %s", folder)
            with suppress(FileNotFoundError):  # that one has failed, and removed the folder
                lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):
            if is_new and list(folder.iterdir()) == [folder / LOCK]:
                (folder / LOCK).unlink()
                folder.rmdir()
        lock.release()


@contextmanager
def _drafts_in(folder: Path) -> Iterator[Path]:
    drafts = folder / _DRAFTS
    shutil.rmtree(drafts, ignore_errors=True)  # left by a command that was killed
    drafts.mkdir()
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _publish(folder: Path, drafts: Path, names: set[str], earlier: set[str]) -> None:
    _write_manifest(folder, drafts, earlier | names)  # first, so that an interrupted report can be written again
    for name in sorted(names, key=lambda name: name.endswith(".html")):  # a page comes after what it loads
        (folder / name).parent.mkdir(exist_ok=True)
        (drafts / name).replace(folder / name)
    for name in earlier - names:
        (folder / name).unlink(missing_ok=True)
    _write_manifest(folder, drafts, names)


def _earlier_files(folder: Path, wanted: Iterable[str]) -> set[str]:
    """Those of the earlier report. Raises `InputError` if any other file is in the way."""
    earlier = _read_manifest(folder)
    new = [folder / name for name in wanted if name not in earlier]
    subfolders = {(folder / name).parent for name in (*wanted, *earlier)} - {folder}
    foreign = [path for path in new if path.is_symlink() or path.exists()]
    foreign += [path for path in subfolders if path.is_symlink() or path.is_file()]
    if foreign:
        raise _in_the_way(min(foreign))
    return earlier


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path} is in the way and is not part of an earlier report: move it, or choose another folder with --out"
    )


def _read_manifest(folder: Path) -> set[str]:
    path = folder / MANIFEST
    if not path.exists() and not path.is_symlink():
        return set()
    header, *names = [""] if path.is_symlink() else path.read_text(errors="replace").splitlines() or [""]
    if header != _HEADER or not all(map(_OWN_NAME.fullmatch, names)):
        raise InputError(f"{path} is not a report's list of files: choose another folder with --out")
    return set(names)


def _write_manifest(folder: Path, drafts: Path, names: Iterable[str]) -> None:
    (drafts / MANIFEST).write_text("\n".join([_HEADER, *sorted(names), ""]))
    (drafts / MANIFEST).replace(folder / MANIFEST)
