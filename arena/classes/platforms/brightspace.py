"""Brightspace's download of an assignment, which has a folder for every attempt, or a name for each of its files."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from arena.classes.download import Listing, own_files
from arena.classes.names import tidy, words
from arena.classes.platforms.hand_in import HandIn, Top, named
from arena.classes.students import Student
from arena.errors import InputError
from arena.text import first_few, one_line

# ID-ASSIGNMENT - NAME - DATE CLOCK[ - FILE]. The clock has lost its colon, as in "Mar 1, 2027 540 PM".
NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<time>(?P<date>\d{4}-\d\d-\d\d|[^-]{0,30}?\d{4}),?\s(?P<hour>\d\d?)\D{0,3}?(?P<minute>\d\d)"
    r"(?:\s?(?P<half>[AP])\.?\s?M\.?)?)(?: - (?P<file>.+))?",
    re.S | re.I,
)
INDEX = "index.html"
"""It holds the students' comments."""
# How the months begin in English, Dutch, French, German, Italian, Portuguese and Spanish.
_MONTHS = (
    *("jan|ene|gen", "feb|fev", "mar|maa|mrt", "apr|avr|abr", "may|mai|mei|mag", "jun|juin|giu"),
    *("jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|out|ott", "nov", "dec|dez|dic"),
)

log = logging.getLogger(__name__)


def read(top: Top) -> Iterator[HandIn]:
    students: dict[str, list[re.Match[str]]] = defaultdict(list)
    for match in filter(None, map(NAME.fullmatch, top)):
        students[match["id"]].append(match)
    for number, matches in students.items():
        attempts: dict[str, Listing] = defaultdict(dict)
        for match in matches:
            if not set(words(match["name"])) & set(words(matches[0]["name"])) and match["name"] != matches[0]["name"]:
                raise InputError(f"'{one_line(matches[0][0])}' and '{one_line(match[0])}' have one id but two names")
            attempts[match["time"]] |= named(top[match[0]], match["file"])
        files = {attempt: own_files(paths) for attempt, paths in attempts.items()}
        times = {match["time"]: _time(match) for match in matches}
        name = tidy(matches[0]["name"])
        if len(times) > 1 and None in times.values():
            raise InputError(
                f"which of {one_line(name)}'s attempts is the last: {first_few(list(times))}? "
                "Download with Brightspace set to English, or remove the earlier attempts"
            )
        last = max(attempts, key=lambda attempt: (bool(files[attempt]), times[attempt]))
        if left := sorted({parts[0] for each in files.values() for parts in each.keys() - files[last].keys()}):
            log.warning("%s's last attempt counts, which lacks their earlier %s", one_line(name), first_few(left))
        student = Student(platform="brightspace", key=number, name=name, id=number)
        yield HandIn(student, [match[0] for match in matches], files[last], times[last])


def _time(match: re.Match[str]) -> datetime | None:
    """None if the date is not understood."""
    parts = words(match["date"])
    numbers = [int(part) for part in parts if part.isdecimal()]
    months = [month for month, starts in enumerate(_MONTHS, 1) if any(re.match(starts, part) for part in parts)]
    if len(numbers) == 3 and numbers[0] > 31:
        year, month, day = numbers
    elif len(numbers) == 2 and len(months) == 1:
        (day, year), month = numbers, months[0]
    else:
        return None
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].upper() == "P" else 0)
    try:
        return datetime(year, month, day, hour, int(match["minute"]))
    except ValueError:
        return None
