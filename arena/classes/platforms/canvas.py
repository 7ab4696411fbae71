"""Canvas's download of an assignment, whose files are called NAME[_LATE]_ID_UPLOAD_FILE.

A group's name may end in a number and a file's may begin with one, so a name may have several readings. The class list
and the download's other names choose between them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from statistics import median_low
from typing import NamedTuple

from arena.classes.download import own_files
from arena.classes.names import tidy
from arena.classes.platforms.canvas_renaming import original_names
from arena.classes.platforms.hand_in import HandIn, Top, named
from arena.classes.students import Student
from arena.errors import InputError
from arena.text import one_line

TEST_STUDENT = ("studenttest", "teststudent")
"""The account behind a teacher's Student View, as `squashed` gives its name."""

_FILE = r"(?:(?P<upload>[1-9]\d{0,18})_(?P<file>.+)|(?P<text>(?:text|link)\.html))"
_AFTER_THE_NAME = re.compile(rf"_(?P<late>LATE_)?(?P<id>[1-9]\d{{0,18}})_{_FILE}", re.S)
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_{_FILE}", re.S)
_YEAR, _MONTH, _DAY = r"20\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:[0-2]?\d|3[01])"
_DATE = re.compile(rf"(?:^|_)(?:{_YEAR}_?{_MONTH}_?{_DAY}|{_DAY}_{_DAY}_{_YEAR})_")
_REAL_UPLOAD = 100
"""Canvas numbers all of a school's files in one series, so a smaller number is most likely something else."""


class Reading(NamedTuple):
    name: str
    late: bool
    id: str
    upload: int
    """0 for online text or a link."""
    file: str


def readings(file_name: str) -> list[Reading]:
    """None of them unless Canvas could have given this name."""

    def reading(name: str, match: re.Match[str]) -> Reading:
        return Reading(
            name, bool(match["late"]), match["id"], int(match["upload"] or 0), match["file"] or match["text"]
        )

    if match := _ANONYMOUS.fullmatch(file_name):
        return [reading(match["id"], match)]
    found = []
    for underscore in re.finditer("_", file_name):
        name = file_name[: underscore.start()]
        if "." in name or name.endswith("_LATE") or re.search(r"_\d+_", name):  # Canvas takes those out of a name
            break
        if match := _AFTER_THE_NAME.fullmatch(file_name, underscore.start()):
            found.append(reading(name, match))
    return found


def looks_like_something_else(names: Collection[str]) -> bool:
    """Whether dates or exercise numbers explain these names as well, so that students would be invented or merged."""
    if all(map(_DATE.search, names)):
        return True
    first = [readings(name)[0] for name in names]
    is_one_student = len(first) > 1 and len({reading.id for reading in first}) == 1
    return is_one_student and all(0 < reading.upload < _REAL_UPLOAD for reading in first)


def read(top: Top, listed_ids: Collection[str]) -> Iterator[HandIn]:
    students: dict[str, dict[str, Reading]] = defaultdict(dict)
    for source, reading in _choose_readings(list(top), listed_ids).items():
        students[reading.id][source] = reading
    # Older releases of Canvas wrote the mark in lower case, as they all do the name.
    is_old = not any("_LATE_" in source for source in top)
    for number, own in students.items():
        _check_one_student(own)
        uploads = sorted((source for source in own if own[source].upload), key=lambda source: own[source].upload)
        paths = [named(top[source], own[source].file) for source in uploads or own]
        first = next(iter(own.values()))
        name = first.name.removesuffix("_late") if is_old else first.name
        if name in TEST_STUDENT:
            continue
        student = Student(
            platform="canvas",
            key=number,
            name=tidy(name) or number,
            id=number,
            late=name != first.name or any(reading.late for reading in own.values()),
            is_anonymous=number.startswith("anon_"),
            uploads=tuple(str(own[source].upload) for source in uploads),
        )
        files = original_names([file for each in paths for file in own_files(each).items()])
        yield HandIn(student, list(own), files, is_text_only=not uploads)


def _check_one_student(own: dict[str, Reading]) -> None:
    seen: dict[int, str] = {}
    first = next(iter(own))
    for source, reading in own.items():
        other = first if reading.name != own[first].name else seen.setdefault(reading.upload, source)
        if other != source and (reading.upload or reading.name != own[first].name):
            raise InputError(
                f"'{one_line(other)}' and '{one_line(source)}' cannot both be from one download of Canvas, and would "
                "become one student. If each file is a student's, add --platform folders"
            )


def _choose_readings(sources: list[str], listed_ids: Collection[str]) -> dict[str, Reading]:
    possible = {source: readings(source) for source in sources}
    names_by_id: dict[str, set[str]] = defaultdict(set)
    files_by_upload: dict[int, set[str]] = defaultdict(set)
    for reading in (reading for each in possible.values() for reading in each):
        names_by_id[reading.id].add(reading.name)
        files_by_upload[reading.upload].add(reading.file)

    def keep(is_likely: Callable[[Reading], bool]) -> None:
        for source, each in possible.items():
            possible[source] = list(filter(is_likely, each)) or each

    keep(lambda reading: reading.id in listed_ids)
    settled = [each[0] for each in possible.values() if len(each) == 1]
    known = {(reading.name, reading.id) for reading in settled}
    keep(lambda reading: (reading.name, reading.id) in known)
    keep(lambda reading: len(names_by_id[reading.id]) == 1)
    keep(lambda reading: not reading.upload or len(files_by_upload[reading.upload]) == 1)
    if uploads := [each[0].upload for each in possible.values() if len(each) == 1 and each[0].upload]:
        usual = median_low(uploads)  # one assignment's files were uploaded at about the same time
        keep(lambda reading: not reading.upload or usual / 2 < reading.upload < usual * 2)
    keep(lambda reading: not 0 < reading.upload < _REAL_UPLOAD)
    keep(lambda reading: not re.fullmatch(rf"\d\d?|{_YEAR}", reading.id))
    for source, each in possible.items():
        if len(each) > 1:
            choices = " or ".join(f"'{one_line(reading.name)}' with the id {reading.id}" for reading in each)
            raise InputError(
                f"is '{one_line(source)}' from {choices}? Add --class-list with Canvas's gradebook to tell"
            )
    return {source: each[0] for source, each in possible.items()}
