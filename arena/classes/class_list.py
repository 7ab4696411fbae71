"""A list of a class: which column is which, and who is in it."""

import logging
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from arena.classes.headings import NAME_ROLES, ROLES, columns_by_heading, is_known, known_headings
from arena.classes.names import squashed, tidy, words
from arena.classes.platforms.canvas import TEST_STUDENT
from arena.classes.platforms.moodle import participant_number, read_status
from arena.classes.spreadsheet import TOP_ROWS, Row, read_sheets
from arena.errors import InputError
from arena.text import first_few, one_line, suggestion

_SUMMARY_ROWS = ("total", "totals", "grandtotal", "subtotal", "average", "overallaverage")
_HASH = re.compile(r"[0-9a-f]{40}")

log = logging.getLogger(__name__)


class Listed(NamedTuple):
    """One person's row."""

    line: int
    name: str
    id: str
    email: str
    group: str
    status: str

    @property
    def has_handed_in(self) -> bool:
        """Whether the status says so, as only Moodle's can."""
        return read_status(self.status).state in ("submitted", "draft")


@dataclass
class ClassList:
    """A list as it was read, with a role such as `id` or `name` for each column that has one."""

    file: Path
    headings: list[str]
    rows: list[Row]
    """Those under the headings, each with a cell for every heading."""
    columns: dict[str, int]
    """By role."""
    chosen: Mapping[str, str]
    """The headings that the user gave, by role. An empty one says that no column has that role."""
    id_prefix: str = ""
    """The word before each number in Moodle's worksheet, in a language that is not known here."""

    def cells(self, column: int | None) -> list[str]:
        """Of one column, without the empty ones."""
        return [] if column is None else [cell for row in self.rows if (cell := tidy(row.cells[column]))]

    @property
    def is_worksheet(self) -> bool:
        """Whether it is Moodle's."""
        column = self.columns.get("id")
        if column is None:
            return False
        is_numbered = bool(self.id_prefix) or any(map(participant_number, self.cells(column)))
        return is_numbered or squashed(self.headings[column]) == "identifier"

    @cached_property
    def is_canvas_gradebook(self) -> bool:
        plain = set(map(squashed, self.headings))
        return "id" in plain and ("student" in plain or {"lastname", "firstname", "section"} <= plain)

    @property
    def is_from_canvas(self) -> bool:
        """Whether it is the gradebook's export, or that of a set of groups."""
        return self.is_canvas_gradebook or "canvasuserid" in map(squashed, self.headings)

    def free_columns(self) -> list[int]:
        """Those that hold something, and have no role yet."""
        used = set(self.columns.values())
        return [column for column in range(len(self.headings)) if column not in used and self.cells(column)]

    def question(self, lacks: str, role: str) -> InputError:
        return InputError(
            f"{self.file} has the columns {first_few(self._quoted(range(len(self.headings))), 30)}. Which one has "
            f"{lacks}? Say so with --column {role}=HEADING, or give it a first row of headings if it has none"
        )

    def people(self) -> list[Listed]:
        """Everyone in the list. The user is told which columns are read, and which rows are left out."""
        name_columns = self._name_columns()
        self._tell_columns(name_columns)
        people: list[Listed] = []
        names: dict[str, str] = {}
        for row in self.rows:
            name = tidy(" ".join(_without_formula(row.cells[column]) for column in name_columns))
            details = (self._cell(row, role) for role in ("email", "group", "status"))
            person = Listed(row.line, name, self._id(row), *details)
            if self._is_nobody(person, row):
                continue
            if person.id and names.setdefault(person.id, name) != name:
                both = f"{one_line(names[person.id])} and {one_line(name)}"
                raise InputError(f"{self.file}, line {row.line}: {both} both have the id {one_line(person.id)}")
            people.append(person)
        if not people:
            raise InputError(f"{self.file} lists nobody under its headings")
        return people

    def _cell(self, row: Row, role: str) -> str:
        return tidy(row.cells[self.columns[role]]) if role in self.columns else ""

    def _id(self, row: Row) -> str:
        cell = _without_formula(self._cell(row, "id")).removeprefix("#")  # Brightspace puts that before an id
        if re.fullmatch(r"\d[.,]\d+E\+\d+", cell, re.IGNORECASE):
            raise InputError(
                f"{self.file}, line {row.line}: a spreadsheet has rounded the id to {cell}: export it again"
            )
        cell = re.sub(r"^(\d+)\.0$", r"\1", cell)  # as pandas writes a column of numbers that has a gap
        return participant_number(cell) or cell.removeprefix(self.id_prefix)

    def _name_columns(self) -> list[int]:
        """Those that make up a name. Beside `Surname`, the column `Name` may hold the whole name or only the rest."""
        columns = {role: self.columns[role] for role in NAME_ROLES if role in self.columns}
        parts = [column for role, column in columns.items() if role in ("first", "last")]
        if "name" in columns and all(
            set(words(row.cells[part])) <= set(words(row.cells[columns["name"]])) for part in parts for row in self.rows
        ):
            return [columns["name"]]
        if len(parts) == 2:
            columns.pop("name", None)
        return list(columns.values())

    def _tell_columns(self, name_columns: list[int]) -> None:
        read = {"names": name_columns}
        for role, what in (("id", "ids"), ("email", "addresses"), ("group", "groups"), ("status", "statuses")):
            read[what] = [self.columns[role]] if role in self.columns else []
        used = {column for columns in read.values() for column in columns}
        others = [column for column in range(len(self.headings)) if column not in used and self.cells(column)]
        told = ", ".join(f"{what} from {' and '.join(self._quoted(each))}" for what, each in read.items() if each)
        not_read = f" Not read: {first_few(self._quoted(others), 12)}." if others else ""
        log.warning("%s: %s.%s", self.file, told, not_read)

    def _quoted(self, columns: Sequence[int]) -> list[str]:
        return [f"'{one_line(self.headings[column], 40)}'" for column in columns]

    def _is_nobody(self, person: Listed, row: Row) -> bool:
        name = squashed(person.name)
        if self.is_canvas_gradebook and not person.id and name in ("", "pointspossible"):
            return True
        is_summary = next(filter(None, map(squashed, row.cells)), "") in _SUMMARY_ROWS
        is_nobody = is_summary or not (name or person.id) or self._is_test_student(name, row)
        if is_nobody:
            shown = one_line(" ".join(row.cells), 60)
            log.warning("%s, line %s is no student, so it is left out: %s", self.file, row.line, shown)
        return is_nobody

    def _is_test_student(self, name: str, row: Row) -> bool:
        """Canvas translates their name, but always lists them last, and gives them alone a hash as their login."""
        if not self.is_canvas_gradebook:
            return False
        if name in TEST_STUDENT:
            return True
        if row is not self.rows[-1]:
            return False
        with_a_hash = [each for each in self.rows if any(map(_HASH.fullmatch, each.cells))]
        return with_a_hash == [row]


def read_class_list(file: Path, chosen: Mapping[str, str]) -> ClassList:
    """Find the headings and each column's role. `chosen` gives the headings that `--column` names, by role."""
    for role in chosen:
        if role not in ROLES:
            raise InputError(f"--column: '{one_line(role)}' is no kind of column: {suggestion(role, ROLES)}")
    rows = _sheet_with_the_list(file, chosen)
    top = max(range(min(len(rows), TOP_ROWS)), key=lambda place: _likeness_to_headings(rows[place], chosen))
    headings = [tidy(cell) for cell in rows[top].cells]
    while not headings[-1]:
        headings.pop()
    table = ClassList(file, headings, list(_under(file, headings, rows[top + 1 :])), {}, chosen)
    named = {role: _column_called(table, heading) for role, heading in chosen.items() if heading}
    found = columns_by_heading(headings)
    table.columns = {role: at for role, at in found.items() if role not in chosen and at not in named.values()} | named
    return table


def _sheet_with_the_list(file: Path, chosen: Mapping[str, str]) -> list[Row]:
    sheets = {title: rows for title, rows in read_sheets(file).items() if rows}
    if not sheets:
        raise InputError(f"{file} is empty")
    likeness = {
        title: max(_likeness_to_headings(row, chosen) for row in rows[:TOP_ROWS]) for title, rows in sheets.items()
    }
    best = [title for title in sheets if likeness[title] == max(likeness.values())]
    if len(best) > 1:
        raise InputError(
            f"{file} has a list on each of the sheets {first_few(best)}: put them on one, or save one as CSV"
        )
    if others := [title for title in sheets if title not in best]:
        log.warning("%s: the sheet '%s' is read, and not %s", file, one_line(best[0]), first_few(others))
    return sheets[best[0]]


def _likeness_to_headings(row: Row, chosen: Mapping[str, str]) -> tuple[int, int]:
    """A key for choosing the row of headings. In an unknown language, the first of the fullest rows wins."""
    filled = [cell for cell in row.cells if cell.strip()]
    known = known_headings(filled, chosen)
    if known == 1 and len(filled) > 2:  # one known word in a full row may be chance
        known = 0
    return known, len(filled)


def _under(file: Path, headings: list[str], rows: list[Row]) -> Iterator[Row]:
    width = len(headings)
    for line, cells in rows:
        if "".join(cells[width:]).strip():
            raise InputError(
                f"{file}, line {line}: it has more cells than there are headings: put quotes around a name with a comma"
            )
        if [tidy(cell) for cell in cells[:width]] != headings:  # two lists may have been joined
            yield Row(line, cells[:width] + [""] * (width - len(cells)))


def _column_called(table: ClassList, wanted: str) -> int:
    """The column with this heading. What Canvas or Brightspace adds to an assignment's title may be left off."""
    titles = [heading.casefold() for heading in table.headings]
    for names in (titles, [re.sub(r" (?:\(\d+\)|points grade.*)$", "", title) for title in titles]):
        if names.count(tidy(wanted).casefold()) == 1:
            return names.index(tidy(wanted).casefold())
    raise InputError(
        f"{table.file} has no single column '{one_line(wanted)}': {one_line(suggestion(wanted, table.headings), 600)}"
    )


def _without_formula(cell: str) -> str:
    """Canvas and others write `="text"` to keep a spreadsheet from changing it."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def names_and_ids(file: Path, chosen: Mapping[str, str]) -> list[tuple[str, str | None]]:
    """The people in a list of invitations, where there is no download to check the list against."""
    table = read_class_list(file, chosen)
    if not table.columns.keys() & {"name", "first", "last"}:
        raise table.question("the names", "name")
    _ask_about_unknown_columns(table)
    table.columns = {role: column for role, column in table.columns.items() if role in ("id", *NAME_ROLES)}
    people = table.people()
    for person in people:
        if not person.name:
            raise InputError(f"{file}, line {person.line}: the student {one_line(person.id)} has no name")
    return [(person.name, person.id or None) for person in people]


def _ask_about_unknown_columns(table: ClassList) -> None:
    """Refuse to guess about a column that looks like the ids or the rest of the names, if the list lacks those."""
    names = [table.cells(table.columns[role]) for role in NAME_ROLES if role in table.columns]
    is_half_a_name = len(names) == 1 and 2 * sum(" " in name for name in names[0]) <= len(names[0])
    other_half = ("first", "first names") if "last" in table.columns else ("last", "surnames")
    for column in table.free_columns():
        cells = table.cells(column)
        if is_known(table.headings[column]) or 2 * len(set(cells)) <= len(table.rows):
            continue
        if len(set(cells)) == len(cells) and all(re.fullmatch(r"[a-zA-Z_./-]*\d[\w./-]*", cell) for cell in cells):
            role, what = "id", "ids"
        elif is_half_a_name and not any(re.search(r"[\d@]", cell) for cell in cells):
            role, what = other_half
        else:
            continue
        if role not in table.columns and role not in table.chosen:
            heading = one_line(table.headings[column], 40)
            raise InputError(
                f"{table.file}: does the column '{heading}' hold the students' {what}? "
                f"Add --column {shlex.quote(f'{role}={heading}')} if it does, and --column {role}= if not"
            )
