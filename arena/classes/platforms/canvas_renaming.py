"""Undoing Canvas's renaming of a file that a student has uploaded before: main.py becomes main-1.py."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from arena.entrants.archives import ARCHIVE_SUFFIXES, Opener, Parts
from arena.entrants.programs import SOURCE_SUFFIXES

# After some tries, Canvas adds a UUID instead of a number.
_RENAMED = re.compile(r"(.+?)(?:-(?:[1-9][0-9]?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))+((?:\.\w+)*)")
_CODE = (*SOURCE_SUFFIXES, ".h", ".hpp", ".sh", ".yaml", ".yml", "makefile")
_MAX_CODE_FILES = 100
_MAX_TEXT = 1 << 20


def original_names(uploads: Sequence[tuple[Parts, Opener]]) -> dict[Parts, Opener]:
    """`uploads` are oldest first. Of several with one name the newest gets it, and the others go to old/."""
    renamed = {parts[0]: match for parts, _ in uploads if len(parts) == 1 and (match := _RENAMED.fullmatch(parts[0]))}
    code = _code_in(uploads) if renamed else ""
    alike = Counter(match.groups() for match in renamed.values())
    files: dict[Parts, Opener] = {}
    for age, (parts, opener) in enumerate(reversed(uploads)):
        match = renamed.get("/".join(parts))
        wanted = (match[1] + match[2],) if match and not _is_own_name(match, code, alike[match.groups()]) else parts
        places = (wanted, ("old", *parts), (f"old-{age}", *parts))
        files[next(place for place in places if place not in files)] = opener
    return files


def _is_own_name(match: re.Match[str], code: str, alike: int) -> bool:
    """Whether the student chose the number, as in layer-1.npy and layer-2.npy."""
    original = match[1] + match[2]
    if match[0] in code:
        return True
    if original.lower().endswith((*_CODE, *ARCHIVE_SUFFIXES)) or original in code:
        return False
    return alike > 1 or f"{match[1]}-" in code


def _code_in(uploads: Sequence[tuple[Parts, Opener]]) -> str:
    def is_code(name: str) -> bool:
        return (PurePath(name).suffix or name.partition("-")[0]).lower() in _CODE

    texts = []
    for opener in [opener for parts, opener in uploads if is_code(parts[-1])][:_MAX_CODE_FILES]:
        try:
            with opener() as file:
                texts.append(file.read(_MAX_TEXT).decode(errors="replace"))
        except Exception:  # copying the file names the damage
            continue
    return "\n".join(texts)
