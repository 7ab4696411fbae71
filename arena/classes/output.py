"""Writing the gradebook and the pages into a folder where the organiser may have edited the last ones."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from arena.classes.unpacking import file_hash

_WRITTEN = ".arena-grade.json"
"""The hash of each file as it was last written."""

log = logging.getLogger(__name__)


def write_output(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """A file that is not as it was written is renamed. An earlier page that is no longer wanted is removed."""
    written = _read_hashes(folder / _WRITTEN)
    unwanted = set(written)
    try:
        for name, content in files:
            path, new = folder / name, hashlib.sha256(content).hexdigest()[:32]
            if os.path.lexists(path) and _hash(path) not in (new, written.get(name)):
                _set_aside(path)
            path.parent.mkdir(exist_ok=True)
            draft = path.with_name(".draft")
            draft.write_bytes(content)
            draft.replace(path)
            written[name] = new
            unwanted.discard(name)
        for name in unwanted:
            if written.pop(name) == _hash(folder / name) and (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink()
    finally:
        (folder / _WRITTEN).write_text(json.dumps(written, indent=1))


def _read_hashes(path: Path) -> dict[str, str]:
    """Without them every file counts as the organiser's, so nothing is lost."""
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
