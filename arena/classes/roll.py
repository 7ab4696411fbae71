"""Who is in the class after an import, from the download, the earlier imports and the class list. It writes nothing."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from msgspec.structs import replace

from arena.classes.class_list import ClassList, Listed
from arena.classes.headings import NAME_ROLES
from arena.classes.matching import Matched, match_class_list
from arena.classes.names import spellings, squashed, tidy
from arena.classes.platforms.hand_in import HandIn
from arena.classes.platforms.moodle import read_status
from arena.classes.recognising import Answers, recognise
from arena.classes.students import Member, Student
from arena.entrants.submissions import name_problem
from arena.game.finding import find_game
from arena.text import first_few, folded, one_line

_KEYED_BY_ID = ("moodle", "canvas", "blackboard")
"""Their downloads go by the id that their lists give, so a student who hands in later is known by it."""

log = logging.getLogger(__name__)


class Roll:
    """`students` has everyone's record, by entry, as it is before any file changes. `hand_ins` has this import's."""

    def __init__(
        self,
        hand_ins: Sequence[HandIn],
        known: Mapping[str, Student],
        taken_names: Iterable[str],
        table: ClassList | None,
        answers: Answers,
        entry_size: int,
    ) -> None:
        self.students = dict(known)
        self.hand_ins: dict[str, HandIn] = {}
        entries = recognise(hand_ins, known, _names_by_id(table) if table else {}, answers, entry_size)
        # A new student has no entry's name yet, because the class list may give a better one.
        for hand_in in sorted(hand_ins, key=lambda each: (len(each.student.key), each.student.key)):
            if entry := entries.get(hand_in.student.key):
                self.students[entry] = _continued(known[entry], hand_in.student)
                self.hand_ins[entry] = hand_in
            else:
                self._add(hand_in)
        self._note_successors()
        if table:
            self._take_from(table, match_class_list(table, self.students), hand_ins[0].student.platform)
            self._note_successors()  # the list may have named a group's members
        self._name_the_new(known, taken_names)

    def _add(self, hand_in: HandIn) -> None:
        student = hand_in.student
        label = one_line(f"{student.name} ({student.key})")
        entry = next(name for number in count() if (name := label + " " * number) not in self.students)
        self.students[entry], self.hand_ins[entry] = student, hand_in

    def _note_successors(self) -> None:
        """Note the entries whose students have joined another, since a new group continues only one of theirs."""
        present = [entry for entry, hand_in in self.hand_ins.items() if hand_in.sources]
        owners = {each: entry for entry in present for each in _identifiers(self.students[entry])}
        for entry in self.students.keys() - self.hand_ins.keys():
            student = self.students[entry]
            people = [member.ids for member in student.members] or [(f"{student.platform} {student.key}",)]
            found = [
                next((owners[each.casefold()] for each in ids if each.casefold() in owners), None) for ids in people
            ]
            if all(found):
                self.students[entry] = replace(student, successor=found[0])
            elif any(found):
                left = tuple(member for member, owner in zip(student.members, found, strict=True) if not owner)
                self.students[entry] = replace(student, members=left)

    def _take_from(self, table: ClassList, matched: Matched, platform: str) -> None:
        """Take names, groups and statuses from the class list, and add whoever is certain to have no entry."""
        people = defaultdict(list)
        for person, entry in matched.entries.items():
            people[entry].append(person)
        for entry, own in people.items():
            self.students[entry] = _as_listed(self.students[entry], own, is_group=entry in matched.groups)
            if entry in self.hand_ins:
                self._take_status(table, entry, [person.status for person in own if person.status])
            elif not self.students[entry].files:
                is_missing = any(person.has_handed_in for person in own)
                self.hand_ins[entry] = HandIn(self.students[entry], [], is_missing=is_missing)
        in_groups = [person for person in matched.others if person.group] if matched.groups else []
        for group in sorted({person.group for person in in_groups}):
            names = [person.name or person.id for person in in_groups if person.group == group]
            log.warning(
                "The group %s (%s) is not in the download, and gets no entry", one_line(group), first_few(names)
            )
        absent = sorted(set(matched.others) - set(in_groups))
        if absent and matched.doubt:
            names = [person.name or person.id for person in absent]
            log.warning("No entry is made for %s, because %s", first_few(names, 20), matched.doubt)
            return
        has_keys = platform in _KEYED_BY_ID and platform in matched.by_id
        for person in {(each.id or each.line): each for each in absent}.values():
            student = _absent_student(person, platform if has_keys and person.id else "list")
            self._add(HandIn(student, [], is_missing=person.has_handed_in))

    def _take_status(self, table: ClassList, entry: str, texts: list[str]) -> None:
        """Take lateness and drafts from the list. Each of a group has a status, and one may have an extension."""
        student, hand_in, statuses = self.students[entry], self.hand_ins[entry], set(map(read_status, texts))
        if not statuses or not hand_in.files:
            return
        states, lateness = {status.state for status in statuses}, {status.late for status in statuses}
        late = lateness.pop() if len(lateness) == 1 else None
        name = one_line(student.name)
        if "none" in states:
            log.warning("%s is older than %s's work, so download it again for the lateness", table.file, name)
        elif late is None and "draft" not in states:
            log.warning("Whether %s was late is not clear from the status '%s'", name, one_line(" / ".join(texts), 100))
        hand_in.student = replace(hand_in.student, late=late, is_draft="draft" in states)
        self.students[entry] = replace(student, late=student.late if late is not None else None, is_draft=False)

    def _name_the_new(self, known: Mapping[str, Student], taken_names: Iterable[str]) -> None:
        """Name the new entries. A name is kept for good, so that a namesake who comes later takes nobody's matches."""
        taken, names = set(map(folded, (*known, *taken_names))), {entry: entry for entry in known}
        for entry, student in self.students.items():
            if entry not in known:
                names[entry] = _free_name(student.name, taken)
                taken.add(folded(names[entry]))
        self.hand_ins = {names[entry]: hand_in for entry, hand_in in self.hand_ins.items()}
        self.students = {
            names[entry]: replace(student, successor=student.successor and names.get(student.successor))
            for entry, student in self.students.items()
        }


def _names_by_id(table: ClassList) -> dict[str, str]:
    columns = [table.columns[role] for role in NAME_ROLES if role in table.columns]
    if not table.is_from_canvas or "id" not in table.columns:
        return {}
    return {tidy(row.cells[table.columns["id"]]): " ".join(row.cells[at] for at in columns) for row in table.rows}


def _identifiers(student: Student) -> set[str]:
    """Only on Canvas is a member's id also the key of what they hand in alone."""
    keys = {student.key, *student.member_ids} if student.platform == "canvas" else {student.key}
    return {f"{student.platform} {key}".casefold() for key in keys} | student.member_ids


def _continued(old: Student, new: Student) -> Student:
    """A student's record after a later download. One that knows less about them takes nothing away."""
    is_unnamed = new.is_anonymous and not old.is_anonymous
    if is_unnamed or (new.platform == "folders" and old.platform not in ("folders", "list")):
        return replace(old, uploads=new.uploads, successor=None)
    short_forms = {*spellings(old.name), squashed(old.id)}
    is_shortened = new.platform in ("canvas", "folders") and squashed(new.name) in short_forms
    name = old.name if is_shortened or new.name == old.label else new.name
    has_same_members = old.platform == new.platform and (new.platform != "canvas" or new.id in old.member_ids)
    return replace(
        old,
        platform=new.platform,
        key=new.key,
        name=name,
        label=new.name if new.name != name else "",
        id=new.id or old.id,
        is_anonymous=new.is_anonymous,
        members=new.members or (old.members if has_same_members else ()),
        uploads=new.uploads,
        successor=None,
    )


def _member(person: Listed) -> Member:
    return Member(person.name, tuple(filter(None, (person.id, person.email))))


def _as_listed(student: Student, people: list[Listed], *, is_group: bool) -> Student:
    if is_group and people[0].group and student.platform != "gradescope":
        name = people[0].group if squashed(people[0].group) == squashed(student.name) else student.name
        return replace(student, name=name, label=student.name_in_download, members=tuple(map(_member, people)))
    if is_group or not people[0].name:
        return student
    label = "" if student.is_anonymous or student.name_in_download == people[0].name else student.name_in_download
    return replace(student, name=people[0].name, label=label, id=student.id or people[0].id, is_anonymous=False)


def _absent_student(person: Listed, platform: str) -> Student:
    name = person.name or f"Participant {person.id}"
    members = (_member(person),) if platform == "list" else ()
    return Student(
        platform=platform, key=person.id or name, name=name, id=person.id, is_anonymous=not person.name, members=members
    )


def _free_name(student: str, taken: set[str]) -> str:
    """The student's name, as far as it can be a folder's on any system and an argument of `arena run`."""
    letters = "".join(char if char.isprintable() else " " for char in student)
    stem = " ".join(re.sub(r'[/\\:*?"<>|@]|\.(?=ya?ml\W*$)', " ", letters, flags=re.IGNORECASE).split())
    stem = stem[:60].encode()[:150].decode(errors="ignore").lstrip(".- ").rstrip(". ") or "student"
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    house_bots = find_game().parts.house_bots
    return next(name for name in names if folded(name) not in taken and not name_problem(name, house_bots))
