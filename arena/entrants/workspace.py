"""The temporary folder where one run's bots are snapshotted, built and started from."""

from __future__ import annotations

import logging
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Self

from msgspec import Struct

from arena.entrants.build import build, build_name, cache_build, missing_programs, restore_build
from arena.entrants.candidates import Ranks, candidates_in, choose, through_runner
from arena.entrants.commands import Commands
from arena.entrants.editable import EditablePackages
from arena.entrants.library import converter_digest, copy_library
from arena.entrants.manifest import MANIFEST, Recipe, is_manifest
from arena.entrants.other_languages import language_advice
from arena.entrants.package_cache import Holds
from arena.entrants.packages import Installed, Packages
from arena.entrants.private_paths import PrivatePaths
from arena.entrants.programs import read_source, says_ready
from arena.entrants.recipes import CONVERT, converting_exports
from arena.entrants.repairs import encoding_advice, repair
from arena.entrants.sizes import MAX_SIZE
from arena.entrants.snapshots import content_hash, refused_version, take_snapshot, version_of
from arena.entrants.sources import Source, is_imported
from arena.entrants.submissions import SUBMITTED, is_submitted
from arena.entrants.toolchains import is_toolchain
from arena.errors import HostError, InputError
from arena.referee.faults import BotError
from arena.referee.grants import NO_GRANT, Grant
from arena.referee.limits import Limits
from arena.referee.match import failure_to_start
from arena.referee.pool import Program, Unstartable, own_launcher
from arena.sandbox.command import Command
from arena.sandbox.launcher import Launcher
from arena.sandbox.runtime import runtime_paths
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
    is_house: bool = False
    grant: Grant = NO_GRANT


def choose_confinement(sources: Iterable[Source], *, trust_bots: bool) -> bool:
    """Whether these bots run in the sandbox. Refuses outside bots where it does not work, unless they are trusted."""
    if trust_bots:
        return False
    problem = self_test().problem
    if problem and not all(source.is_house or source.grant.trusted for source in sources):
        raise HostError(
            f"the sandbox is unavailable: {problem}. Without it a bot can do whatever you can, such as read or "
            "delete your files. If you trust every bot here, add --trust-bots. `arena doctor` tells more"
        )
    if problem:
        log.warning("The house bots run without the sandbox: %s", problem)
    return problem is None


class Workspace:
    """Takes bots' snapshots, builds them, and gives the commands that start them.

    Closing it ends every process of its launcher and removes the folder. `runner` is the game's, if it has one.
    """

    def __init__(self, *, confined: bool, cache_builds: bool = True, runner: Path | None = None) -> None:
        self._cache_builds = cache_builds
        self._folder = tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True)
        self.root = Path(self._folder.name).resolve()
        self.launcher = Launcher(confined=confined, scratch=self.root)
        self.commands = Commands(self.root / "library")
        self._editable = EditablePackages(self.root / "library")
        self.private = PrivatePaths()
        self._entered = {Path.home(), SUBMITTED.resolve()}
        self._candidates: dict[str, Ranks] = {}
        self._checked: set[str] = set()
        self._package_holds: defaultdict[str, Holds] = defaultdict(Holds)
        try:
            self.keep_private([self.root])
            copy_library(self.root / "library")
            self._runner = runner and Path(shutil.copyfile(runner, self.root / "library" / "arena_runner.py"))
        except BaseException:
            self.close()
            raise

    def keep_private(self, paths: Iterable[Path]) -> None:
        """Refuse paths that bots could read, because they lie inside a runtime's or, later, a toolchain's folder."""
        self.private.add(paths)
        self._checked.clear()
        self._check_readable(runtime_paths())

    def _check_readable(self, readable: Iterable[str]) -> None:
        if not self.launcher.confined:
            return
        new = set(readable) - self._checked
        for root in (Path(root).resolve() for root in new):
            if exposed := self.private.within(root):
                path = min(exposed)
                raise InputError(f"bots could read {path}, since it lies in {root}, which they need: move it elsewhere")
        self._checked |= new

    def snapshot_of(self, entrant: Entrant) -> Path:
        return self.root / "snapshots" / entrant.content

    def enter(self, source: Source, private: PrivatePaths | None = None, *, max_size: int = MAX_SIZE) -> Entrant:
        """Take the bot's snapshot. `private` paths stay out of it even if they lie in its folder."""
        incoming, label = self.root / "incoming", source.path.name
        declared_name = defect = None
        max_size = source.grant.applied_to(Limits(entry_size=max_size)).entry_size
        self._entered.add(source.path.resolve())
        try:
            hidden = [*(private.within(source.path) if private else ()), SUBMITTED.resolve()]
            take_snapshot(source.path, incoming, hidden, max_size)
            content = content_hash(incoming)
            version = version_of(content, source.args)
            if repair(incoming):
                content = content_hash(incoming)
            ranks = self._candidates.get(content) or candidates_in(incoming, label, max_size)
            self._candidates[content] = ranks
            declared_name = next((rank[0].recipe.name for rank in ranks if rank[0].recipe.name), None)
        except InputError as error:
            defect = one_line(". ".join(filter(None, (encoding_advice(incoming), str(error)))), 400)
            shutil.rmtree(incoming)
            if not source.from_pattern:
                raise InputError(defect) from None
            incoming.mkdir()
            content, version = content_hash(incoming), refused_version(source.args)
        if source.house and source.house.pinned:
            pinned_content, detail = source.house.pinned
            version = version_of(pinned_content, source.args, detail)
        if source.is_house or is_submitted(source.path) or is_imported(source.path):  # it has been given a name
            declared_name = None
        name = source.name or one_line(declared_name or source.default_name, 80)
        entrant = Entrant(name, version, content, source.args, defect, source.is_house, source.grant)
        if self.snapshot_of(entrant).exists():
            shutil.rmtree(incoming)
        else:
            self.snapshot_of(entrant).parent.mkdir(exist_ok=True)
            incoming.rename(self.snapshot_of(entrant))
        return entrant

    def prepare(self, entrant: Entrant, limits: Limits, hello: bytes) -> Program:
        """Build the bot if it needs that. If its files leave a doubt, `hello` is tried on each program among them.

        A missing toolchain raises `HostError`: it is no fault of the bot's. A trusted bot is built as any other.
        """
        if entrant.defect:
            return Unstartable(entrant.defect, "")
        snapshot, limits = self.snapshot_of(entrant), entrant.grant.applied_to(limits)
        ranks = self._candidates.get(entrant.content) or candidates_in(snapshot, entrant.name, limits.entry_size)
        if self._runner:
            ranks = through_runner(self._runner, snapshot, ranks)
        programs = [each.file for rank in ranks for each in rank]
        advice = encoding_advice(snapshot, programs)
        if not advice and not any(is_manifest(file) or says_ready(read_source(snapshot / file)) for file in programs):
            advice = language_advice(snapshot, only_if_ready=True)  # as when a starter kit's launcher lies beside it
        self._editable.provide(snapshot, lambda: {*self.private, *self._entered})
        holds = self._package_holds[entrant.content]
        packages = Packages(snapshot, entrant.name, limits, holds, confined=self.launcher.confined)
        if len(programs) == 1 and not advice:
            return self._program(entrant, ranks[0][0].recipe, packages, limits)

        def failure_of(recipe: Recipe) -> Unstartable | None:
            program, grant = self._program(entrant, recipe, packages, limits), entrant.grant
            if not grant.needs_own_launcher:
                return failure_to_start(self.launcher, program, limits, hello, grant)
            with own_launcher(grant, self.launcher) as launcher:
                return failure_to_start(launcher, program, limits, hello, grant)

        chosen = choose(ranks, failure_of, entrant.name)
        if isinstance(chosen, Unstartable):
            return chosen._replace(reason=f"{advice}. As it is: {chosen.reason}") if advice else chosen
        return self._program(entrant, chosen, packages, limits)

    def _program(self, entrant: Entrant, recipe: Recipe, packages: Packages, limits: Limits) -> Program:
        snapshot = self.snapshot_of(entrant)
        recipe = converting_exports(snapshot, recipe)
        try:
            installed = packages.for_recipe(recipe)
            folder = self._built(entrant, recipe.build, installed, limits) if recipe.build else snapshot
            program, *arguments = (*recipe.run, *entrant.args)
            if "/" not in program and os.path.isfile(folder / program):  # noqa: PTH113 - Path's raises on a long name
                program = f"./{program}"
            command = self.commands.run(
                (program, *arguments), folder, limits.memory, entrant.name, is_house=entrant.is_house
            )
        except BotError as error:
            return Unstartable(str(error), error.log, error.cause)
        command = installed.given_to(command)
        self._check_readable(command.readable)
        return command

    def _built(self, entrant: Entrant, words: tuple[str, ...], packages: Installed, limits: Limits) -> Path:
        if words[: len(CONVERT)] == CONVERT:  # this build is the arena's own code, which needs the arena's packages
            packages, made_with = Installed(), [converter_digest()]
        else:
            made_with = [packages.folder.name] if packages.folder else []
        name = build_name(entrant.content, (*words, *made_with))
        snapshot, folder = self.snapshot_of(entrant), self.root / "builds" / name

        def command(temporary: Path) -> Command:
            ready = packages.given_to(self.commands.build(words, folder, temporary, entrant.name))
            self._check_readable(ready.readable)
            return ready

        if folder.exists() or (self._cache_builds and restore_build(folder, confined=self.launcher.confined)):
            return folder
        try:
            build(self.launcher, command, snapshot, folder, limits.build_time, entrant.name)
        except BotError as error:
            for tool in filter(is_toolchain, missing_programs(error)):
                self.commands.toolchains.need(tool, entrant.name)
            if (snapshot / "Makefile").exists() and not (snapshot / MANIFEST).exists():
                hint = f"To use its Makefile, add a {MANIFEST} with `build: make` and a `run:` line"
                raise BotError("start", f"{error}. {hint}", error.log, error.cause) from None
            raise
        if self._cache_builds:
            cache_build(folder, confined=self.launcher.confined)
        return folder

    def keep_only(self, entrants: Collection[Entrant]) -> None:
        """Remove the files of all other bots, and let their packages be pruned."""
        kept = {entrant.content for entrant in entrants}
        for path in (*self.root.glob("snapshots/*"), *self.root.glob("builds/*"), *self.root.glob("incoming*")):
            if path.name.partition("-")[0] not in kept:
                shutil.rmtree(path, ignore_errors=True)
        for content in self._package_holds.keys() - kept:
            self._package_holds.pop(content).close()

    def close(self) -> None:
        self._folder.cleanup()
        self.launcher.close()
        for holds in self._package_holds.values():
            holds.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
