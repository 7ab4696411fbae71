"""How large an entry may be, and which of its files count."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from arena.entrants.archives import Parts
from arena.errors import InputError
from arena.referee.limits import Limits
from arena.text import one_line
from arena.units import show_size

MAX_SIZE = Limits().entry_size
MAX_FILES = 5000
MAX_DEPTH = 20

Sizes = Mapping[Parts, int]
"""Of files, by their paths."""

_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_INSIDE_AN_ENVIRONMENT = re.compile(r"(?:bin|Scripts|conda-meta|Lib/site-packages|lib(?:64)?/python[\d.]+t?)/")


class TooLarge(InputError):
    """An entry passes the one limit on its files that the organiser can raise."""


def without_environments(sizes: Sizes) -> Sizes:
    """Leave out each virtual environment. One that was made in the entry's top folder shares that with the bot."""
    folders = [path[:-1] for path in sizes]
    first, last = min(folders, default=()), max(folders, default=())
    top = first  # the innermost folder that holds everything
    while last[: len(top)] != top:
        top = top[:-1]
    marked = {path[: path.index(mark)] for path in sizes for mark in _ENVIRONMENT_MARKS if mark in path}

    def is_in_one(path: Parts) -> bool:
        if top in marked and _INSIDE_AN_ENVIRONMENT.match("/".join(path[len(top) :])):
            return True
        return any(path[:depth] in marked for depth in range(len(top) + 1, min(len(path), MAX_DEPTH)))

    return {path: size for path, size in sizes.items() if not is_in_one(path)} if marked else sizes


def files_to_take(sizes: Sizes, max_size: int, *, is_archive: bool) -> Sizes:
    """The files that a bot's version is made of.

    Stored versions count a virtual environment that fitted into the usual limit, and no folder called venv or env of
    an archive that did not. So those choices come first, whatever the limit is now. `repair` removes what they leave.
    """
    usual = min(max_size, MAX_SIZE)
    if fits(sizes, usual):
        return sizes
    own = without_environments(sizes)
    by_name = {path: size for path, size in sizes.items() if {"venv", "env"}.isdisjoint(path[:-1])}
    may_be_own_data = own == sizes and fits(own, max_size)
    return by_name if is_archive and fits(by_name, usual) and not may_be_own_data else own


def fits(sizes: Sizes, max_size: int) -> bool:
    return len(sizes) <= MAX_FILES and sum(sizes.values()) <= max_size and all(len(path) <= MAX_DEPTH for path in sizes)


def too_large(label: str, sizes: Sizes, max_size: int) -> InputError:
    """The refusal of files that do not fit, which says where the excess is."""
    if deep := next((path for path in sizes if len(path) > MAX_DEPTH), None):
        return InputError(f"{label} passes the limit of folders {MAX_DEPTH} deep, in {one_line('/'.join(deep), 80)}")
    if len(sizes) > MAX_FILES:
        return InputError(f"{label} passes the limit of {MAX_FILES:,} files{_where(Counter(sizes.keys()))}")
    return TooLarge(
        f"{label} is larger than the limit of {show_size(max_size)}{_where(sizes)}. "
        "The organiser can raise that with --entry-size, or `entry_size` under `limits`"
    )


def _where(amounts: Sizes) -> str:
    """Names the innermost folder or file that holds most of the amount, or else the largest at the top."""
    place: Parts = ()
    inside: Collection[Parts] = amounts
    total = sum(amounts.values())
    while place not in amounts:
        shares: Counter[Parts] = Counter()
        for path in inside:
            shares[path[: len(place) + 1]] += amounts[path]
        largest, share = shares.most_common(1)[0]
        is_top = len(inside) == len(amounts)
        if 2 * share <= total and not (is_top and largest not in amounts):
            break
        place = largest
        inside = [path for path in inside if path[: len(place)] == place]
    name = one_line("/".join(place), 120) + ("" if place in amounts else "/")
    return f", and the largest part is {name}" if place else ""
