"""What `arena import` keeps about each student, beside the entries. Every later release must read these files.

students.json is written when an import begins and when it ends. In between, each entry changes on its own: its new
folder is built in staged/, its student is noted in pending/, and one rename puts the folder in its place. So a note
counts from the moment that its staged folder is gone, and the record agrees with the entries wherever an import stops.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena.entrants.sources import STUDENTS_FILE
from arena.errors import InputError
from arena.files.atomic import write_private
from arena.files.permissions import make_private_folder

HIDDEN = STUDENTS_FILE.parent
STAGED = HIDDEN / "staged"
PENDING = HIDDEN / "pending"
_FORMAT = 1


class Member(msgspec.Struct, frozen=True):
    """One of the people behind an entry."""

    name: str
    ids: tuple[str, ...]
    """Whatever tells them from the others: a number, a username, an email address."""


class Student(msgspec.Struct, frozen=True, kw_only=True):
    """One student or group."""

    platform: str
    key: str
    """Tells them from the others in one download. Some platforms give another in the next."""
    name: str
    id: str
    label: str = ""
    """The name as the download gave it, if a class list has given another."""
    is_anonymous: bool = False
    members: tuple[Member, ...] = ()
    uploads: tuple[str, ...] = ()
    """Canvas's numbers for the files, which stay the same when its id for the student does not."""
    successor: str | None = None
    """The entry that its students now belong to."""
    is_draft: bool = False
    late: bool | None = None
    """None if the download does not say."""
    files: dict[str, str] | None = None
    """The hash of each file as it was imported, by its path in the entry. None until its first import has ended."""
    problem: str | None = None
    """Why those files are not what was handed in, or hold no code."""
    has_newer_files: bool = False
    """Whether the entry lacks what they last handed in, for a reason that the organiser can mend."""

    @property
    def name_in_download(self) -> str:
        return self.label or self.name

    @property
    def member_ids(self) -> set[str]:
        return {each.casefold() for member in self.members for each in member.ids}


def is_retired(entry: Path, student: Student | None) -> bool:
    """Whether its students have joined another entry, and the organiser has not put this one back."""
    return bool(student and student.successor) and not os.path.lexists(entry)


class _File(msgspec.Struct):
    format: int
    entries: dict[str, Student]


def read_students(folder: Path) -> dict[str, Student]:
    """By the name of their entry in `folder`. Empty if nothing was imported there."""
    moved_in: dict[str, Student] = {}
    for entry in noted_entries(folder):  # first, because an import that ends meanwhile moves them into students.json
        if not (folder / STAGED / entry).exists():
            moved_in |= _read(folder / PENDING / entry)
    return _read(folder / STUDENTS_FILE) | moved_in


def noted_entries(folder: Path) -> list[str]:
    """Those whose new folder an unfinished import has built, whether or not that is in its place yet."""
    return [path.name for path in (folder / PENDING).glob("[!.]*")]


def _read(path: Path) -> dict[str, Student]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > _FORMAT:
            raise InputError(f"{path} was written by a newer Scopa Arena: upgrade to read it")
        students = msgspec.convert(stored, _File).entries
        for entry, student in students.items():
            parts = {part for name in student.files or () for part in name.split("/")}
            if not entry or entry.startswith(".") or "/" in entry or parts & {"", ".."}:
                raise ValueError(f"{entry!r} names a path outside its folder")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({error}): restore it, or import into a new folder") from None
    return {entry: _with_anonymity(student) for entry, student in students.items()}


def _with_anonymity(student: Student) -> Student:
    """Work out `is_anonymous`, which release 1.1 did not record."""
    if student.platform == "moodle" and student.name == "Participant":
        return replace(student, is_anonymous=True)
    return replace(student, is_anonymous=student.key.startswith("anon_")) if student.platform == "canvas" else student


def write_students(folder: Path, students: Mapping[str, Student]) -> None:
    _write(folder / STUDENTS_FILE, students)


def note_student(folder: Path, entry: str, student: Student) -> None:
    """Record the student as they will be once the entry's staged folder is in its place."""
    make_private_folder(folder / PENDING)
    _write(folder / PENDING / entry, {entry: student})


def _write(path: Path, students: Mapping[str, Student]) -> None:
    write_private(path, json.dumps(msgspec.to_builtins(_File(_FORMAT, dict(students))), indent=1).encode())
