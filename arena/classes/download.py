"""The files of a course platform's download, whether it is a zip or a folder."""

import logging
import os
import stat
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath

from arena.entrants.archives import Opener, Parts
from arena.entrants.snapshots import NOT_THE_BOTS, is_clutter
from arena.errors import InputError
from arena.text import one_line

MAX_FILES = 500_000
GIT = ".git"

Listing = dict[Parts, Opener | None]
"""Each path, and how to open it. None marks a folder, so that a student whose folder is empty is still seen."""

log = logging.getLogger(__name__)


@contextmanager
def open_download(download: Path, skipped: Path) -> Iterator[Listing]:
    """List its files, but no hidden ones. A `.git` is listed as an empty folder, and `skipped` is not looked into."""
    with ExitStack() as stack:
        if download.is_dir():
            found = _in_folder(download, skipped.resolve())
        elif download.is_file():
            found = _in_zip(stack.enter_context(_open_zip(download)))
        else:
            raise InputError(f"there is no download at {download}")
        paths = list(islice(found, MAX_FILES + 1))
        if len(paths) > MAX_FILES:
            raise InputError(f"{download} passes the limit of {MAX_FILES:,} files")
        yield _without_clutter(paths)


def below(listing: Listing, folder: str) -> Listing:
    return {parts[1:]: opener for parts, opener in listing.items() if parts[0] == folder and parts[1:]}


def own_files(listing: Listing) -> dict[Parts, Opener]:
    """One student's files, without a virtual environment or a results folder among them."""
    foreign = {parts[:-1] for parts in listing if parts[-1] in NOT_THE_BOTS}
    return {
        parts: opener
        for parts, opener in listing.items()
        if opener and not any(parts[:depth] in foreign for depth in range(1, len(parts)))
    }


def _open_zip(download: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(download, metadata_encoding="utf-8")  # Canvas and macOS do not mark their names
    except UnicodeDecodeError:
        raise InputError(f"the names in {download} are not UTF-8: unpack it, and import the folder") from None
    except (zipfile.BadZipFile, OSError, NotImplementedError) as error:
        raise InputError(
            f"{download} cannot be read as a zip archive ({error}). If it was cut short, download it again. "
            "If it is another kind of archive, unpack it and import the folder"
        ) from None


def _in_zip(archive: zipfile.ZipFile) -> Iterator[tuple[Parts, Opener | None]]:
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")
        parts = PurePosixPath(name.lstrip("/")).parts
        if ".." in parts or stat.S_ISLNK(member.external_attr >> 16):
            log.warning("%s is a link or escapes its folder, so it is left out", one_line(name))
            yield tuple(takewhile(lambda part: part != "..", parts[:-1])), None
        else:
            yield parts, None if name.endswith("/") else partial(archive.open, member)


def _in_folder(root: Path, skipped: Path) -> Iterator[tuple[Parts, Opener | None]]:
    folders = [root.resolve()]
    depth = len(folders[0].parts)
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as items:
                listed = [(folder / item.name, item) for item in items]
        except OSError as error:
            log.warning("%s cannot be read: %s", folder, error.strerror)
            continue
        for path, item in listed:
            if item.is_file(follow_symlinks=False):
                yield path.parts[depth:], partial(path.open, "rb")
            elif not item.is_dir(follow_symlinks=False):
                log.warning("%s is a link or a device, so it is left out", path)
            elif path != skipped:
                yield path.parts[depth:], None
                is_foreign = len(path.parts) > depth + 1 and os.path.lexists(path / "pyvenv.cfg")
                if _is_visible(path.name) and not is_foreign:
                    folders.append(path)


def _is_visible(name: str) -> bool:
    """Moodle begins a name with the group's, which may begin with a dot."""
    return not is_clutter(name) or ("_assignsubmission_" in name and not name.startswith("._"))


def _without_clutter(paths: Iterable[tuple[Parts, Opener | None]]) -> Listing:
    listing: Listing = {}
    for parts, opener in paths:
        visible = tuple(takewhile(_is_visible, parts))
        if visible and visible == parts:
            listing[parts] = opener
        elif visible:
            listing.setdefault((*visible, GIT) if parts[len(visible)] == GIT else visible, None)
    return dict(sorted(listing.items()))
