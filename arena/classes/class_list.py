"""A platform's own list of a class, which has what its download lacks: full names, lateness, and the absent."""

import csv
import io
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from typing import NamedTuple

from arena.classes.platforms import PLATFORMS, Download, Submission
from arena.errors import InputError
from arena.text import one_line
from arena.units import show_size

MAX_SIZE = 20 << 20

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
            submission = by_key.setdefault(key.casefold(), Submission(key, login, login, is_in_download=False))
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
    text = _read(file)
    for columns, delimiter in product(kinds, ",;\t"):
        wanted = {columns.key, *columns.name}
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = ([unicodedata.normalize("NFC", " ".join(cell.split())) for cell in row] for row in reader)
        try:
            if headings := next((low for row in rows if wanted <= set(low := [*map(str.lower, row)])), None):
                for row in rows:
                    if columns in _PLAIN and any(row[len(headings) :]):
                        raise csv.Error(
                            "it has more cells than there are headings: put quotes around a name with a comma"
                        )
                    cells = dict.fromkeys(headings, "") | dict(zip(headings, row, strict=False))
                    if cells[columns.key].lower() != columns.key:
                        yield reader.line_num, columns, cells
                return
        except csv.Error as error:
            raise InputError(f"{file}, line {reader.line_num}: {error}") from None
    raise InputError(f"{file} lacks {lacking}")


def _read(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            content = opened.read(MAX_SIZE + 1)
        if len(content) > MAX_SIZE:
            raise InputError(f"{file} is larger than the limit of {show_size(MAX_SIZE)}")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: save it as CSV UTF-8") from None


def _utc_time(text: str, place: str) -> datetime:
    try:
        time = datetime.fromisoformat(text.removesuffix(" UTC"))
    except ValueError:
        raise InputError(f"{place}: {one_line(text)!r} is not a time like 2027-03-01 18:00:00 UTC") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
