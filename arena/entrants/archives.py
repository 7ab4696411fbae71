"""Reading the files out of a zip or tar archive."""

import errno
import logging
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from arena.errors import InputError
from arena.units import show_size

_TAR_SUFFIXES = (".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tbz2", ".txz", ".tar")
ARCHIVE_SUFFIXES = (*_TAR_SUFFIXES, ".zip")
# A tar has no index, so even what is left out, such as .git, has to be decompressed.
_MAX_TAR_BYTES = 500 << 20
_MAX_TAR_MEMBERS = 50_000
_LONGEST_TAR_HEADER = 1 << 16

Parts = tuple[str, ...]
Opener = Callable[[], Any]

log = logging.getLogger(__name__)


def is_archive(file: Path) -> bool:
    """A jar that can be run is a program. One that only holds sources is an archive."""
    if file.suffix.lower() != ".jar":
        return file.name.lower().endswith(ARCHIVE_SUFFIXES)
    try:
        with zipfile.ZipFile(file) as jar:
            suffixes = {PurePosixPath(name).suffix for name in jar.namelist()}
    except (zipfile.BadZipFile, OSError, ValueError):
        return True  # unpacking it names the damage
    return ".class" not in suffixes


def unpack(archive: Path, is_wanted: Callable[[Parts], bool], add: Callable[[Parts, IO[bytes]], None]) -> None:
    """Pass each wanted file to `add`. Links are left out, and a path that escapes is refused."""
    is_tar = archive.name.lower().endswith(_TAR_SUFFIXES)
    try:
        for name, opener in (_tar_members if is_tar else _zip_members)(archive):
            path = PurePosixPath(name.replace("\\", "/"))
            if path.is_absolute() or ".." in path.parts or ":" in name[:2]:
                raise InputError(f"{archive.name} holds {name!r}, which escapes its folder")
            if name.endswith(("/", "\\")) or not is_wanted(path.parts):
                continue
            if opener is None:
                log.warning("%s in %s is a link, so it is left out", name, archive.name)
            else:
                with opener() as file:
                    add(path.parts, file)
    except InputError:
        raise
    except Exception as error:  # each decompressor has errors of its own, and a Python may lack any of them
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        reason = getattr(error, "strerror", None) or str(error).partition(":\n")[0]
        raise InputError(
            f"{archive.name} cannot be unpacked as a {'tar' if is_tar else 'zip'} archive: {reason}"
        ) from None


def _zip_members(path: Path) -> Iterator[tuple[str, Opener | None]]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            yield member.filename, None if stat.S_ISLNK(member.external_attr >> 16) else partial(archive.open, member)


class _BoundedHeader(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """tarfile's hook for subclasses. It would read an extended header of any size into memory."""
        if self.size > _LONGEST_TAR_HEADER and not self.isreg():
            raise ValueError(f"it has a header of {show_size(self.size)}")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_members(path: Path) -> Iterator[tuple[str, Opener | None]]:
    with tarfile.open(path, tarinfo=_BoundedHeader) as archive:
        for number, member in enumerate(archive):
            if number >= _MAX_TAR_MEMBERS or member.offset_data + member.size > _MAX_TAR_BYTES:
                raise InputError(
                    f"{path.name} passes the limit of {show_size(_MAX_TAR_BYTES)} in {_MAX_TAR_MEMBERS:,} files, "
                    "hidden ones included"
                )
            if not member.isdir():
                yield member.name, partial(archive.extractfile, member) if member.isreg() else None
