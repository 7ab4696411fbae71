"""The name that a submitted bot gets, and whether it may have it."""

import unicodedata
from collections.abc import Collection
from pathlib import Path

from arena.entrants.house import HOUSE_BOTS
from arena.entrants.submitted import VERSIONS, name_problem, origin_of, own_name, submitted_bots
from arena.errors import InputError


def origin_for(path: Path) -> str:
    """Relative where it can be, so that moving the whole project keeps each bot's right to its name."""
    real, here = path.resolve(), Path.cwd()
    return str(real.relative_to(here) if real.is_relative_to(here) else real)


def shelf_name(path: Path) -> str | None:
    """The name of the submitted bot that `path` is a version of."""
    real, versions = path.resolve(), VERSIONS.resolve()
    return own_name(path) if real.parent == versions.parent or real.parents[2:3] == (versions,) else None


def choose_name(wanted: str, path: Path, rivals: Collection[Path]) -> str:
    """`rivals` want the same name in the same command. Each then gets the first folder that tells it from the rest."""
    plain = _tidy(wanted)
    qualified = {folder: _tidy(f"{folder}-{wanted}") for folder in reversed(path.parent.parts[1:])}
    submitted = submitted_bots()
    own = [name for name in (plain, *qualified.values()) if name in submitted and origin_of(name) == origin_for(path)]
    shared = {folder for rival in rivals for folder in rival.parent.parts}
    telling = [name for folder, name in qualified.items() if rivals and folder not in shared]
    return (*own, *telling, plain)[0]


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def check_name(name: str, origin: str | None, *, take_over: bool) -> None:
    """`origin` is None for a version of this very bot."""
    if problem := name_problem(name, HOUSE_BOTS):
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
