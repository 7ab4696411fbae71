"""Looking for damage in the bulky tables, as far as a reader is about to read them."""

import sqlite3
from pathlib import Path

from arena.store.formats import FORMAT_VERSION, format_of
from arena.store.opening import damage_in, damaged, lost_rows

_STRETCH = 128
"""How many rotations are checked together when single matches are read."""


class Checks:
    """A reader's checks. Each raises `InputError` if it finds damage, and does its work only once."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self._path = path
        self._has_unchecked_matches = True
        self._has_unchecked_notes = format_of(connection) == FORMAT_VERSION  # earlier formats have none
        self._whole_stretches: set[int] = set()

    def all_matches(self) -> None:
        if self._has_unchecked_matches:
            self._refuse(lost_rows(self._connection))
            self._has_unchecked_matches = False

    def around(self, rotation: int) -> None:
        """Check one rotation.

        Damage to the end of a row shows only in the loss of the row beside it, so those are checked too.
        """
        middle = rotation // _STRETCH
        for stretch in (middle - 1, middle, middle + 1):
            if self._has_unchecked_matches and stretch not in self._whole_stretches:
                self._refuse(lost_rows(self._connection, stretch * _STRETCH, (stretch + 1) * _STRETCH - 1))
                self._whole_stretches.add(stretch)

    def notes(self) -> None:
        if self._has_unchecked_notes:
            self._refuse(damage_in(self._connection, self._path, ["quick_check(notes)"]))
            self._has_unchecked_notes = False

    def _refuse(self, damage: str | None) -> None:
        if damage:
            raise damaged(self._path.parent, damage)
