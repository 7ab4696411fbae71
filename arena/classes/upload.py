"""upload.csv: the class list with the marks filled in, as Canvas's gradebook and Moodle's worksheet take it back."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from arena.classes.class_list import ClassList, Listed
from arena.classes.entries import Entry
from arena.classes.grades import Grade
from arena.classes.matching import match_class_list
from arena.classes.names import squashed
from arena.classes.students import Student
from arena.errors import InputError
from arena.report.csv_format import Verbatim, csv_text
from arena.text import first_few, one_line

_CANVAS_ASSIGNMENT = re.compile(r"(?!.*(?:Current|Final|Override) (?:Score|Points|Grade) \().* \(\d+\)")
"""Its title and number. A total has its grading period's name in that place."""
_BRIGHTSPACE_ASSIGNMENT = re.compile(r".* Points Grade(?: <.*>)?")
_NUMBER = re.compile(r"-?[\d.,]*")
_NOT_TO_BE_MARKED = ("EX", "N/A")
"""Canvas's words for a student who is excused, and for one who does not have the assignment."""

log = logging.getLogger(__name__)


class Upload:
    """Fills in a class list. It is made before any match is played, so that its questions come first."""

    def __init__(self, table: ClassList, entries: Sequence[Entry], title: str) -> None:
        """`title` is for a new assignment, if Canvas's gradebook has none."""
        self._table = table
        self._matched = match_class_list(table, {entry.name: _student_of(entry) for entry in entries})
        self._entries = {entry.name: entry for entry in entries}
        self._members: defaultdict[str, list[Listed]] = defaultdict(list)
        for person, entry in self._matched.entries.items():
            self._members[entry].append(person)
        self._headings = list(table.headings)
        column = self._find_column()
        self._column = len(table.headings) if column is None else column
        if column is None:
            self._headings.append(title if table.is_canvas_gradebook else "mark")
        self._given = {row.line: row.cells[column].strip() for row in table.rows} if column is not None else {}
        """The marks that the list came with, by line."""
        self._maximum = self._find_maximum()
        log.warning("The marks go into the column '%s'.", one_line(self._headings[self._column]))

    def _find_column(self) -> int | None:
        """The column for the marks, or None if one is to be added."""
        table = self._table
        if "mark" in table.chosen:
            return table.columns.get("mark")
        pattern = _CANVAS_ASSIGNMENT if table.is_canvas_gradebook else _BRIGHTSPACE_ASSIGNMENT
        assignments = list(filter(pattern.fullmatch, table.headings))
        if len(assignments) > 1:
            raise InputError(
                f"which assignment in {table.file} are the marks for: {first_few(assignments, 30)}? "
                "Say so with --column mark=TITLE"
            )
        if assignments or table.is_canvas_gradebook:
            return table.headings.index(assignments[0]) if assignments else None
        if table.is_worksheet and "mark" not in table.columns:
            raise table.question("the grades", "mark")
        return table.columns.get("mark")

    def _find_maximum(self) -> float | None:
        """The highest mark allowed. Moodle's worksheet has it after the grade, or else the words of a scale."""
        table, after = self._table, self._column + 1
        if not table.is_worksheet or after >= len(table.headings):
            return None
        if squashed(table.headings[after]) == "scale":
            raise InputError(f"the assignment in {table.file} is graded on a scale: set it to points, to take a number")
        cells = set(table.cells(after))
        is_one_number = len(cells) == 1 and re.fullmatch(r"\d+(?:[.,]\d+)?", next(iter(cells)))
        return float(cells.pop().replace(",", ".")) if is_one_number else None

    def why_no_mark(self, entry: str) -> str | None:
        """Why nobody behind this unplayable entry gets the mark for that, so that the gradebook can say the same."""
        reasons = []
        for person in self._members[entry]:
            if given := self._given.get(person.line):
                reasons.append(f"the class list's own mark stays ({one_line(given, 20)})")
            elif doubt := self._doubt_about(person):
                reasons.append(doubt)
            else:
                return None
        return reasons[0] if reasons else None

    def _doubt_about(self, person: Listed) -> str | None:
        """Why someone who seems to have handed in nothing may have done so after all."""
        entry = self._matched.entries.get(person)
        if entry and _student_of(self._entries[entry]).files != {}:
            return None
        if self._matched.doubt:
            return self._matched.doubt
        if person.has_handed_in:
            return "the list says that they have handed something in, and the import has none of it"
        return None

    def content(self, grades: Sequence[Grade], absent_mark: float | None) -> bytes:
        """The file's bytes. The platforms read a decimal point, commas, and UTF-8 without a byte order mark."""
        by_entry = {grade.entry.name: grade for grade in grades}
        own_grades = {person: by_entry[entry] for person, entry in self._matched.entries.items()}
        marks = self._marks(own_grades, absent_mark)
        self._check_range(marks.values())
        rows = {row.line: row.cells + [""] * (len(self._headings) - len(row.cells)) for row in self._table.rows}
        kept, replaced = [], []
        for person, mark in marks.items():
            present = self._given.get(person.line, "")
            has_played = person in own_grades and own_grades[person].is_playable
            if present in _NOT_TO_BE_MARKED or (present and not has_played):
                kept.append(f"{_called(person)} ({present})")
                continue
            rows[person.line][self._column] = mark_text(mark)
            if present and not _is_the_mark(present, mark):
                replaced.append(f"{_called(person)} ({present})")
        _tell("The class list's own mark stays for", kept)
        _tell("The class list's own mark is replaced for", replaced)
        # What the platform reads back must not change. The rest is guarded against formulas, since students wrote it.
        first = self._first_column_read_back()
        body = [
            [Verbatim(cell) if at >= first or _NUMBER.fullmatch(cell) else cell for at, cell in enumerate(cells)]
            for cells in rows.values()
        ]
        return csv_text([self._headings, *body], line_end="\r\n").encode()

    def _marks(self, grades: Mapping[Listed, Grade], absent_mark: float | None) -> dict[Listed, float]:
        """Everyone's who gets one. Someone who seems to have handed in nothing does only if that is certain."""
        marks = {person: grade.mark for person, grade in grades.items()}
        marks |= dict.fromkeys(self._matched.others, absent_mark)
        unsure = defaultdict(list)
        for person, mark in marks.items():
            if mark is not None and (doubt := self._doubt_about(person)):
                marks[person] = None
                unsure[doubt].append(_called(person))
        for doubt, names in unsure.items():
            log.warning("No mark is filled in for %s, because %s", first_few(names, 20), doubt)
        others = [_called(person) for person in self._matched.others if marks[person] == absent_mark]
        _tell(f"Without an entry, these get {in_words(absent_mark)}:", others)
        return {person: mark for person, mark in marks.items() if mark is not None}

    def _check_range(self, marks: Iterable[float]) -> None:
        for mark in marks:
            if self._table.is_worksheet and not 0 <= mark <= (self._maximum or mark):
                top = f"{self._maximum:g}" if self._maximum else "MAXIMUM"
                raise InputError(
                    f"Moodle would skip the mark {mark_text(mark)} without a word, since it is out of range. "
                    f"Keep the marks within it, as in --mark 'max(0, min({top}, …))'"
                )

    def _first_column_read_back(self) -> int:
        """Moodle takes the last column as the teacher's comments, and Canvas takes all that follow the section."""
        if self._table.is_worksheet:
            return max(len(self._headings) - 1, self._column)
        if self._table.is_canvas_gradebook and "Section" in self._headings:
            return self._headings.index("Section") + 1
        return len(self._headings)


def _called(person: Listed) -> str:
    return person.name or person.id


def _tell(what: str, people: list[str]) -> None:
    if people:
        log.warning("%s %s", what, first_few(people, 20))


def _is_the_mark(cell: str, mark: float) -> bool:
    return cell.replace(",", ".") in (mark_text(mark), f"{mark:.2f}")


def mark_text(mark: float) -> str:
    return f"{mark:z.2f}".rstrip("0").rstrip(".")


def in_words(mark: float | None) -> str:
    return "no mark" if mark is None else f"the mark {mark_text(mark)}"


def _student_of(entry: Entry) -> Student:
    """One that was not imported is known by its name alone."""
    return entry.student or Student(platform="folders", key=entry.name, name=entry.name, id="")
