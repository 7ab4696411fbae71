"""Giving an entry the packages that its requirements.txt lists, through a cache that all runs share."""

import hashlib
import json
import logging
import site
import sys
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from importlib.machinery import PathFinder
from pathlib import Path

import msgspec
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from arena.entrants.build import cache_folder
from arena.entrants.installer import Installer
from arena.entrants.manifest import Recipe
from arena.entrants.package_cache import Holds, PackageCache
from arena.entrants.programs import imported_names
from arena.entrants.requirements import Line, find_requirements, read_requirements
from arena.entrants.wheels import Fetcher, choose_versions
from arena.errors import HostError
from arena.files.atomic import write_private
from arena.referee.limits import Limits
from arena.sandbox.command import Command
from arena.sandbox.launcher import Launcher
from arena.sandbox.runtime import user_packages
from arena.text import count
from arena.units import show_size

_MOST_WARNINGS = 10
_MOST_IMPORTS = 200

log = logging.getLogger(__name__)


class Installed(msgspec.Struct, frozen=True):
    """The packages that one entry has got."""

    folder: Path | None = None
    """None if the entry needs nothing beyond the arena's own environment."""
    problems: tuple[str, ...] = ()
    """Each line that was not installed, with the reason."""

    def given_to(self, command: Command) -> Command:
        command = replace(command, package_problems=self.problems)
        if not self.folder:
            return command
        environment = command.environment | {"PYTHONPATH": f"{self.folder}:{command.environment['PYTHONPATH']}"}
        return replace(command, environment=environment, readable=(*command.readable, str(self.folder)))


class _Answer(msgspec.Struct):
    """What came of installing a list of requirements. It holds until the arena's own packages change."""

    set: str | None = None
    failures: dict[str, str] = {}
    """By the requirement's text."""
    may_change: bool = False
    """Whether the index lacked something, which it may have another day."""


class Packages:
    """Installs the packages of the bot in `snapshot`. They stay in the cache at least until `holds` is closed."""

    def __init__(self, snapshot: Path, bot: str, limits: Limits, holds: Holds, *, confined: bool) -> None:
        self._holds = holds
        self._snapshot = snapshot
        self._bot = bot
        self._limits = limits
        python = f"{sys.implementation.cache_tag}{sys.abiflags}"
        self._cache = PackageCache(cache_folder(confined=confined).absolute() / f"packages-{python}")
        self._provided: dict[Path | None, Installed] = {None: Installed()}

    def for_recipe(self, recipe: Recipe) -> Installed:
        """Install what the recipe needs. A failure of the index or the machine raises `HostError`; a bad line warns."""
        file = find_requirements(self._snapshot, recipe)
        if file and file not in self._provided:
            self._provided[file] = self._provide(file)
        return self._provided[file]

    def _provide(self, file: Path) -> Installed:
        lines = read_requirements(file)
        wanted = [line for line in lines if not line.refusal]
        lacking = [line for line in wanted if not self._is_present(line)]
        answer = _Answer()
        if lacking and not self._limits.packages:
            answer.failures = dict.fromkeys((line.text for line in lacking), "the organiser has turned installing off")
        elif lacking:
            try:
                answer = self._answer(wanted)
            except (HostError, OSError) as error:
                raise HostError(
                    f"this machine could not install the packages of {self._bot}:\n{error}\n"
                    "Try again, leave the bot out, or play without installing by `packages: false` or --no-packages"
                ) from None
        problems = []
        for line in lines:
            quoted = f"{file.name}, line {line.number}: `{line.text}`"
            if line.refusal:
                problems.append(f"{quoted} is refused: {line.refusal}")
            elif line.text in answer.failures:
                problems.append(f"{quoted} was not installed: {answer.failures[line.text]}")
        for text in sorted(answer.failures.keys() - {line.text for line in lines}):
            problems.append(f"{file.name} needs {text}, which was not installed: {answer.failures[text]}")
        for problem in problems[:_MOST_WARNINGS]:
            log.warning("%s: %s", self._bot, problem)
        if len(problems) > _MOST_WARNINGS:
            log.warning("%s: %s not installed either", self._bot, count(len(problems) - _MOST_WARNINGS, "more line"))
        return Installed(self._cache.sets / answer.set if answer.set else None, tuple(problems))

    @cached_property
    def _present(self) -> dict[str, Path]:
        """The NAME-VERSION.dist-info folder of each package that every bot has. Of two, the first on its path."""
        found = [file.parent for place in _site_packages() for file in Path(place).glob("*-*.dist-info/METADATA")]
        return {canonicalize_name(folder.stem.rpartition("-")[0]): folder for folder in reversed(found)}

    @cached_property
    def _versions(self) -> dict[str, str]:
        return {name: folder.stem.rpartition("-")[2] for name, folder in sorted(self._present.items())}

    def _is_present(self, line: Line) -> bool:
        wanted, version = Requirement(line.text), self._versions.get(line.package)
        return version is not None and not wanted.extras and wanted.specifier.contains(version, prereleases=True)

    def _answer(self, lines: list[Line]) -> _Answer:
        imported = imported_names(self._snapshot)
        # If the lines conflict or do not all fit, what the bot imports comes first. Only then does the order matter.
        names = sorted(name.lower() for name in imported)[:_MOST_IMPORTS]
        lines = sorted(lines, key=lambda line: (not _is_imported(line.package, names), line.text))
        texts = [line.text for line in lines]
        if_complete = self._cache.answers / _digest(sorted(texts), self._versions, self._limits.package_size)
        if_partial = if_complete.with_suffix(f".{_digest(texts)}")
        known = self._read(if_complete) or self._read(if_partial)
        if known and not (known.may_change and self._lacks_any(imported, known)):
            return known
        log.warning("Installing the packages of %s", self._bot)
        with self._cache.changing() as draft:
            if not known and (theirs := self._read(if_complete) or self._read(if_partial)):  # another run was at it
                return theirs
            try:
                answer = self._install(lines, draft)
            except HostError:
                if known:
                    return known
                raise
            write_private(if_partial if answer.failures else if_complete, msgspec.json.encode(answer))
            return answer

    def _read(self, file: Path) -> _Answer | None:
        try:
            answer = msgspec.json.decode(file.read_bytes(), type=_Answer)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        return answer if not answer.set or self._holds.add(self._cache.sets / answer.set) else None

    def _lacks_any(self, imported: set[str], answer: _Answer) -> bool:
        own = [str(self._cache.sets / answer.set)] if answer.set else []
        return any(PathFinder.find_spec(name, [*own, *_site_packages()]) is None for name in imported)

    def _install(self, lines: list[Line], draft: Path) -> _Answer:
        self._cache.make_room(self._limits.package_size, draft)
        with Launcher(confined=False, scratch=draft) as launcher:  # it ends uv even if this process is killed
            installer = Installer(launcher, draft, self._present.values(), self._limits.install_time)
            versions, failures = choose_versions(installer, [line.text for line in lines])
            answer = _Answer(failures=failures, may_change=bool(failures))
            fetcher = Fetcher(installer, self._cache.wheels, versions, self._limits.package_size)
            for line in lines:
                if line.text not in failures and (reason := fetcher.fetch(line.package)):
                    answer.failures[line.text] = reason
            for package in versions:  # those that only an extra, or a package that is present, asks for
                reason = None if fetcher.is_full else fetcher.fetch(package)
                if reason and reason not in answer.failures.values():
                    answer.failures[package] = reason
            if fetcher.folders:
                wheels = sorted(fetcher.folders)
                answer.set = self._cache.add_set(_digest([folder.name for folder in wheels]), wheels, draft)
                self._holds.add(self._cache.sets / answer.set)
                log.warning("Installed %s, %s", count(len(fetcher.folders), "package"), show_size(fetcher.size))
        return answer


def _is_imported(package: str, imported: Iterable[str]) -> bool:
    """Whether the bot seems to import it, as scikit-learn by sklearn. The guess only decides an order."""
    return bool(get_close_matches(package, imported, n=1, cutoff=0.65))


def _site_packages() -> list[str]:
    return [*user_packages(), *site.getsitepackages()]


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]
