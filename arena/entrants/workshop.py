"""The temporary folder where one run's bots are snapshotted, built and started from."""

from __future__ import annotations

import logging
import shutil
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Self

from msgspec import Struct

from arena.entrants.building import build
from arena.entrants.first_release import possible_refusals
from arena.entrants.house import copy_library
from arena.entrants.recipes import recipe_for
from arena.entrants.snapshots import content_hash, take_snapshot
from arena.entrants.sources import Source
from arena.entrants.submitted import SUBMITTED, is_submitted
from arena.entrants.toolchains import run_command
from arena.entrants.versions import house_version, refused_version, version_of
from arena.errors import HostError, InputError
from arena.referee.faults import BotError
from arena.referee.limits import Limits
from arena.referee.pool import Program, Unstartable
from arena.sandbox.launcher import Launcher
from arena.sandbox.runtime import exposing, runtime_paths
from arena.sandbox.selftest import self_test
from arena.text import one_line

log = logging.getLogger(__name__)


class Entrant(Struct, frozen=True):
    """A bot as it was when entered."""

    name: str
    version: str
    content: str
    """The hash of its files, and the name of their snapshot."""
    args: tuple[str, ...]
    defect: str | None = None
    """Why its files are not a bot."""
    refused_versions: frozenset[str] = frozenset()
    """The versions under which this release or an earlier one would have stored it, had it been refused."""


def choose_confinement(sources: Iterable[Source], *, trust_bots: bool) -> bool:
    """Whether these bots run in the sandbox. Refuses outside bots where it does not work, unless they are trusted."""
    if trust_bots:
        return False
    problem = self_test().problem
    if problem and not all(source.is_house for source in sources):
        raise HostError(
            f"the sandbox is unavailable: {problem}. Without it a bot can do whatever you can, such as read or "
            "delete your files. If you trust every bot here, add --trust-bots. `arena doctor` tells more"
        )
    if problem:
        log.warning("The house bots run without the sandbox: %s", problem)
    return problem is None


class Workshop:
    """Closing it ends every process of its launcher and removes the folder."""

    def __init__(self, *, confined: bool) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name).resolve()
        self.launcher = Launcher(confined=confined, scratch=self.root)
        try:
            self.keep_private([self.root])
            copy_library(self.root / "library")
        except BaseException:
            self.close()
            raise

    def keep_private(self, paths: Iterable[Path], programs: Iterable[Program] = ()) -> None:
        """Refuse paths that bots could read, because they lie inside a runtime's folder."""
        if not self.launcher.confined:
            return
        readable = {*runtime_paths()}.union(*(each.readable for each in programs if not isinstance(each, Unstartable)))
        roots = tuple(Path(root).resolve() for root in readable)
        for path in paths:
            if root := exposing(path, roots):
                raise InputError(f"bots could read {path}, since it lies in {root}, which they need: move it elsewhere")

    def snapshot_of(self, entrant: Entrant) -> Path:
        return self.root / "snapshots" / entrant.content

    def enter(self, source: Source, private: Collection[Path] = ()) -> Entrant:
        """Take the bot's snapshot. `private` paths stay out of it even if they lie in its folder."""
        incoming = self.root / "incoming"
        declared_name = defect = None
        refusals = []
        try:
            take_snapshot(source.path, incoming, [path.resolve() for path in (*private, SUBMITTED)])
            refusals += possible_refusals(incoming, source.path.name)
            declared_name = recipe_for(incoming, source.path.name).name
        except InputError as error:
            defect = one_line(str(error), 300)
            refusals.append(str(error))
            shutil.rmtree(incoming)
            if not source.from_pattern:
                raise
            incoming.mkdir()
        content = content_hash(incoming)
        version = refused_version(source.args) if defect else version_of(content, source.args)
        if source.is_house:
            version = house_version(source.default_name, source.args)
        if_refused = {refused_version(source.args, one_line(reason, 300)) for reason in refusals}
        if is_submitted(source.path):  # it keeps the name that it was submitted under
            declared_name = None
        name = source.name or one_line(declared_name or source.default_name, 80)
        entrant = Entrant(
            name, version, content, source.args, defect, frozenset({refused_version(source.args), *if_refused})
        )
        if self.snapshot_of(entrant).exists():
            shutil.rmtree(incoming)
        else:
            self.snapshot_of(entrant).parent.mkdir(exist_ok=True)
            incoming.rename(self.snapshot_of(entrant))
        return entrant

    def prepare(self, entrant: Entrant, limits: Limits) -> Program:
        """Build the bot if it needs that. A missing toolchain raises `HostError`: it is no fault of the bot's."""
        if entrant.defect:
            return Unstartable(entrant.defect, "")
        folder = self.snapshot_of(entrant)
        recipe = recipe_for(folder, entrant.name)
        if recipe.build:
            snapshot, folder = folder, self.root / "builds" / entrant.content
            try:
                if not folder.exists():
                    build(self.launcher, recipe.build, snapshot, folder, limits.build_time, entrant.name)
            except BotError as error:
                return Unstartable(str(error), error.log)
        program, *arguments = (*recipe.run, *entrant.args)
        if "/" not in program and (folder / program).is_file():
            program = f"./{program}"
        return run_command((program, *arguments), folder, self.root / "library", limits.memory, entrant.name)

    def close(self) -> None:
        self._folder.cleanup()
        self.launcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
