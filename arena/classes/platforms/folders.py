"""A download that has one folder or file for each student, under their name."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator

from arena.classes.download import GIT, Listing, own_files
from arena.classes.names import tidy
from arena.classes.platforms.hand_in import HandIn, Top, named
from arena.classes.students import Student
from arena.text import first_few, one_line

_NOBODYS_FILE = re.compile(r"(?:readme|index|license)(?:\.(?:md|txt|html?))?|.*\.(?:csv|tsv|xlsx?)", re.S | re.I)
_A_BOTS_FILE = re.compile(r"(?:main|bot|agent|player)\.\w+|requirements\.txt|makefile", re.I)

log = logging.getLogger(__name__)


def owned(top: Top) -> list[str]:
    """A table or a README beside the students' work is the teacher's."""
    return [name for name, paths in top.items() if not (paths.get((name,)) and _NOBODYS_FILE.fullmatch(name))]


def is_one_bot(folder: Listing) -> bool:
    """Whether a download's only folder is one student's work, and does not hold a file for each student."""
    return any(parts[1] == GIT or _A_BOTS_FILE.fullmatch(parts[1]) for parts in folder if len(parts) == 2)


def read(top: Top) -> Iterator[HandIn]:
    students: dict[str, list[str]] = defaultdict(list)
    for name, paths in top.items():
        students[tidy(re.sub(r"(?:\.tar)?\.\w+$", "", name) if paths.get((name,)) else name)].append(name)
    for student, sources in students.items():
        if len(sources) > 1:
            log.warning("%s are all taken as %s's", first_few(sources), one_line(student))
        files: Listing = {}
        for name in sources:
            files |= named(top[name], name if top[name].get((name,)) else None)
        yield HandIn(Student(platform="folders", key=student, name=student, id=""), sources, own_files(files))
