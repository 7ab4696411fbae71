"""How each course platform names what a student handed in."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from arena.classes.canvas_names import original_names
from arena.classes.download import GIT, Listing, below, own_files
from arena.entrants.archives import Opener, Parts
from arena.entrants.sizes import MAX_DEPTH
from arena.errors import InputError

# NAME_ID_assignsubmission_PLUGIN is a folder, or is followed by _FILE. The default group has no id.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?", re.S)
# NAME[_LATE]_ID_UPLOAD_FILE, or _text.html or _link.html after the id. Anonymous grading has anon_CODE as its id.
# A group's name may end in a number, as in team_1, which is known by the two longer numbers after it.
_CANVAS = re.compile(
    r"(?:(?P<name>.*?(?:_\d\d?(?=_\d{3,}_(?:\d{3,}_|text\.html|link\.html)))?)_)??"
    r"(?P<late>LATE_|late_)?(?P<id>anon_[A-Za-z0-9]+|\d+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?P<text>(?:text|link)\.html))",
    re.S,
)
# ASSIGNMENT_USERNAME_attempt_TIME_FILE, and a receipt that ends in TIME.txt. Any word may stand for "attempt".
_BLACKBOARD = re.compile(r"(?P<who>.+?_.+?)_[^_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.S)
_LONGEST_NAME = 1000
_LONGEST_RECEIPT = 1 << 20


@dataclass
class HandIn:
    """What one student or group handed in."""

    key: str
    """Tells them from the others, and is the same in every download."""
    student: str
    student_id: str
    late: bool | None = None
    time: datetime | None = None
    files: dict[Parts, Opener] = field(default_factory=dict)
    is_text_only: bool = False
    """Whether its files are just what was typed into the platform's text box."""
    is_in_download: bool = True
    is_in_class_list: bool = False


class Download(NamedTuple):
    platform: str
    submissions: list[HandIn]
    strays: list[str]
    """The names that belong to nobody."""


def read_download(listing: Listing, name: str, platform: str | None) -> Download:
    """Find the platform, unless it is given. Folders that only wrap the submissions are passed through."""
    label, strays = name, []
    for _ in range(MAX_DEPTH):
        top = _by_top_name(listing)
        folders = [each for each, paths in top.items() if paths.get((each,)) is None]
        owned = {each: _names_of(each, top, folders, name) for each in ([platform] if platform else _RECOGNISED)}
        best = max(owned, key=lambda each: len(owned[each]))
        is_wrapper = len(folders) == 1 and ((best == "folders" and len(top) == 1) or not owned[best])
        if is_wrapper:
            strays += [each for each in top if each not in folders]
            listing, name = below(listing, folders[0]), folders[0]
        elif owned[best]:
            submissions = list(_READERS[best]({each: top[each] for each in owned[best]}, name))
            for key, times in Counter(each.key for each in submissions).items():
                if times > 1:
                    raise InputError(f"{label} has {times} submissions with the id {key!r}: import one assignment's")
            return Download(best, submissions, [*strays, *sorted(top.keys() - set(owned[best]))])
    example = f", such as {min(listing)[0]!r}," if listing else ""
    raise InputError(
        f"the names in {label}{example} are not those of a download from "
        f"{PLATFORMS[platform] if platform else 'Moodle, Canvas, Blackboard or GitHub Classroom'}. "
        "If it holds one folder or file for each student, add --platform folders"
    )


Top = dict[str, Listing]
"""The paths under each name at the top of a download."""


def _by_top_name(listing: Listing) -> Top:
    top: Top = defaultdict(dict)
    for parts, opener in listing.items():
        top[parts[0]][parts] = opener
    return top


def _names_of(platform: str, top: Top, folders: list[str], download: str) -> list[str]:
    """Those of the top names that this platform would give."""
    if platform == "folders":
        return list(top)
    if platform == "github":
        has_clones = any((folder, GIT) in top[folder] for folder in folders)
        is_wrapper = len(folders) == 1 and folders[0].endswith("-submissions")
        return folders if not is_wrapper and (has_clones or _assignment_prefix(folders, download)) else []
    pattern = {"moodle": _MOODLE, "blackboard": _BLACKBOARD, "canvas": _CANVAS}[platform]
    return [name for name in top if len(name) <= _LONGEST_NAME and pattern.fullmatch(name)]


def _named(paths: Listing, name: str | None) -> Listing:
    """Under the name that the student gave. With none, a folder's contents take its place."""
    start = (name,) if name else ()
    return {(*start, *parts[1:]): opener for parts, opener in paths.items() if start or parts[1:]}


def _file_name(name: str | None) -> str | None:
    """A student chose it, so it may hold anything."""
    last = re.split(r"[/\\\0]", name or "")[-1]
    return last if last.strip(".") else None


def _text(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _moodle(top: Top, _download: str) -> Iterator[HandIn]:
    students: dict[tuple[str, str], tuple[Listing, Listing]] = defaultdict(lambda: ({}, {}))
    for name, paths in top.items():
        match = _MOODLE.fullmatch(name)
        assert match
        is_text = match["plugin"] in ("onlinetext", "comments")
        students[_text(match["name"]), match["id"] or ""][is_text].update(_named(paths, _file_name(match["file"])))
    for (student, number), (uploaded, typed) in students.items():
        files = own_files(uploaded)
        text = {} if files else own_files(typed)
        yield HandIn(number or student, student, number, files=files or text, is_text_only=bool(text))


def _canvas(top: Top, _download: str) -> Iterator[HandIn]:
    students = defaultdict(list)
    for match in filter(None, map(_CANVAS.fullmatch, top)):
        students[match["id"]].append(match)
    for number, matches in students.items():
        uploads = sorted((match for match in matches if match["upload"]), key=lambda match: int(match["upload"]))
        named = [_named(top[each[0]], _file_name(each["file"] or each["text"])) for each in uploads or matches]
        files = original_names([file for paths in named for file in own_files(paths).items()])
        is_late = any(match["late"] for match in matches)
        student = _text(matches[0]["name"] or number)
        yield HandIn(number, student, number, is_late, files=files, is_text_only=not uploads)


def _blackboard(top: Top, _download: str) -> Iterator[HandIn]:
    students: dict[str, dict[str, list[re.Match[str]]]] = defaultdict(lambda: defaultdict(list))
    for match in filter(None, map(_BLACKBOARD.fullmatch, top)):
        students[match["who"]][match["time"]].append(match)
    shared = os.path.commonprefix(list(students)).rfind("_") + 1  # noqa: RUF071
    for who, attempts in students.items():
        # A last attempt with only a comment does not take back the files.
        time = max(attempts, key=lambda time: (any(match["file"] for match in attempts[time]), time))
        receipt = next((_receipt(top[match[0]]) for match in attempts[time] if not match["file"]), [])
        student, assignment = [*receipt, "", ""][:2]
        named = re.fullmatch(r"(.*) \(([^()]*)\)", student[:400])
        student, username = named.groups() if named else (student, "")
        if not username or not who.endswith(f"_{username}"):
            username = who.removeprefix(f"{assignment}_") if who.startswith(f"{assignment}_") else who[shared:]
        # Blackboard rewrites odd characters in a file's name, and the receipt gives the original on the line before.
        originals = dict(zip(receipt[1:], receipt, strict=False))
        paths: Listing = {}
        for match in attempts[time]:
            if match["file"]:
                paths |= _named(top[match[0]], _file_name(originals.get(match[0])) or _file_name(match["file"]))
        submission = HandIn(_text(username), _text(student or username), _text(username), files=own_files(paths))
        with suppress(ValueError):
            submission.time = datetime.strptime(time, "%Y-%m-%d-%H-%M-%S")
        yield submission


def _receipt(paths: Listing) -> list[str]:
    """The values of its `label: value` lines, whose labels are in the course's language. The name comes first."""
    try:
        (opener,) = filter(None, paths.values())
        with opener() as file:
            text: str = file.read(_LONGEST_RECEIPT).decode("utf-8-sig", errors="replace")
    except Exception:  # each decompressor has errors of its own, and the file names say enough
        return []
    return [line.partition(":")[2].strip() for line in text.splitlines() if ":" in line]


def _assignment_prefix(repositories: list[str], download: str) -> str:
    """`gh classroom clone student-repos` makes ASSIGNMENT-submissions/ASSIGNMENT-LOGIN."""
    named = re.match(r"(.+-)submissions", download)
    if named and any(name.startswith(named[1]) for name in repositories):
        return named[1]
    shared = os.path.commonprefix(repositories) if len(repositories) > 1 else ""  # noqa: RUF071
    return shared[: shared.rfind("-") + 1]


def _github(top: Top, download: str) -> Iterator[HandIn]:
    prefix = _assignment_prefix(list(top), download)
    for repository, paths in top.items():
        login = _text(repository.removeprefix(prefix) or repository)
        yield HandIn(_text(repository), login, login, files=own_files(_named(paths, None)))


def _folders(top: Top, _download: str) -> Iterator[HandIn]:
    students: dict[str, Listing] = defaultdict(dict)
    for name, paths in top.items():
        is_file = bool(paths.get((name,)))
        student = re.sub(r"(?:\.tar)?\.\w+$", "", name) if is_file else name
        students[_text(student)] |= _named(paths, name if is_file else None)
    return (HandIn(student, student, "", files=own_files(paths)) for student, paths in students.items())


_READERS: dict[str, Callable[[Top, str], Iterator[HandIn]]] = {
    "moodle": _moodle,
    "blackboard": _blackboard,
    "canvas": _canvas,
    "github": _github,
    "folders": _folders,
}
_RECOGNISED = ("moodle", "blackboard", "canvas", "github")
PLATFORMS = {
    "moodle": "Moodle",
    "canvas": "Canvas",
    "blackboard": "Blackboard",
    "github": "GitHub Classroom",
    "folders": "a folder for each student",
}
