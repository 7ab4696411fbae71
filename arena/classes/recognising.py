"""Telling which earlier entry each hand-in continues, although a platform's ids may change between downloads."""

import shlex
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from arena.classes.names import could_be, spellings, squashed, tidy
from arena.classes.platforms.hand_in import HandIn
from arena.classes.students import Student
from arena.classes.unpacking import NotTaken, unpack_submission
from arena.classes.updating import hashes_in
from arena.errors import InputError
from arena.text import first_few, one_line

_QUESTIONS_SHOWN = 20

Signs = Iterable[Hashable]
"""A hand-in and an entry that have one of these in common are a pair."""


class Answers(NamedTuple):
    """The teacher's, to the question of who is who."""

    same: Mapping[str, str]
    """The entry that each of these ids continues."""
    are_others_new: bool


NO_ANSWERS = Answers({}, False)


def recognise(
    hand_ins: Sequence[HandIn],
    known: Mapping[str, Student],
    listed_names: Mapping[str, str],
    answers: Answers,
    entry_size: int,
) -> dict[str, str]:
    """The entry of each hand-in that has one, by its key. The surest evidence goes first, and doubt is a question."""
    pairs = _Pairs(hand_ins, known)
    for key, entry in answers.same.items():
        pairs.answer(key, entry)
    pairs.join(lambda new: [_key_and_name(new.student)], lambda old: [_key_and_name(old)])
    pairs.join(lambda new: new.student.member_ids, lambda old: old.member_ids)
    pairs.join(lambda new: _members_without_ids(new.student), _members_without_ids, only_if_unique=True)
    pairs.join(
        lambda new: [(name, upload) for name in _new_names(new.student) for upload in new.student.uploads],
        lambda old: [(name, upload) for name in _old_names(old) for upload in old.uploads],
    )
    pairs.join(
        lambda new: [("canvas", squashed(new.student.name))] if _is_canvas_group(new.student, listed_names) else [],
        lambda old: [(old.platform, name) for name in _old_names(old)],
        only_if_unique=True,
    )
    # On Canvas an id under another name is a change of name, unless a member has taken it to another group.
    moved = {squashed(each.student.name) for each in pairs.new.values()}
    moved &= {squashed(each.name_in_download) for each in pairs.old.values()}
    pairs.join(lambda new: _key_unless(new.student, moved), lambda old: _key_unless(old, moved))
    pairs.join(_source_names, lambda old: [old.key] if old.platform in ("folders", "github") else [])
    # Someone who had handed in nothing may have an empty entry under a class list's id.
    platform = hand_ins[0].student.platform
    pairs.join(
        lambda new: [squashed(member.name) for member in new.student.members] or [squashed(new.student.name)],
        lambda old: (
            [] if old.files or old.platform == platform else [*spellings(old.name), squashed(old.id or old.name)]
        ),
        only_if_unique=True,
    )
    alike = {name for old in pairs.old.values() if old.files for name in _old_names(old)}
    pairs.join(
        lambda new: _with_contents(alike & _new_names(new.student), new, entry_size),
        lambda old: [(name, frozenset(old.files.values())) for name in _old_names(old)] if old.files else [],
        only_if_unique=True,
    )
    if not answers.are_others_new:
        _ask_about_the_rest(pairs)
    return pairs.entries


class _Pairs:
    def __init__(self, hand_ins: Sequence[HandIn], known: Mapping[str, Student]) -> None:
        self.entries: dict[str, str] = {}
        self.new = {each.student.key: each for each in hand_ins}
        """Those that have no entry yet."""
        self.old = dict(sorted(known.items(), key=lambda item: (bool(item[1].successor), not item[1].files, item[0])))
        """The entries that no hand-in continues yet, with those in use first."""

    def answer(self, key: str, entry: str) -> None:
        if key not in self.new:
            raise InputError(f"--same: nobody in the download has the id '{one_line(key)}'")
        if entry not in self.old:
            raise InputError(f"--same: '{one_line(entry)}' is no imported entry, or is named twice")
        self._pair(key, entry)

    def _pair(self, key: str, entry: str) -> None:
        self.entries[key] = entry
        del self.new[key], self.old[entry]

    def candidates(self, of_new: Callable[[HandIn], Signs], of_old: Callable[[Student], Signs]) -> dict[str, list[str]]:
        index = defaultdict(list)
        for entry, student in self.old.items():
            for sign in of_old(student):
                index[sign].append(entry)
        return {
            key: list(dict.fromkeys(entry for sign in of_new(hand_in) for entry in index.get(sign, ())))
            for key, hand_in in (self.new.items() if index else ())
        }

    def join(
        self, of_new: Callable[[HandIn], Signs], of_old: Callable[[Student], Signs], *, only_if_unique: bool = False
    ) -> None:
        found = self.candidates(of_new, of_old)
        claims = Counter(entry for entries in found.values() for entry in entries)
        for key, entries in found.items():
            free = sorted(
                (entry for entry in entries if entry in self.old), key=lambda entry: not self.old[entry].files
            )
            if free and (not only_if_unique or (len(entries) == 1 and claims[entries[0]] == 1)):
                self._pair(key, free[0])


def _key_and_name(student: Student) -> Hashable:
    """A group on Canvas has the id of whoever is its first member today."""
    return student.platform, student.key, squashed(student.name_in_download) if student.platform == "canvas" else ""


def _key_unless(student: Student, names: set[str]) -> Signs:
    return [] if squashed(student.name_in_download) in names else [(student.platform, student.key)]


def _members_without_ids(student: Student) -> Signs:
    return [(student.platform, member.name) for member in student.members if not member.ids]


def _source_names(hand_in: HandIn) -> Signs:
    """What `--platform folders` called them, or an earlier release's import from GitHub Classroom."""
    return [tidy(name) for source in hand_in.sources for name in (source, PurePath(source).stem)]


def _is_hidden(student: Student) -> bool:
    return student.platform == "canvas" and student.is_anonymous


def _new_names(student: Student) -> set[str]:
    """With `_old_names`: two students have one in common if they have the same name, or if Canvas hides either's."""
    hidden = {"? now"} if _is_hidden(student) else set()
    return spellings(student.name) | hidden | ({"? before"} if student.platform == "canvas" else set())


def _old_names(student: Student) -> set[str]:
    names = {squashed(student.name_in_download)}
    if student.platform == "canvas":
        # An earlier release took the number that ends a group's name for the id.
        names |= {squashed(student.name_in_download + student.key), "? now"}
    return names | ({"? before"} if _is_hidden(student) else set())


def _is_canvas_group(student: Student, listed_names: Mapping[str, str]) -> bool:
    if student.platform != "canvas" or student.is_anonymous:
        return False
    if name := listed_names.get(student.id):
        return not could_be(student.name, name)
    return any(char.isdigit() or char == "_" for char in student.name)


def _with_contents(names: set[str], hand_in: HandIn, entry_size: int) -> Signs:
    """Each name with the hashes that the hand-in's entry would have."""
    if not names:
        return []
    with tempfile.TemporaryDirectory(prefix="arena-") as scratch:
        try:
            folder = unpack_submission(hand_in, "entry", Path(scratch), entry_size).folder
        except NotTaken:
            return []
        contents = frozenset(hashes_in(folder).values())
    return [(name, contents) for name in names]


def _ask_about_the_rest(pairs: _Pairs) -> None:
    found = pairs.candidates(
        lambda new: [*_new_names(new.student), *((upload,) for upload in new.student.uploads)],
        lambda old: (
            [*_old_names(old), *((upload,) for upload in old.uploads)] if old.files and not old.successor else []
        ),
    )
    doubts = {key: entries for key, entries in found.items() if entries}
    if not doubts:
        return
    lines = [
        f"  {one_line(pairs.new[key].student.name)} ({one_line(key)}) may be {first_few(entries)}"
        for key, entries in list(doubts.items())[:_QUESTIONS_SHOWN]
    ]
    key, entries = next(iter(doubts.items()))
    raise InputError(
        "are these new, or have their ids changed since an earlier import?\n"
        + "\n".join(lines)
        + f"\nFor each that has an entry, add --same ID=ENTRY, as in --same {shlex.quote(f'{key}={entries[0]}')}. "
        "If the others are new, add --others-new"
    )
