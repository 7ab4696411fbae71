"""A tournament's field: its bots, each under a name of its own."""

import logging
import shlex
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.entrants.imported import is_imported
from arena.entrants.names import distinct_names, origin_for
from arena.entrants.private_paths import PrivatePaths
from arena.entrants.programs import SOURCE_SUFFIXES, is_program
from arena.entrants.sources import Source
from arena.entrants.workspace import Entrant, Workspace
from arena.errors import InputError

_PAPERWORK = {".md", ".txt", ".csv", ".xlsx", ".pdf", ".html", ".png", ".yaml", ".yml", ".json", ".log", ".ini", ".db"}

log = logging.getLogger(__name__)


def without_strays(sources: Sequence[Source]) -> list[Source]:
    """Drop what a pattern caught by accident: a README, or a bot that is listed anyway."""
    seen = {source.path for source in sources if not source.from_pattern}
    kept = []
    for source in sources:
        if source.from_pattern:
            if source.path in seen or source.path.name == "__pycache__":
                continue
            seen.add(source.path)
        if _is_one_of_many(source) and not _may_be_a_bot(source.path):
            log.warning("%s is not a bot, so it is left out", source.path.name)
            continue
        kept.append(source)
    return kept


def _is_one_of_many(source: Source) -> bool:
    """A shell turns FOLDER/* into names before the arena sees it, so a class's entries count as a pattern's."""
    return source.from_pattern or is_imported(source.path)


def _may_be_a_bot(path: Path) -> bool:
    """An entry in the wrong form, such as a .rar, is still someone's: it is benched with the reason."""
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if not path.is_file() or set(suffixes) & set(SOURCE_SUFFIXES) or (suffixes and suffixes[-1] not in _PAPERWORK):
        return True
    try:
        return is_program(path)
    except PermissionError:
        return True  # entering it says why it cannot play


def enter_all(
    workspace: Workspace,
    sources: Sequence[Source],
    private: Collection[Path] = (),
    earlier_origins: Mapping[str, str] | None = None,
) -> list[Entrant]:
    """Snapshot every bot, hiding each from the others. `earlier_origins` maps names in use to their origin."""
    hidden = PrivatePaths([*private, *(source.path for source in sources)])
    entrants = []
    for source in sources:
        try:
            entrants.append(workspace.enter(replace(source, from_pattern=_is_one_of_many(source)), hidden))
        except InputError as error:
            raise InputError(f"{error}{_pattern_advice(source, sources)}") from None
    names = distinct_names(sources, [entrant.name for entrant in entrants], earlier_origins or {})
    return [replace(entrant, name=name) for entrant, name in zip(entrants, names, strict=True)]


def _pattern_advice(refused: Source, sources: Sequence[Source]) -> str:
    """Several bots from one folder were probably a pattern that the shell has turned into names."""
    folder = refused.path.parent
    if sum(source.path.parent == folder for source in sources) < 3:
        return ""
    pattern = shlex.quote(str(Path(origin_for(folder), "*")))
    return f". To play on without such entries, give a pattern, in quotes: {pattern}"
