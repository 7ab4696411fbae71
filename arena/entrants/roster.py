"""A tournament's field: its bots, each under a name of its own."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from arena.entrants.first_release import is_program
from arena.entrants.programs import SOURCE_SUFFIXES
from arena.entrants.sources import Source
from arena.entrants.workshop import Entrant, Workshop
from arena.errors import InputError
from arena.text import one_line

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
            if not _may_be_a_bot(source.path):
                log.warning("%s is not a bot, so it is left out", source.path.name)
                continue
        kept.append(source)
    return kept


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
    workshop: Workshop,
    sources: Sequence[Source],
    private: Collection[Path] = (),
    earlier_origins: Mapping[str, str] | None = None,
) -> list[Entrant]:
    """Snapshot every bot, hiding each from the others. `earlier_origins` maps names in use to their origin."""
    hidden = [*private, *(source.path for source in sources)]
    entrants = [workshop.enter(source, hidden) for source in sources]
    names = _distinct_names(sources, [entrant.name for entrant in entrants], earlier_origins or {})
    return [replace(entrant, name=name) for entrant, name in zip(entrants, names, strict=True)]


def _distinct_names(sources: Sequence[Source], wanted: list[str], earlier_origins: Mapping[str, str]) -> list[str]:
    """Bots that want one name are told apart by what differs between them, whatever the order they are listed in."""
    rivals: defaultdict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(wanted):
        rivals[name].append(index)
    names = wanted.copy()
    for name, group in rivals.items():
        if sum(sources[index].name is not None for index in group) > 1:
            raise InputError(f"two bots are named '{name}'")
        if len(group) == 1:
            continue
        _warn_of_twins({sources[index].path for index in group})
        claims = [_claim(sources[index], earlier_origins.get(name)) for index in group]
        keeper = group[claims.index(max(claims))] if any(max(claims)) else None
        for index in group:
            if index != keeper:
                others = [sources[other] for other in group if other != index]
                names[index] = one_line(_qualified(name, sources[index], others), 120)
    taken: set[str] = set()
    for index in sorted(range(len(names)), key=lambda index: names[index] != wanted[index]):
        stem, copy = names[index], 1
        while names[index] in taken:
            copy += 1
            names[index] = f"{stem}-{copy}"
        taken.add(names[index])
    return names


def _warn_of_twins(paths: set[Path]) -> None:
    """ada.zip beside ada/ is more likely a correction than a second bot."""
    if len(paths) > len({path.parent for path in paths}):
        files = " and ".join(sorted(path.name for path in paths))
        log.warning("%s play as separate bots; if one replaces another, remove the old one", files)


def _claim(source: Source, earlier_origin: str | None) -> tuple[bool, ...]:
    """How strong a bot's right to a contested name is. A late entry never renames an earlier one."""
    plain = not source.args
    return source.name is not None, plain and source.origin == earlier_origin, plain and source.is_house


def _qualified(name: str, source: Source, others: list[Source]) -> str:
    elsewhere = [other.path.parts for other in others if other.path != source.path]
    parts = source.path.parts
    if elsewhere and not source.is_house:
        if any(other[:-1] == parts[:-1] for other in elsewhere):
            name = parts[-1]
        folders = [other[:-1] for other in elsewhere if other[:-1] != parts[:-1]]
        depth = 1
        while depth < len(parts) - 1 and any(other[-depth:] == parts[:-1][-depth:] for other in folders):
            depth += 1
        if folders:
            name = "/".join(dict.fromkeys((*parts[:-1][-depth:], name)))
    return " ".join((name, *source.args))
