"""Blackboard's download of an assignment, which has every attempt, each with a receipt."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from arena.classes.download import Listing, own_files
from arena.classes.names import tidy
from arena.classes.platforms.hand_in import HandIn, Top, named
from arena.classes.students import Student

# ASSIGNMENT_USERNAME_attempt_TIME_FILE, and a receipt that ends in TIME.txt. Any word may stand for "attempt".
NAME = re.compile(r"(?P<who>.+?_.+?)_[^_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.S)
_LONGEST_RECEIPT = 1 << 20


def read(top: Top) -> Iterator[HandIn]:
    students: dict[str, dict[str, list[re.Match[str]]]] = defaultdict(lambda: defaultdict(list))
    for match in filter(None, map(NAME.fullmatch, top)):
        students[match["who"]][match["time"]].append(match)
    shared = os.path.commonprefix(list(students)).rfind("_") + 1  # noqa: RUF071
    for who, attempts in students.items():
        # A last attempt with only a comment does not take back the files.
        time = max(attempts, key=lambda time: (any(match["file"] for match in attempts[time]), time))
        receipt = next((_receipt(top[match[0]]) for match in attempts[time] if not match["file"]), [])
        name, assignment = [*receipt, "", ""][:2]
        with_username = re.fullmatch(r"(.*) \(([^()]*)\)", name[:400])
        name, username = with_username.groups() if with_username else (name, "")
        if not username or not who.endswith(f"_{username}"):
            username = who.removeprefix(f"{assignment}_") if who.startswith(f"{assignment}_") else who[shared:]
        # Blackboard rewrites odd characters in a file's name, and the receipt gives the original on the line before.
        originals = dict(zip(receipt[1:], receipt, strict=False))
        paths: Listing = {}
        for match in attempts[time]:
            if match["file"]:
                paths |= named(top[match[0]], originals.get(match[0])) or named(top[match[0]], match["file"])
        student = Student(platform="blackboard", key=tidy(username), name=tidy(name or username), id=tidy(username))
        hand_in = HandIn(student, [match[0] for each in attempts.values() for match in each], own_files(paths))
        with suppress(ValueError):
            hand_in.time = datetime.strptime(time, "%Y-%m-%d-%H-%M-%S")
        yield hand_in


def _receipt(paths: Listing) -> list[str]:
    """The values of its `label: value` lines, whose labels are in the course's language. The name comes first."""
    try:
        (opener,) = filter(None, paths.values())
        with opener() as file:
            text: str = file.read(_LONGEST_RECEIPT).decode("utf-8-sig", errors="replace")
    except Exception:  # each decompressor has errors of its own, and the file names say enough
        return []
    return [line.partition(":")[2].strip() for line in text.splitlines() if ":" in line]
