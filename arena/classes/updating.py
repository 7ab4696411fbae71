"""Bringing an entry's folder up to date with a new submission, around whatever the organiser changed in it."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePath

from arena.classes.unpacking import file_hash
from arena.entrants.snapshots import is_clutter
from arena.files.permissions import PRIVATE_FILE

Hashes = Mapping[str, str]
"""Of files, by their paths in an entry."""


def hashes_in(folder: Path) -> dict[str, str]:
    """The hash of each file, by its path. A link is never followed, and equals no file."""
    hashes = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(name)]
        for path in (Path(parent, name) for name in (*folders, *files) if not is_clutter(name)):
            if path.is_symlink() or not path.is_dir():
                is_readable = path.is_file() and not path.is_symlink() and os.access(path, os.R_OK)
                hashes[path.relative_to(folder).as_posix()] = file_hash(path) if is_readable else "unreadable"
    return hashes


def conflicts(imported: Hashes, present: Hashes, new: Hashes) -> list[str]:
    """The organiser's own or corrected files that the update would replace or remove."""
    changing = _changing(imported, new)
    written = {name for name in changing if name in new}
    needed_folders = {str(parent) for name in written for parent in PurePath(name).parents}
    return sorted(
        name
        for name, content in present.items()
        if content not in (imported.get(name), new.get(name))
        and (name in changing or name in needed_folders or not written.isdisjoint(map(str, PurePath(name).parents)))
    )


def update(entry: Path, source: Path, imported: Hashes, new: Hashes, given_up: list[str]) -> None:
    """Move in the files of `source` that differ from the `imported` ones. `given_up` are conflicts to remove."""
    changing = _changing(imported, new)
    present = hashes_in(entry)
    for name in {*given_up, *(changing & present.keys() - new.keys())}:
        (entry / name).unlink()
        with suppress(OSError):  # it stops at the first folder that is not empty
            for parent in PurePath(name).parents[:-1]:
                (entry / parent).rmdir()
    for name in changing & new.keys():
        (entry / name).parent.mkdir(parents=True, exist_ok=True)
        if (entry / name).is_dir():
            shutil.rmtree(entry / name)  # only clutter is left in it
        (source / name).chmod(PRIVATE_FILE)  # what strangers sent is not left executable
        (source / name).replace(entry / name)


def _changing(imported: Hashes, new: Hashes) -> set[str]:
    return {name for name in imported.keys() | new.keys() if imported.get(name) != new.get(name)}
