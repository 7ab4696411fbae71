"""Reading the files out of a zip or tar archive."""

import errno
import logging
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from arena.errors import InputError
from arena.units import show_size

_TAR_SUFFIXES = (".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".tbz2", ".txz", ".tar")
ARCHIVE_SUFFIXES = (*_TAR_SUFFIXES, ".zip")
# A tar has no index, so even what is left out, such as .git, has to be decompressed.
_TAR_ALLOWANCE = 400 << 20
_MAX_TAR_MEMBERS = 50_000
_LONGEST_TAR_HEADER = 1 << 16

Parts = tuple[str, ...]
Opener = Callable[[], Any]

log = logging.getLogger(__name__)


def is_archive(file: Path) -> bool:
    """Whether it is to be unpacked. A jar is only if it holds no classes."""
    if file.suffix.lower() != ".jar":
        return file.name.lower().endswith(ARCHIVE_SUFFIXES)
    try:
        with zipfile.ZipFile(file) as jar:
            suffixes = {PurePosixPath(name).suffix for name in jar.namelist()}
    except (zipfile.BadZipFile, OSError, ValueError):
        return True  # unpacking it names the damage
    return ".class" not in suffixes


def sizes_in(archive: Path, max_size: int) -> dict[Parts, int]:
    """The size of each file, as the archive states it. No more than that is ever unpacked."""
    with _reading(archive, max_size) as members:
        return {member.path: member.size for member in members}


def unpack(
    archive: Path, is_wanted: Callable[[Parts], bool], add: Callable[[Parts, IO[bytes]], None], max_size: int
) -> None:
    """Pass each wanted file to `add`. Links are left out."""
    with _reading(archive, max_size) as members:
        for member in members:
            if not is_wanted(member.path):
                continue
            if member.opener is None:
                log.warning("%s in %s is a link, so it is left out", member.name, archive.name)
            else:
                with member.opener() as file:
                    add(member.path, file)


class _Member(NamedTuple):
    name: str
    size: int
    opener: Opener | None
    """None for a link."""

    @property
    def path(self) -> Parts:
        return PurePosixPath(self.name.replace("\\", "/")).parts


@contextmanager
def _reading(archive: Path, max_size: int) -> Iterator[Iterator[_Member]]:
    """Its files. Damage, or a path that escapes, is an `InputError`."""
    is_tar = archive.name.lower().endswith(_TAR_SUFFIXES)

    def files() -> Iterator[_Member]:
        for member in _tar_members(archive, max_size) if is_tar else _zip_members(archive):
            if member.name.startswith(("/", "\\")) or ".." in member.path or ":" in member.name[:2]:
                raise InputError(f"{archive.name} holds {member.name!r}, which escapes its folder")
            if not member.name.endswith(("/", "\\")):
                yield member

    try:
        yield files()
    except InputError:
        raise
    except Exception as error:  # each decompressor has errors of its own, and a Python may lack any of them
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        reason = getattr(error, "strerror", None) or str(error).partition(":\n")[0]
        raise InputError(
            f"{archive.name} cannot be unpacked as a {'tar' if is_tar else 'zip'} archive: {reason}"
        ) from None


def _zip_members(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if stat.S_ISLNK(member.external_attr >> 16):
                yield _Member(member.filename, 0, None)
            else:
                yield _Member(member.filename, member.file_size, partial(archive.open, member))


class _BoundedHeader(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """tarfile's hook for subclasses. It would read an extended header of any size into memory."""
        if self.size > _LONGEST_TAR_HEADER and not self.isreg():
            raise ValueError(f"it has a header of {show_size(self.size)}")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_members(path: Path, max_size: int) -> Iterator[_Member]:
    most = max_size + _TAR_ALLOWANCE
    with tarfile.open(path, tarinfo=_BoundedHeader) as archive:
        for number, member in enumerate(archive):
            if number >= _MAX_TAR_MEMBERS or member.offset_data + member.size > most:
                raise InputError(
                    f"{path.name} passes the limit of {show_size(most)} in {_MAX_TAR_MEMBERS:,} files, "
                    "hidden ones included"
                )
            if not member.isdir():
                opener = partial(archive.extractfile, member) if member.isreg() else None
                yield _Member(member.name, member.size, opener)
