"""Choosing, fetching and putting together one entry's packages: as many of them as can be had."""

import logging
import math
import os
import re
import shutil
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from packaging.utils import canonicalize_name

from arena.entrants.installer import Installer, NotInstallable, TooLarge, disk_usage
from arena.errors import HostError
from arena.units import show_size

SPARE_DISK = 1 << 30
"""What installing leaves free, so that strangers' packages cannot take the room that results need."""
_PROGRESS_SECONDS = 5
# A set comes first on its bot's path, where an old backport such as enum34 would hide Python's own module.
_NEVER_REPLACED = {"arena", "sitecustomize", *sys.stdlib_module_names}
# Python reads .pth files only in its own site-packages. This has it read the set's too, in the bot's process, after
# the module of this name that it hides.
_SITECUSTOMIZE = """\
import importlib.machinery, importlib.util, os, site, sys
here = os.path.dirname(__file__)
if spec := importlib.machinery.PathFinder.find_spec(__name__, [path for path in sys.path if path != here]):
    sys.modules[__name__] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[__name__])
site.addsitedir(here)
"""

log = logging.getLogger(__name__)


def choose_versions(installer: Installer, requirements: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The versions that meet the requirements, the earlier ones first; and the reason for each that is left out."""
    accepted: list[str] = []
    versions: dict[str, str] = {}
    failures: dict[str, str] = {}
    groups = [requirements]
    while groups:
        group = groups.pop()
        try:
            versions = installer.resolve([*accepted, *group])
            accepted += group
        except NotInstallable as error:
            if len(group) == 1:
                if not failures:
                    installer.check_access(group[0])
                failures[group[0]] = str(error)
            else:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]
    return versions, failures


class Fetcher:
    """Brings the chosen `versions` into the folder `wheels`, as long as they fit into `limit` together."""

    def __init__(self, installer: Installer, wheels: Path, versions: dict[str, str], limit: int) -> None:
        self.folders: list[Path] = []
        self.size = 0
        self.is_full = False
        self._installer = installer
        self._wheels = wheels
        self._versions = versions
        self._limit = limit
        self._tried: dict[str, str | None] = {}
        self._told_at = -math.inf

    def fetch(self, package: str) -> str | None:
        """Fetch a package and those that it needs. At the first that cannot be had, stop and return the reason."""
        if package in self._versions and package not in self._tried:
            self._tried[package] = None
            try:
                needed = _dependencies(self._fetch_alone(package))
                self._tried[package] = next(filter(None, map(self.fetch, needed)), None)
            except TooLarge:
                self.is_full = True
                self._tried[package] = f"{package} does not fit into the package_size limit of {show_size(self._limit)}"
            except NotInstallable as error:
                self._tried[package] = f"{error} ({package} {self._versions[package]})"
        return self._tried.get(package)

    def _fetch_alone(self, package: str) -> Path:
        version, room = self._versions[package], self._limit - self.size
        folder = self._wheels / f"{package}=={version}"
        if not folder.exists():
            if time.monotonic() - self._told_at > _PROGRESS_SECONDS:
                self._told_at = time.monotonic()
                log.warning("Fetching %s %s (%d of %d)", package, version, len(self._tried), len(self._versions))
            free = shutil.disk_usage(self._wheels).free - SPARE_DISK
            try:
                self._installer.install(package, version, folder, min(room, free))
            except TooLarge:
                if free < room:
                    raise HostError("the disk that holds the cache is nearly full") from None
                raise
        if (size := disk_usage(folder)) > room:
            raise TooLarge
        self.folders.append(folder)
        self.size += size
        return folder


def _dependencies(folder: Path) -> list[str]:
    """The packages that an unpacked wheel needs, without those of its extras."""
    needs = [need for each in distributions(path=[str(folder)]) for need in each.requires or ()]
    return [canonicalize_name(re.split(r"[^\w.-]", need)[0]) for need in needs if "extra" not in need.partition(";")[2]]


def link_together(folders: Iterable[Path], target: Path) -> None:
    """Link unpacked wheels into one tree. They may share folders, and find each other by relative paths."""
    target.mkdir()
    for folder in folders:
        for file in filter(Path.is_file, folder.rglob("*")):
            inner = file.relative_to(folder)
            if inner.parts[0].partition(".")[0] in _NEVER_REPLACED and not inner.parts[0].endswith(".pth"):
                continue
            with suppress(FileExistsError, NotADirectoryError):  # two packages have a file of this name
                (target / inner).parent.mkdir(parents=True, exist_ok=True)
                os.link(file, target / inner)
    if any(target.glob("*.pth")):
        (target / "sitecustomize.py").write_text(_SITECUSTOMIZE)
