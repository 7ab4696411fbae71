"""The name that a bot gets, in a tournament or when it is submitted, if others want the same one."""

import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from arena.entrants.sources import Source
from arena.entrants.submissions import VERSIONS, name_problem, origin_of, own_name, submitted_bots
from arena.errors import InputError
from arena.text import one_line

log = logging.getLogger(__name__)


def origin_for(path: Path) -> str:
    """A path as it is stored: relative where it can be, so that each bot keeps its name if the project moves."""
    real, here = path.resolve(), Path.cwd()
    return str(real.relative_to(here) if real.is_relative_to(here) else real)


def submitted_name(path: Path) -> str | None:
    """The name of the submitted bot that `path` is a version of."""
    real, versions = path.resolve(), VERSIONS.resolve()
    return own_name(path) if real.parent == versions.parent or real.parents[2:3] == (versions,) else None


def choose_name(wanted: str, path: Path, rivals: Collection[Path]) -> str:
    """The name to submit a bot under. If `rivals` want it too, it gets the first folder that tells it from them."""
    plain = _tidy(wanted)
    qualified = {folder: _tidy(f"{folder}-{wanted}") for folder in reversed(path.parent.parts[1:])}
    submitted = submitted_bots()
    for name in (plain, *qualified.values()):
        if name in submitted and origin_of(name) == origin_for(path):
            return name
    if not rivals:
        return plain
    shared = {folder for rival in rivals for folder in rival.parent.parts}
    return next((name for folder, name in qualified.items() if folder not in shared), plain)


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def check_name(name: str, origin: str | None, house_bots: Collection[str], *, take_over: bool) -> None:
    """Refuse a name that is unusable or another bot's. `origin` is None for a version of this very bot."""
    if problem := name_problem(name, house_bots):
        raise InputError(f"{problem}: give it another with --name")
    holder = next((other for other in submitted_bots() if other.casefold() == name.casefold()), None)
    if holder and holder != name:
        raise InputError(
            f"'{name}' differs only by case from the submitted '{holder}': give it another name with --name, "
            f"or add --name '{holder}' --replace to make it that bot's next version"
        )
    if holder and origin and not take_over and origin_of(name) != origin:
        raise InputError(
            f"the name '{name}' belongs to a bot from {origin_of(name) or 'elsewhere'}: give this one another "
            "with --name, or add --replace to make it that bot's next version"
        )


def distinct_names(sources: Sequence[Source], wanted: list[str], earlier_origins: Mapping[str, str]) -> list[str]:
    """A name for each bot. Those that want the same are told apart by what differs, whatever their order."""
    rivals: defaultdict[str, list[int]] = defaultdict(list)
    for index, name in enumerate(wanted):
        rivals[name].append(index)
    names = wanted.copy()
    for name, group in rivals.items():
        if sum(sources[index].name is not None for index in group) > 1:
            raise InputError(f"two bots are named '{name}'")
        if len(group) == 1:
            continue
        paths = {sources[index].path for index in group}
        _warn_of_twins(paths)
        places = _Places(paths)
        claims = [_claim(sources[index], earlier_origins.get(name)) for index in group]
        holder = group[claims.index(max(claims))] if any(max(claims)) else None
        for index in group:
            if index != holder:
                source = sources[index]
                names[index] = one_line(" ".join((places.qualified(name, source), *source.given_args)), 120)
    taken: set[str] = set()
    copies: Counter[str] = Counter()
    for index in sorted(range(len(names)), key=lambda index: names[index] != wanted[index]):
        stem = names[index]
        while names[index] in taken:
            copies[stem] += 1
            names[index] = f"{stem}-{copies[stem] + 1}"
        taken.add(names[index])
    return names


def _warn_of_twins(paths: set[Path]) -> None:
    """Warn of ada.zip beside ada/, which is more likely a correction than a second bot."""
    if len(paths) > len({path.parent for path in paths}):
        files = " and ".join(sorted(path.name for path in paths))
        log.warning("%s play as separate bots; if one replaces another, remove the old one", files)


def _claim(source: Source, earlier_origin: str | None) -> tuple[bool, ...]:
    """How strong a bot's right to a contested name is. A late entry never renames an earlier one."""
    plain = not source.given_args
    return source.name is not None, plain and source.origin == earlier_origin, plain and source.is_house


class _Places:
    """Where the bots that want one name lie."""

    def __init__(self, paths: set[Path]) -> None:
        self._files_in = Counter(path.parts[:-1] for path in paths)
        self._endings = Counter(folder[start:] for folder in self._files_in for start in range(len(folder)))

    def qualified(self, name: str, source: Source) -> str:
        """The name with as much of the bot's path as tells it from the others."""
        if source.is_house:
            return name
        folder = source.path.parts[:-1]
        if self._files_in[folder] > 1:
            name = source.path.name
        if len(self._files_in) == 1:
            return name
        depth = 1
        while depth < len(folder) and self._endings[folder[-depth:]] > 1:
            depth += 1
        return "/".join(dict.fromkeys((*folder[-depth:], name)))
