"""Turning a download into one entry for each student."""

import os
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from arena.classes.class_folder import ClassFolder, open_class_folder
from arena.classes.class_list import ClassList
from arena.classes.download import open_download
from arena.classes.platforms import PLATFORMS, Download, read_download
from arena.classes.platforms.hand_in import HandIn
from arena.classes.recognising import NO_ANSWERS, Answers
from arena.classes.roll import Roll
from arena.classes.students import Student, is_retired, read_students
from arena.classes.unpacking import NotTaken, examine, unpack_submission
from arena.classes.updating import conflicts, hashes_in, update
from arena.entrants.sizes import MAX_SIZE
from arena.entrants.submissions import own_name
from arena.errors import InputError

MAX_STUDENTS = 5000

Change = Literal["new", "changed", "unchanged", "held back", "absent", "merged"]


class Imported(NamedTuple):
    bot: str
    student: str
    student_id: str
    late: bool | None
    change: Change
    """`absent` is for a student whom only an earlier download had, and `merged` for one who has joined a group."""
    problem: str | None
    """Why it cannot play, as far as its files show."""
    held_back_by: str | None
    draft: bool
    former_id: str | None
    """The id that it had before this import, if that was another."""
    successor: str | None


class Import(NamedTuple):
    platform: str
    entries: list[Imported]
    strays: list[str]


def import_download(
    download: Path,
    folder: Path,
    answers: Answers = NO_ANSWERS,
    *,
    platform: str | None = None,
    class_list: ClassList | None = None,
    due: datetime | None = None,
    replace_corrections: bool = False,
    entry_size: int = MAX_SIZE,
) -> Import:
    """Make or update each student's entry in `folder`.

    Bad input writes nothing. An interruption leaves each entry either as it was or wholly up to date.
    """
    if download.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{download} lies in {folder}, where it would be taken for an entry: choose another --out")
    with open_download(download, folder) as listing:
        listed_ids = set(class_list.cells(class_list.columns.get("id"))) if class_list else set()
        found = read_download(listing, download.resolve().name, platform, listed_ids)
        _check_size(download, len(found.hand_ins))
        if due:
            _mark_late(found, due)

        def call_the_roll(known: Mapping[str, Student]) -> Roll:
            present = [name for path in folder.glob("*") for name in (path.name, own_name(path))]
            roll = Roll(found.hand_ins, known, present, class_list, answers, entry_size)
            _check_size(download, len(roll.hand_ins))
            _check_locale(roll.hand_ins)
            return roll

        # A new folder is made only once the input is known to be good.
        roll = None if folder.is_dir() and read_students(folder) else call_the_roll({})
        with open_class_folder(folder) as entries:
            if roll is None or entries.students:
                roll = call_the_roll(entries.students)
            importer = _Importer(entries, roll, entry_size, replace_corrections=replace_corrections)
            return Import(found.platform, importer.import_all(), found.strays)


def _check_size(download: Path, students: int) -> None:
    if students > MAX_STUDENTS:
        raise InputError(f"{download} passes the limit of {MAX_STUDENTS:,} students")


def _check_locale(entries: Iterable[str]) -> None:
    try:
        os.fsencode("".join(entries))
    except UnicodeEncodeError:
        raise InputError("this locale cannot spell the students' names in their folders: set PYTHONUTF8=1") from None


def _mark_late(download: Download, due: datetime) -> None:
    timed = [(each, each.time) for each in download.hand_ins if each.time]
    if not timed:
        raise InputError(
            f"--due needs the times of the submissions, and this download from {PLATFORMS[download.platform]} gives "
            "none. Canvas marks late ones itself, and --class-list gives lateness for Moodle"
        )
    for hand_in, time in timed:
        is_late = time > (due.astimezone() if time.tzinfo else due.replace(tzinfo=None))
        hand_in.student = replace(hand_in.student, late=is_late)


def problem_of(entry: Path, student: Student | None, found: str | None) -> str | None:
    """Why an entry cannot play. `found` is what its files show, but until they change, the import may know better."""
    if found and student and student.problem and hashes_in(entry) == (student.files or {}):
        return student.problem
    return found


class _Importer:
    def __init__(self, entries: ClassFolder, roll: Roll, entry_size: int, *, replace_corrections: bool) -> None:
        self._entries = entries
        self._folder = entries.folder
        self._hand_ins = roll.hand_ins
        self._students = dict(roll.students)
        self._entry_size = entry_size
        self._replace_corrections = replace_corrections

    def import_all(self) -> list[Imported]:
        outcomes = {entry: self._import(entry, hand_in) for entry, hand_in in self._hand_ins.items()}
        for entry, student in self._students.items():
            before = self._entries.students.get(entry)
            if student.successor and not (before and before.successor):
                outcomes[entry] = "merged", None
                if os.path.lexists(self._folder / entry):
                    self._entries.retire(entry)
            elif not is_retired(self._folder / entry, student):
                outcomes.setdefault(entry, ("absent", None))
        self._entries.save(self._students)
        return [self._row(entry, *outcomes[entry]) for entry in sorted(outcomes)]

    def _row(self, entry: str, change: Change, held_back_by: str | None) -> Imported:
        student, before = self._students[entry], self._entries.students.get(entry)
        found = None if change == "merged" else examine(self._folder / entry, self._entry_size).problem
        return Imported(
            bot=entry,
            student=student.name,
            student_id=student.id,
            late=student.late,
            change=change,
            problem=problem_of(self._folder / entry, student, found),
            held_back_by=held_back_by,
            draft=student.is_draft,
            former_id=before.id if before and before.files and before.id not in ("", student.id) else None,
            successor=student.successor,
        )

    def _import(self, name: str, hand_in: HandIn) -> tuple[Change, str | None]:
        entry, student = self._folder / name, self._students[name]
        is_new = student.files is None or not os.path.lexists(entry)
        if student.files and not hand_in.sources:
            return "absent", None
        with self._entries.scratch() as scratch:
            is_taken = True
            try:
                source, problem = unpack_submission(hand_in, name, Path(scratch), self._entry_size)
            except NotTaken as cause:
                if student.files and not is_new:
                    return self._hold_back(name, str(cause))
                source, problem, is_taken = Path(scratch, "empty"), str(cause), False
                source.mkdir()
            imported = {} if is_new else student.files or {}
            new = hashes_in(source)
            is_changed = is_new or new != imported
            # What an earlier class list or --due said still holds for the same files.
            late = student.late if hand_in.student.late is None and not is_changed else hand_in.student.late
            is_draft = hand_in.student.is_draft or (student.is_draft and not is_changed)
            updated = replace(
                student, late=late, is_draft=is_draft, files=new, problem=problem, has_newer_files=not is_taken
            )
            if is_changed and (obstacle := self._update(name, source, imported, updated)):
                return self._hold_back(name, obstacle)
        self._students[name] = updated
        if is_new:
            return "new", None
        return ("changed" if is_changed else "unchanged"), None

    def _hold_back(self, name: str, cause: str) -> tuple[Change, str]:
        self._students[name] = replace(self._students[name], has_newer_files=True)
        return "held back", cause

    def _update(self, name: str, source: Path, imported: dict[str, str], student: Student) -> str | None:
        """Give the entry the student's files from `source`. Returns what stands in the way, if anything does."""
        entry, new = self._folder / name, student.files or {}
        if entry.is_symlink() or entry.is_file():
            return "the entry is no longer a folder: move it away to take the new files"
        in_the_way = conflicts(imported, hashes_in(entry), new)
        if in_the_way and not self._replace_corrections:
            return f"you have changed {', '.join(in_the_way[:4])}; --replace takes the new files, and copies yours"
        with self._entries.changing(name, student) as copy:
            update(copy, source, imported, new, in_the_way)
        return None
