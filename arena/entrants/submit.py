"""Submitting bots: each is snapshotted, named, checked and stored, whatever becomes of the others."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from arena.entrants.check import CheckResult, check_program
from arena.entrants.names import check_name, choose_name, origin_for, submitted_name
from arena.entrants.private_paths import PrivatePaths
from arena.entrants.remembered import remembered
from arena.entrants.roster import without_strays
from arena.entrants.sources import Source, find_bots
from arena.entrants.submissions import Details, SubmittedGame, locked_submissions, store_version, submitted_bots
from arena.entrants.workspace import Entrant, Workspace, choose_confinement
from arena.errors import HostError, InputError
from arena.game.hosted import HostedGame
from arena.referee.limits import Limits

_FREELY_NAMED = (".py", ".js", ".mjs", ".c", ".cpp", ".cc", ".rs", ".ipynb", ".jar")


class SubmitOutcome(NamedTuple):
    """What `arena submit` did with one bot."""

    source: str
    status: Literal["submitted", "unchanged", "failed", "not checked", "refused"]
    detail: str
    result: CheckResult | None = None


class _Entry(NamedTuple):
    source: Source
    entrant: Entrant


def submit_all(
    references: Sequence[str],
    game: HostedGame,
    limits: Limits,
    *,
    game_reference: str | None,
    name: str | None,
    note: str | None,
    take_over: bool,
    trust_bots: bool,
) -> Iterator[SubmitOutcome]:
    found: dict[Path, Source] = {}
    for reference in references:
        try:
            found |= {source.path: source for source in _find(reference, game)}
        except InputError as error:
            yield SubmitOutcome(reference, "refused", str(error))
    if name and len(found) > 1:
        raise InputError(f"--name is for one bot, and these are {len(found)}")
    if not found:
        return
    confined = choose_confinement(found.values(), trust_bots=trust_bots)
    with Workspace(confined=confined, runner=game.parts.runner) as workspace:
        workspace.keep_private(game.private_paths)
        entries, private = [], PrivatePaths(found)
        for source in found.values():
            try:
                entrant = workspace.enter(source, private, max_size=limits.entry_size)
                if entrant.defect:
                    raise InputError(entrant.defect)
                entries.append(_Entry(source, entrant))
            except InputError as error:
                yield SubmitOutcome(origin_for(source.path), "refused", str(error))
        submitter = _Submitter(workspace, game, remembered(game, game_reference), limits, take_over=take_over)
        for entry in entries:
            try:
                yield submitter.submit(entry, name or _default_name(entry, entries), note)
            except InputError as error:
                yield SubmitOutcome(origin_for(entry.source.path), "refused", str(error))
            except HostError as error:
                yield SubmitOutcome(origin_for(entry.source.path), "not checked", str(error))


def _find(reference: str, game: HostedGame) -> list[Source]:
    sources = without_strays(find_bots(reference, game=game))
    if not sources:
        raise InputError("no bot matches this pattern")
    if reference.endswith("@*") and submitted_name(sources[0].path):
        raise InputError("this stands for every version, and only one can be the current one: give its number")
    if sources[0].is_house:
        raise InputError(f"{sources[0].default_name} is a house bot, which plays without being submitted")
    return sources


def _default_name(entry: _Entry, entries: list[_Entry]) -> str:
    wanted = entry.entrant.name
    rivals = [other for other in entries if other is not entry and other.entrant.name.casefold() == wanted.casefold()]
    path = entry.source.path
    return submitted_name(path) or choose_name(wanted, path, [rival.source.path for rival in rivals])


class _Submitter:
    def __init__(
        self, workspace: Workspace, game: HostedGame, submitted_for: SubmittedGame, limits: Limits, *, take_over: bool
    ) -> None:
        self._workspace = workspace
        self._game = game
        self._submitted_for = submitted_for
        self._limits = limits
        self._take_over = take_over
        self._given: set[str] = set()

    def submit(self, entry: _Entry, name: str, note: str | None) -> SubmitOutcome:
        workspace, label = self._workspace, origin_for(entry.source.path)
        origin = None if submitted_name(entry.source.path) == name else label
        if name in self._given:
            raise InputError(f"another of these bots is called '{name}' too: submit this one alone, with --name")
        check_name(name, origin, self._game.parts.house_bots, take_over=self._take_over)
        with tempfile.TemporaryDirectory(dir=workspace.root) as folder:
            bot = _as_stored(workspace.snapshot_of(entry.entrant), name, Path(folder))
            stored = workspace.enter(Source(bot, name, entry.source.args, name), max_size=self._limits.entry_size)
            program = workspace.prepare(stored, self._limits, self._game.hello())
            result = check_program(workspace.launcher, name, program, self._game, self._limits)
            if fault := result.fault:
                kept = f"the current {name} stays in place; " if name in submitted_bots() else ""
                return SubmitOutcome(label, "failed", f"{kept}{fault.kind} fault: {fault.message}", result)
            with locked_submissions():
                check_name(name, origin, self._game.parts.house_bots, take_over=self._take_over)
                details = Details(entry.source.args, datetime.now(UTC).replace(microsecond=0), note)
                number, is_new = store_version(name, bot, origin, self._submitted_for, details)
        self._given.add(name)
        return SubmitOutcome(label, "submitted" if is_new else "unchanged", f"{name}@{number}")


def _as_stored(snapshot: Path, name: str, folder: Path) -> Path:
    """Copy a snapshot into `folder` as it will be stored.

    A lone file takes the bot's name, unless it must keep its own or would then be named after its folder.
    """
    file, *others = snapshot.iterdir()
    if others or file.suffix.lower() not in _FREELY_NAMED or name.lower() in ("bot", "main"):
        return Path(shutil.copytree(snapshot, folder / name))
    return Path(shutil.copyfile(file, folder / f"{name}{file.suffix.lower()}"))
