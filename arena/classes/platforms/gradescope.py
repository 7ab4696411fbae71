"""Gradescope's export of an assignment: a numbered folder for each submission, and a file that says whose each is."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO

import yaml

from arena.classes.download import Listing, own_files
from arena.classes.names import tidy
from arena.classes.platforms.hand_in import HandIn, Top, named
from arena.classes.students import Member, Student
from arena.errors import InputError
from arena.text import one_line

METADATA = "submission_metadata.yml"
NAME = re.compile(r"submission_\d+")
_MAX_DEPTH = 200
_MAX_EVENTS = 20_000_000
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read(top: Top) -> Iterator[HandIn]:
    if METADATA not in top:
        raise InputError(f"the export lacks {METADATA}, which says whose each submission is")
    submitters, times = _read_metadata(top[METADATA])
    for name, members in submitters.items():
        student = Student(
            platform="gradescope",
            key=name.removeprefix("submission_"),
            name=" & ".join(member.name for member in members),
            id=" & ".join(member.ids[0] for member in members if member.ids),
            members=tuple(members),
        )
        if name in top:
            yield HandIn(student, [name], own_files(named(top[name], None)), times.get(name))
        else:
            yield HandIn(student, [])


def _read_metadata(paths: Listing) -> tuple[dict[str, list[Member]], dict[str, datetime]]:
    people: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    times = {}
    try:
        (opener,) = filter(None, paths.values())
        with opener() as file:
            for path, value in _values(file):
                match [key.removeprefix(":") for key in path]:  # Ruby writes its symbols with a colon
                    case [submission, "submitters", number, key]:
                        people[submission, number][key] = "" if value in ("~", "null") else tidy(value)
                    case [submission, "created_at"] if value:
                        time = datetime.fromisoformat(re.sub(r" (?=Z|[+-]\d)", "", value))
                        times[submission] = time if time.tzinfo else time.replace(tzinfo=UTC)
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(f"{METADATA} cannot be read ({one_line(str(error))}): export the submissions again") from None
    # Students may type their own id, so several may have one such as N/A.
    owners = defaultdict(set)
    for person in people.values():
        owners[person.get("sid", "").casefold()].add(person.get("email") or person.get("name"))
    submitters = defaultdict(list)
    for (submission, _), person in people.items():
        keys = ("sid", "email") if len(owners[person.get("sid", "").casefold()]) == 1 else ("email",)
        ids = tuple(person[key] for key in keys if person.get(key))
        submitters[submission].append(Member(person.get("name") or next(iter(ids), submission), ids))
    return dict(submitters), times


def _values(file: IO[bytes]) -> Iterator[tuple[list[str], str]]:
    """Each value near the top as text, with the keys and list positions that lead to it.

    The file also holds all that the autograder ever printed, so it is read as a stream and never built.
    """
    levels: list[_Level] = []
    for number, event in enumerate(yaml.parse(file, _Loader)):
        if len(levels) > _MAX_DEPTH or number > _MAX_EVENTS:
            raise ValueError("it is too large or too deeply nested")
        if isinstance(event, yaml.CollectionEndEvent):
            levels.pop()
        elif isinstance(event, yaml.NodeEvent):
            is_value = bool(levels) and levels[-1].advance(getattr(event, "value", ""))
            if isinstance(event, yaml.CollectionStartEvent):
                levels.append(_Level(isinstance(event, yaml.MappingStartEvent)))
            elif isinstance(event, yaml.ScalarEvent) and is_value and len(levels) <= 4:
                is_binary = (event.tag or "").endswith("binary")
                text = base64.b64decode(event.value).decode(errors="replace") if is_binary else event.value
                yield [level.key for level in levels], text


@dataclass
class _Level:
    """A mapping or a list that is being read."""

    is_mapping: bool
    key: str = ""
    seen: int = 0

    def advance(self, text: str) -> bool:
        """Take its next item, and tell whether that is a value and not a key."""
        self.seen += 1
        if not self.is_mapping:
            self.key = str(self.seen)
        elif self.seen % 2:
            self.key = text
            return False
        return True
