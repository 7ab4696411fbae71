"""A platform's own list of a class, which has what its download lacks: full names, lateness, and the absent."""

import csv
import io
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from arena.classes.platforms import PLATFORMS, Download, HandIn
from arena.errors import InputError
from arena.text import one_line
from arena.units import show_size

MAX_SIZE = 20 << 20
MAX_ROWS = 20_000
"""More than a class may have students, since a list can also have empty rows, and a row for each member of a team."""
_MAX_ROW_LENGTH = 1 << 20
_TOP_ROWS = 100
_TOP_SIZE = 1 << 18
"""The headings must be within this many rows and bytes of the start."""
_SEPARATORS = ",;\t"
_DETAILS = {"group", "status", "github_username", "submission_timestamp"}
"""The columns that are read besides the id and the name."""

log = logging.getLogger(__name__)


class _Columns(NamedTuple):
    key: str
    name: tuple[str, ...]
    where: str
    """What the platform calls the file."""


_COLUMNS = {
    "moodle": _Columns("identifier", ("full name",), "grading worksheet"),
    "canvas": _Columns("id", ("student",), "gradebook export"),
    "blackboard": _Columns("username", ("first name", "last name"), "Grade Center download"),
    "github": _Columns("student_repository_name", ("roster_identifier",), "grades download"),
}
_PLAIN = [
    _Columns(key or names[0], names, "")
    for key in ("student_id", "student id", "id", None)
    for names in (("name",), ("student",), ("full name",), ("first name", "last name"))
]


def with_class_list(download: Download, file: Path) -> Download:
    """Each listed student is matched by id. One who is not in the download gets a submission without files."""
    if download.platform not in _COLUMNS:
        raise InputError("--class-list needs a platform's own download, which has the students' ids")
    columns = _COLUMNS[download.platform]
    by_key = {each.key.casefold(): each for each in download.submissions}
    groups = {each.student: each for each in download.submissions}
    names: dict[str, list[str]] = defaultdict(list)
    is_matched = False
    for line, row in _rows(file, download.platform):
        key = row[columns.key].rpartition(" ")[2]  # Moodle writes "Participant 17"
        name = " ".join(row[column] for column in columns.name).strip()
        if download.platform == "moodle" and row.get("group"):
            if not (submission := groups.get(row["group"].replace("_", " "))):
                log.warning("%s's group, %s, is not in the download", one_line(name), one_line(row["group"]))
                continue
        else:
            login = row.get("github_username") or key
            submission = by_key.setdefault(key.casefold(), HandIn(key, login, login, is_in_download=False))
            if name and name not in names[submission.key]:
                names[submission.key].append(name)  # a team on GitHub has a row for each member
                submission.student, submission.is_in_class_list = " & ".join(names[submission.key]), True
        is_matched |= submission.is_in_download
        if download.platform == "moodle" and submission.is_in_download and row.get("status"):
            if submission.files and row["status"].startswith("No submission"):
                log.warning("%s is older than %s's work, so download it again for the lateness", file, one_line(name))
            else:
                submission.late = bool(re.search(r"\blate\b", row["status"]))
        if time := row.get("submission_timestamp"):
            submission.time = _utc_time(time, f"{file}, line {line}")
    if not is_matched:
        raise InputError(f"nobody in {file} is in the download: is it of another course or assignment?")
    return download._replace(submissions=list(by_key.values()))


def names_and_ids(file: Path) -> list[tuple[str, str | None]]:
    """The students in a platform's list, or in a plain one with the column `name` and perhaps `student_id`."""
    kinds = [*_COLUMNS.values(), *_PLAIN]
    rows = _rows_under(file, kinds, "the column 'name', beside 'student_id' if it has ids: give it those headings")
    students = []
    for line, columns, row in rows:
        name, key = " ".join(row[column] for column in columns.name).strip(), row[columns.key]
        if key and not name:
            raise InputError(f"{file}, line {line}: the student {one_line(key)} has no name")
        if name and (key or columns in _PLAIN):
            has_id = columns.key not in columns.name
            students.append((name, key.removeprefix("Participant ") or None if has_id else None))
    return students


def _rows(file: Path, platform: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that has an id, with its line."""
    columns = _COLUMNS[platform]
    lacking = (
        f"the columns {' and '.join(map(repr, sorted({columns.key, *columns.name})))}: "
        f"give the {columns.where} of {PLATFORMS[platform]}, in English and as CSV"
    )
    return ((line, row) for line, _, row in _rows_under(file, [columns], lacking) if row[columns.key])


def _rows_under(file: Path, kinds: Sequence[_Columns], lacking: str) -> Iterator[tuple[int, _Columns, dict[str, str]]]:
    """The rows below the headings of the first kind that the file has. Anything above those is passed over."""
    content = _read(file)
    columns, separator, place, headings = _find_headings(file, content, kinds, lacking)
    wanted = {columns.key, *columns.name, *_DETAILS}
    places = {heading: index for index, heading in enumerate(headings) if heading in wanted}
    for line, row in islice(_parse(file, content, separator), place + 1, None):
        if columns in _PLAIN and "".join(row[len(headings) :]).strip():
            raise InputError(
                f"{file}, line {line}: it has more cells than there are headings: put quotes around a name with a comma"
            )
        cells = {heading: _tidy(row[index]) if index < len(row) else "" for heading, index in places.items()}
        if cells[columns.key].lower() != columns.key:
            yield line, columns, cells


def _find_headings(
    file: Path, content: bytes, kinds: Sequence[_Columns], lacking: str
) -> tuple[_Columns, str, int, list[str]]:
    """The kind of list, its separator, the number of rows above its headings, and those in lower case."""
    top = content[:_TOP_SIZE]
    if len(content) > _TOP_SIZE:
        top = top[: max(top.rfind(b"\n"), top.rfind(b"\r")) + 1]  # whole lines, so that no character is cut in two

    @cache
    def top_rows(separator: str) -> list[list[str]]:
        rows = islice(_parse(file, top, separator), _TOP_ROWS)
        return [[_tidy(cell).lower() for cell in row] for _, row in rows]

    for columns, separator in product(kinds, _SEPARATORS):
        for place, row in enumerate(top_rows(separator)):
            if {columns.key, *columns.name}.issubset(row):
                return columns, separator, place, row
    raise InputError(f"{file} lacks {lacking}")


def _parse(file: Path, content: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with its last line's number. It stops at a limit without looking at the rest."""
    row_length = 0

    def lines() -> Iterator[str]:
        nonlocal row_length
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
        while line := text.readline(_MAX_ROW_LENGTH + 1):
            row_length += len(line)
            if row_length > _MAX_ROW_LENGTH:
                raise InputError(f"{file} has a row that passes the limit of {_MAX_ROW_LENGTH:,} characters")
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    try:
        for number, row in enumerate(reader, 1):
            if number > MAX_ROWS:
                raise InputError(f"{file} passes the limit of {MAX_ROWS:,} rows")
            row_length = 0
            yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"{file}, line {reader.line_num}: {error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: save it as CSV UTF-8") from None


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _read(file: Path) -> bytes:
    """Without the empty rows at its end, of which a spreadsheet may save a million."""
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_SIZE + 1)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    if len(content) > MAX_SIZE:
        raise InputError(f"{file} is larger than the limit of {show_size(MAX_SIZE)}")
    return content.rstrip(f"{_SEPARATORS} \r\n".encode())


def _utc_time(text: str, place: str) -> datetime:
    try:
        time = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        raise InputError(f"{place}: {one_line(text)!r} is not a time like 2027-03-01 18:00:00 UTC") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
