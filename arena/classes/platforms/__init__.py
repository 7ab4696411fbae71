"""Finding which course platform a download is from, and what each student handed in."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from arena.classes.download import Listing, below
from arena.classes.platforms import blackboard, brightspace, canvas, folders, gradescope, moodle
from arena.classes.platforms.hand_in import HandIn, Top
from arena.entrants.snapshots import MAX_DEPTH
from arena.errors import InputError
from arena.text import one_line

PLATFORMS = {
    "moodle": "Moodle",
    "blackboard": "Blackboard",
    "brightspace": "Brightspace",
    "gradescope": "Gradescope",
    "canvas": "Canvas",
    "folders": "a folder for each student",
}
_PATTERNS = {
    "moodle": moodle.NAME,
    "blackboard": blackboard.NAME,
    "brightspace": brightspace.NAME,
    "gradescope": gradescope.NAME,
}
"""Of the platforms whose names cannot come about by chance."""
_READERS = {
    "moodle": moodle.read,
    "blackboard": blackboard.read,
    "brightspace": brightspace.read,
    "gradescope": gradescope.read,
    "folders": folders.read,
}
_OWN_FILES = {"brightspace": {brightspace.INDEX}, "gradescope": {gradescope.METADATA}}
_LONGEST_NAME = 1000
_ADVICE = "If it holds one folder or file for each student, add --platform folders"

log = logging.getLogger(__name__)


class Download(NamedTuple):
    platform: str
    hand_ins: list[HandIn]
    strays: list[str]
    """The names that belong to nobody."""


def read_download(listing: Listing, label: str, given: str | None, listed_ids: Collection[str]) -> Download:
    """Find the platform, unless it is `given`. Folders that only wrap the submissions are passed through."""
    strays: list[str] = []
    for _ in range(MAX_DEPTH):
        top = _by_top_name(listing)
        platform = _platform_of(top, given)
        owned = _names_of(platform, top)
        inner = [name for name, paths in top.items() if paths.get((name,)) is None]
        is_only_folder = platform == "folders" and owned == inner
        if len(inner) == 1 and (not owned or (is_only_folder and not folders.is_one_bot(top[inner[0]]))):
            strays += [name for name in top if name not in inner]
            listing = below(listing, inner[0])
        elif owned:
            if not given and platform == "canvas":
                _check_it_is_canvas(label, top, owned)
            if given and platform != given:
                log.warning("%s is from %s, so it is read as that", label, PLATFORMS[platform])
            return _read(label, platform, top, owned, listed_ids, strays)
    example = f", such as {min(listing)[0]!r}," if listing else ""
    expected = PLATFORMS[given] if given else "Moodle, Canvas, Blackboard, Brightspace or Gradescope"
    raise InputError(f"the names in {label}{example} are not those of a download from {expected}. {_ADVICE}")


def _by_top_name(listing: Listing) -> Top:
    top: Top = defaultdict(dict)
    for parts, opener in listing.items():
        top[parts[0]][parts] = opener
    return dict(top)


def _platform_of(top: Top, given: str | None) -> str:
    if given and given != "folders":
        return given
    counts = {platform: len(_names_of(platform, top)) for platform in PLATFORMS if platform != "folders"}
    best = max(counts, key=counts.__getitem__)
    # Read as plain folders, a platform's download would make a student of each attempt, and of its index.
    is_certain = best in _PATTERNS and 2 * counts[best] >= max(len(top), 1)
    is_readable = best != "gradescope" or gradescope.METADATA in top
    return best if not given or (is_certain and is_readable) else given


def _names_of(platform: str, top: Top) -> list[str]:
    """Those of the top names that this platform would give to a student's work."""
    if platform == "folders":
        return folders.owned(top)
    is_its_own = canvas.readings if platform == "canvas" else _PATTERNS[platform].fullmatch
    return [name for name in top if len(name) <= _LONGEST_NAME and is_its_own(name)]


def _check_it_is_canvas(label: str, top: Top, owned: list[str]) -> None:
    if 2 * len(owned) < len(top) or canvas.looks_like_something_else(owned):
        raise InputError(
            f"is {label} from Canvas? A name such as '{one_line(owned[0])}' could be, but need not. "
            f"If it is, add --platform canvas. {_ADVICE}"
        )


def _read(
    label: str, platform: str, top: Top, owned: list[str], listed_ids: Collection[str], strays: list[str]
) -> Download:
    own_files = _OWN_FILES.get(platform, set()) & top.keys()
    theirs = {name: top[name] for name in (*owned, *own_files)}
    hand_ins = list(canvas.read(theirs, listed_ids) if platform == "canvas" else _READERS[platform](theirs))
    for key, times in Counter(each.student.key for each in hand_ins).items():
        if times > 1:
            raise InputError(f"{label} has {times} submissions with the id {key!r}: import one assignment's")
    if not hand_ins:
        raise InputError(f"{label} holds no student's work")
    claimed = {source for each in hand_ins for source in each.sources}
    return Download(platform, hand_ins, [*strays, *sorted(top.keys() - claimed - own_files)])
