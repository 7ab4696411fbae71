"""Knowing an entry that lies in a folder which `arena import` filled."""

import os
from pathlib import Path

STUDENTS_FILE = Path(".arena-import", "students.json")
"""From that folder. It is hidden, so FOLDER/* does not match it and no bot's snapshot holds it."""


def is_imported(entry: Path) -> bool:
    return os.path.isfile(entry.parent / STUDENTS_FILE)  # noqa: PTH113 - Path's raises without permission
