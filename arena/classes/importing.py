"""Turning a download into one entry for each student."""

import os
import re
from collections.abc import Iterable
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from arena.classes.class_folder import ClassFolder, open_class_folder
from arena.classes.class_list import with_class_list
from arena.classes.download import open_download
from arena.classes.platforms import PLATFORMS, Download, HandIn, read_download
from arena.classes.students import Student
from arena.classes.unpacking import DamagedDownload, examine, unpack_submission
from arena.classes.updating import conflicts, hashes_in, update
from arena.entrants.sizes import MAX_SIZE
from arena.entrants.submissions import name_problem, own_name
from arena.errors import InputError
from arena.game.finding import find_game
from arena.text import folded

MAX_STUDENTS = 5000

Change = Literal["new", "changed", "unchanged", "held back", "absent"]


class Imported(NamedTuple):
    bot: str
    student: str
    student_id: str
    late: bool | None
    change: Change
    """`absent` is for a student whom only an earlier download had."""
    problem: str | None
    """Why it cannot play, as far as its files show."""
    held_back_by: str | None


class Import(NamedTuple):
    platform: str
    entries: list[Imported]
    strays: list[str]


def import_download(
    download: Path,
    folder: Path,
    *,
    platform: str | None = None,
    class_list: Path | None = None,
    due: datetime | None = None,
    replace_corrections: bool = False,
    entry_size: int = MAX_SIZE,
) -> Import:
    """Bad input writes nothing. An interruption leaves each entry either as it was or wholly up to date."""
    if download.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{download} lies in {folder}, where it would be taken for an entry: choose another --out")
    with open_download(download, folder) as listing:
        found = read_download(listing, download.resolve().name, platform)
        found = with_class_list(found, class_list) if class_list else found
        if len(found.submissions) > MAX_STUDENTS:
            raise InputError(f"{download} passes the limit of {MAX_STUDENTS:,} students")
        if due:
            _mark_late(found, due)
        with open_class_folder(folder) as entries:
            importer = _Importer(entries, found.platform, entry_size, replace_corrections=replace_corrections)
            return Import(found.platform, importer.import_all(found.submissions), found.strays)


def _mark_late(download: Download, due: datetime) -> None:
    timed = [(each, each.time) for each in download.submissions if each.time]
    if not timed:
        raise InputError(
            f"--due needs the times of the submissions, and this download from {PLATFORMS[download.platform]} has "
            "none. Canvas marks late ones itself, and --class-list gives lateness for Moodle and times for GitHub"
        )
    for submission, time in timed:
        submission.late = time > (due.astimezone() if time.tzinfo else due.replace(tzinfo=None))


def problem_of(entry: Path, student: Student | None, found: str | None) -> str | None:
    """`found` is what is wrong with the entry's files. Until somebody changes them, the import may know better."""
    if found and student and student.problem and hashes_in(entry) == (student.files or {}):
        return student.problem
    return found


class _Importer:
    def __init__(self, entries: ClassFolder, platform: str, entry_size: int, *, replace_corrections: bool) -> None:
        self._entries = entries
        self._folder = entries.folder
        self._platform = platform
        self._entry_size = entry_size
        self._replace_corrections = replace_corrections
        self._students = dict(entries.students)

    def import_all(self, submissions: list[HandIn]) -> list[Imported]:
        named = self._name_entries(submissions)
        outcomes = {entry: self._import(entry, submission) for entry, submission in named.items()}
        self._entries.save(self._students)
        rows = []
        for entry, student in sorted(self._students.items()):
            change, held_back_by = outcomes.get(entry, ("absent", None))
            problem = problem_of(self._folder / entry, student, examine(self._folder / entry, self._entry_size).problem)
            rows.append(Imported(entry, student.name, student.id, student.late, change, problem, held_back_by))
        return rows

    def _name_entries(self, submissions: Iterable[HandIn]) -> dict[str, HandIn]:
        """A student keeps an entry's name for good, so that a namesake who comes later takes nobody's matches."""
        known = {each.key: entry for entry, each in self._students.items() if each.platform == self._platform}
        present = [name for path in self._folder.iterdir() for name in (path.name, own_name(path))]
        taken = set(map(folded, (*self._students, *present)))
        named = {}
        for submission in sorted(submissions, key=lambda each: (len(each.key), each.key)):
            entry = known.get(submission.key)
            if entry is None:
                entry = _free_name(submission.student, taken)
                taken.add(folded(entry))
                self._students[entry] = Student(
                    platform=self._platform, key=submission.key, name=submission.student, id=submission.student_id
                )
            named[entry] = submission
        return named

    def _import(self, name: str, submission: HandIn) -> tuple[Change, str | None]:
        entry, student = self._folder / name, self._students[name]
        # Canvas's and GitHub's downloads have no real names, so they never replace one from a class list.
        if submission.is_in_class_list or (submission.is_in_download and self._platform not in ("canvas", "github")):
            student = self._students[name] = replace(student, name=submission.student)
        is_new = student.files is None or not os.path.lexists(entry)
        if student.files and not submission.is_in_download:
            return "absent", None
        with self._entries.scratch() as scratch:
            try:
                source, problem = unpack_submission(submission, name, Path(scratch), self._entry_size)
            except DamagedDownload as damage:
                problem = f"its files cannot be read from the download ({damage})"
                if not is_new:
                    return "held back", problem
                (source := Path(scratch, "empty")).mkdir()
            imported, new = {} if is_new else student.files or {}, hashes_in(source)
            is_changed = is_new or new != imported
            late = student.late if submission.late is None and not is_changed else submission.late
            updated = replace(student, late=late, files=new, problem=problem, has_newer_files=False)
            if is_changed and (obstacle := self._update(name, source, imported, updated)):
                self._students[name] = replace(student, has_newer_files=True)
                return "held back", obstacle
        self._students[name] = updated
        return "new" if is_new else "changed" if is_changed else "unchanged", None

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


def _free_name(student: str, taken: set[str]) -> str:
    """The student's name, as far as it can be a folder's on any system and an argument of `arena run`."""
    letters = "".join(char if char.isprintable() else " " for char in student)
    stem = " ".join(re.sub(r'[/\\:*?"<>|@]|\.(?=ya?ml\W*$)', " ", letters, flags=re.IGNORECASE).split())
    stem = stem[:60].encode()[:150].decode(errors="ignore").lstrip(".- ").rstrip(". ") or "student"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    house_bots = find_game().parts.house_bots
    return next(name for name in names if folded(name) not in taken and not name_problem(name, house_bots))
