"""Writing the gradebook and the pages into a folder where the organiser may have edited the last ones."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from arena.classes.unpacking import file_hash
from arena.files.atomic import write_private
from arena.files.permissions import make_private_file, make_private_folder

_WRITTEN = ".arena-grade.json"
"""The hash of each file as it was last written."""
_JOURNAL = ".arena-grade.journal"
"""A line with each file's name and hash, added just before it is written. It remains only after an interruption."""

log = logging.getLogger(__name__)


def write_output(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write the files, and remove the earlier ones that are no longer wanted. One that was edited is renamed instead.

    The caller holds the folder's lock.
    """
    written = _read_hashes(folder / _WRITTEN) | _written_before_an_interruption(folder)
    _record(folder, written)
    unwanted = set(written)
    make_private_file(folder / _JOURNAL)
    with (folder / _JOURNAL).open("a") as journal:
        for name, content in files:
            path, new = folder / name, hashlib.sha256(content).hexdigest()[:32]
            if os.path.lexists(path) and _hash(path) not in (new, written.get(name)):
                _set_aside(path)
            if path.parent != folder:
                make_private_folder(path.parent)
            print(json.dumps([name, new]), file=journal, flush=True)
            write_private(path, content)
            written[name] = new
            unwanted.discard(name)
    for name in unwanted:
        if written.pop(name) == _hash(folder / name) and (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink()
    _record(folder, written)


def _record(folder: Path, written: dict[str, str]) -> None:
    write_private(folder / _WRITTEN, json.dumps(written, indent=1).encode())
    (folder / _JOURNAL).unlink(missing_ok=True)


def _written_before_an_interruption(folder: Path) -> dict[str, str]:
    written = {}
    with suppress(FileNotFoundError, ValueError, TypeError):  # the last line may be cut short
        for line in (folder / _JOURNAL).read_bytes().splitlines():
            name, announced = json.loads(line)
            if _hash(folder / name) == announced:
                written[name] = announced
    return written


def _read_hashes(path: Path) -> dict[str, str]:
    """As `_record` stored them. Without them every file counts as the organiser's, so nothing is lost."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _hash(path: Path) -> str:
    return file_hash(path) if path.is_file() and not path.is_symlink() else "no file"


def _set_aside(path: Path) -> None:
    copies = (path.with_stem(f"{path.stem} (edited {number})") for number in count(1))
    copy = path.rename(next(copy for copy in copies if not os.path.lexists(copy)))
    log.warning("%s was not as `arena grade` wrote it, so it is kept as %s", path, copy.name)
