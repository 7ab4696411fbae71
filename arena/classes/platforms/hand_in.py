"""What the readers of all the platforms share."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from arena.classes.download import Listing
from arena.classes.students import Student
from arena.entrants.archives import Opener, Parts

Top = dict[str, Listing]
"""The paths under each name at the top of a download."""


@dataclass
class HandIn:
    """What one student or group handed in."""

    student: Student
    """As far as the download tells."""
    sources: list[str]
    """The names at the top of the download that are theirs. Without any, an earlier entry stays as it is."""
    files: dict[Parts, Opener] = field(default_factory=dict)
    time: datetime | None = None
    is_text_only: bool = False
    """Whether its files are just what was typed into the platform's text box."""
    is_missing: bool = False
    """Whether the class list says that they have handed something in, and the download lacks it."""


def named(paths: Listing, name: str | None) -> Listing:
    """Under the name that the student gave. With none, a folder's contents take its place."""
    last = re.split(r"[/\\\0]", name or "")[-1]  # a student chose it, so it may hold anything
    start = (last,) if last.strip(".") else ()
    return {(*start, *parts[1:]): opener for parts, opener in paths.items() if start or parts[1:]}
