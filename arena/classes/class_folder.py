"""A folder of imported entries while one import has it. `students` tells how it survives an interruption."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from arena.classes.students import (
    HIDDEN,
    PENDING,
    STAGED,
    Student,
    note_student,
    noted_entries,
    read_students,
    write_students,
)
from arena.errors import InputError
from arena.files.locks import locked
from arena.files.permissions import claim_folder, make_private_folder, tighten

REPLACED = HIDDEN / "replaced"
"""Each entry as it was before an import changed or retired it."""
_SCRATCH = "unpacking-"


class ClassFolder:
    """The entries and the record of their students, which change together."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        read_students(folder)  # a damaged or newer record is refused before anything moves
        self._finish_moves()
        self.students = read_students(folder)
        """As the import found them."""
        claim_folder(folder, [folder / HIDDEN, *(folder / name for name in self.students)])
        self.save(self.students)

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        """A private temporary folder on the entries' own drive."""
        return tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=self.folder / HIDDEN)

    @contextmanager
    def changing(self, name: str, student: Student) -> Iterator[Path]:
        """Give a copy of the entry to change, and then put that in its place, with `student` as its record."""
        entry, staged = self.folder / name, self.folder / STAGED / name
        make_private_folder(staged)
        if entry.exists():
            shutil.copytree(entry, staged, symlinks=True, dirs_exist_ok=True)
            tighten([staged])  # it was given the entry's permissions
        yield staged
        note_student(self.folder, name, student)
        try:
            if entry.exists() and any(entry.iterdir()):
                entry.rename(self._place_for_replaced(name))
            staged.replace(entry)
        except BaseException:
            self._finish_moves()  # so that Ctrl-C leaves no entry missing
            raise

    def retire(self, name: str) -> None:
        """Take an entry out of play, and keep its files."""
        (self.folder / name).rename(self._place_for_replaced(name))

    def save(self, students: Mapping[str, Student]) -> None:
        """Record everyone at once, and remove what this import or an interrupted one no longer needs."""
        write_students(self.folder, students)
        # The notes go first: one whose staged folder is gone would count.
        for left in (self.folder / PENDING, self.folder / STAGED, *(self.folder / HIDDEN).glob(f"{_SCRATCH}*")):
            if left.exists():
                shutil.rmtree(left)

    def _finish_moves(self) -> None:
        """Put in place any finished folder whose entry has already made way for it, or is new."""
        for name in noted_entries(self.folder):
            staged = self.folder / STAGED / name
            if staged.exists() and not os.path.lexists(self.folder / name):
                staged.rename(self.folder / name)

    def _place_for_replaced(self, name: str) -> Path:
        copies = self.folder / REPLACED / name
        make_private_folder(copies)
        return next(place for number in count(1) if not os.path.lexists(place := copies / str(number)))


@contextmanager
def open_class_folder(folder: Path) -> Iterator[ClassFolder]:
    """Take `folder` for one import, creating it if need be."""
    refusal = f"{folder} is in use by another import: wait for it"
    with ExitStack() as stack:
        try:
            claim_folder(folder, [])
            make_private_folder(folder / HIDDEN)
            stack.enter_context(locked(folder / HIDDEN / "lock", refusal=refusal))
        except OSError as error:
            raise InputError(f"cannot write entries to {folder}: {error.strerror}") from None
        yield ClassFolder(folder)
