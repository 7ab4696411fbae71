"""A tournament's field: its bots, each under a name of its own."""

import glob
import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.entrants.archives import ARCHIVE_SUFFIXES
from arena.entrants.names import distinct_names
from arena.entrants.private_paths import PrivatePaths
from arena.entrants.programs import SOURCE_SUFFIXES, is_program
from arena.entrants.sizes import MAX_SIZE
from arena.entrants.sources import Source, is_imported
from arena.entrants.workspace import Entrant, Workspace

_PAPERWORK = {".md", ".txt", ".csv", ".xlsx", ".pdf", ".html", ".png", ".yaml", ".yml", ".json", ".log", ".ini", ".db"}
log = logging.getLogger(__name__)


def expanded_by_shell(arguments: Sequence[str]) -> set[str]:
    """The arguments that stand for FOLDER/* or FOLDER/*.zip, which a shell has turned into names."""
    times = Counter(arguments)
    expanded: set[str] = set()
    folders = {glob.escape(each[: each.rfind("/") + 1]) for each in times}
    suffixes = [
        suffix for suffix in ("", *SOURCE_SUFFIXES, *ARCHIVE_SUFFIXES) if any(each.endswith(suffix) for each in times)
    ]
    for pattern in (f"{folder}*{suffix}" for folder in folders for suffix in suffixes):
        matches = glob.glob(pattern)  # noqa: PTH207 - they must be spelled as the shell spells them
        fewest = 2 if "/" in pattern else 3  # an author may well name both of the files in the present folder
        if len(matches) >= fewest and all(match in times for match in matches):
            expanded.update(match for match in matches if times[match] == 1)
    return expanded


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
    """Whether a pattern found it. A class's entries count as a pattern's, however they are listed."""
    return source.from_pattern or is_imported(source.path)


def _may_be_a_bot(path: Path) -> bool:
    """False only for paperwork. An entry in the wrong form, such as a .rar, is someone's, and is benched instead."""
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
    max_size: int = MAX_SIZE,
) -> list[Entrant]:
    """Snapshot every bot, hiding each from the others. `earlier_origins` maps names in use to their origin."""
    hidden = PrivatePaths([*private, *(source.path for source in sources)])
    entrants = [
        workspace.enter(replace(source, from_pattern=_is_one_of_many(source)), hidden, max_size=max_size)
        for source in sources
    ]
    names = distinct_names(sources, [entrant.name for entrant in entrants], earlier_origins or {})
    return [replace(entrant, name=name) for entrant, name in zip(entrants, names, strict=True)]
