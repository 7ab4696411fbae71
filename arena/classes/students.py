"""What `arena import` keeps about each student, beside the entries. Every later release must read this file."""

import fcntl
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec

from arena.entrants.imported import STUDENTS_FILE
from arena.errors import InputError

_FORMAT = 1


class Student(msgspec.Struct, frozen=True, kw_only=True):
    """One student or group."""

    platform: str
    key: str
    name: str
    id: str
    late: bool | None = None
    """None if the download does not say."""
    files: dict[str, str] | None = None
    """The hash of each file as it was imported, by its path in the entry. None until the first import has ended."""
    problem: str | None = None
    """Why those files are not what was handed in, or hold no code."""
    has_newer_files: bool = False
    """Whether a later submission was held back, because it would have replaced the organiser's correction."""


class _File(msgspec.Struct):
    format: int
    entries: dict[str, Student]


def read_students(folder: Path) -> dict[str, Student]:
    """By the name of their entry in `folder`. Empty if nothing was imported there."""
    path = folder / STUDENTS_FILE
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > _FORMAT:
            raise InputError(f"{path} was written by a newer Scopa Arena: upgrade to read it")
        students = msgspec.convert(stored, _File).entries
        for entry, student in students.items():
            if "/" in entry or entry[:1] in "." or any({"", ".."} & {*name.split("/")} for name in student.files or ()):
                raise ValueError(f"{entry!r} names a path outside its folder")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({error}): restore it, or import into a new folder") from None
    return students


def write_students(folder: Path, students: Mapping[str, Student]) -> None:
    path = folder / STUDENTS_FILE
    draft = path.with_suffix(".new")
    draft.write_text(json.dumps(msgspec.to_builtins(_File(_FORMAT, dict(students))), indent=1))
    draft.replace(path)


@contextmanager
def locked(folder: Path) -> Iterator[Path]:
    """Take `folder` for one import, creating it if need be. Gives its hidden part, which only its owner can read."""
    hidden = (folder / STUDENTS_FILE).parent
    try:
        hidden.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (hidden / "lock").open("a")
    except OSError as error:
        raise InputError(f"cannot write entries to {folder}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{folder} is in use by another import: wait for it") from None
        yield hidden
