"""Which entry each person in a class list belongs to. The import and the upload of marks both go by this."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from arena.classes.cell_columns import find_columns_by_cells
from arena.classes.class_list import ClassList, Listed
from arena.classes.names import could_be, spellings, squashed
from arena.classes.platforms.moodle import as_in_a_folder_name
from arena.classes.students import Student
from arena.errors import InputError
from arena.text import first_few, one_line

log = logging.getLogger(__name__)


class Matched(NamedTuple):
    entries: dict[Listed, str]
    groups: set[str]
    """The entries that are groups' work."""
    others: list[Listed]
    """The people without an entry."""
    doubt: str | None
    """Why some of those may have one after all."""
    by_id: set[str]
    """The platforms whose ids the list has."""


class _Person(NamedTuple):
    """Someone behind an entry."""

    entry: str
    platform: str
    name: str
    """Empty if the download does not give it."""
    ids: frozenset[str]


def match_class_list(table: ClassList, everyone: Mapping[str, Student]) -> Matched:
    """By the name of their group, or by id, or where the list has other ids than the platform, by their own name."""
    students = {entry: student for entry, student in everyone.items() if not student.successor}
    find_columns_by_cells(table, students.values())
    people = table.people()
    entries = _by_group(table, people, students)
    groups = set(entries.values())
    # A group's number on Moodle may equal an unrelated participant's.
    is_moodle_group_work = any(students[entry].platform == "moodle" for entry in groups)
    behind = [
        person
        for entry, student in students.items()
        if entry not in groups and not (is_moodle_group_work and student.platform == "moodle")
        for person in _people_behind(entry, student)
    ]
    by_id = _by_id(table, [each for each in people if each not in entries], behind)
    platforms = {person.platform for person in by_id.values()}
    taken = set(by_id.values())
    left = [each for each in behind if each not in taken and not _should_be_listed_by_id(each, platforms)]
    by_name = _by_name([each for each in people if each not in entries and each not in by_id], left)
    entries |= {listed: person.entry for listed, person in (by_id | by_name).items()}
    if not entries:
        raise InputError(f"nobody in {table.file} has an entry: {_why_nobody(students)}")
    # Canvas files a group's work under its own name and one member's id.
    strangers = {
        person.entry: listed
        for listed, person in by_id.items()
        if _names_agree(listed, person) is False and not students[person.entry].members
    }
    unknown_groups = sorted(entry for entry in strangers if students[entry].platform == "canvas")
    for entry in sorted(strangers.keys() - set(unknown_groups)):
        log.warning("%s has the same id as %s in %s", entry, one_line(strangers[entry].name), table.file)
    groups |= {*unknown_groups, *(entry for entry in entries.values() if _is_known_group(students[entry]))}
    unlisted = sorted(students.keys() - set(entries.values()))
    if unlisted:
        log.warning("Not in %s: %s", table.file, first_few(unlisted, 20))
    others = [each for each in people if each not in entries]
    unsure = {entry for entry in unlisted if students[entry].platform not in (*platforms, "list")}
    unsure |= _may_be_among(others, set(behind) - taken - set(by_name.values()), platforms)
    return Matched(entries, groups, others, _doubt(unknown_groups, sorted(unsure)), platforms)


def _should_be_listed_by_id(person: _Person, platforms: set[str]) -> bool:
    """Gradescope may know someone by an address alone, which the list need not have."""
    is_only_an_address = person.platform == "gradescope" and all("@" in each for each in person.ids)
    return bool(person.ids) and person.platform in platforms and not is_only_an_address


def _may_be_among(others: Sequence[Listed], unmatched: set[_Person], platforms: set[str]) -> set[str]:
    """On Gradescope a name or an id may be mistyped. These entries have a student who may be one of the `others`."""
    names = {name for listed in others for name in spellings(listed.name)}
    return {
        person.entry
        for person in unmatched
        if person.platform == "gradescope"
        and (squashed(person.name) in names or not _should_be_listed_by_id(person, platforms))
    }


def _is_known_group(student: Student) -> bool:
    return len(student.members) > (0 if student.platform in ("moodle", "canvas") else 1)


def _doubt(unknown_groups: list[str], unsure: list[str]) -> str | None:
    if unknown_groups:
        return (
            f"they may be in a group ({first_few(unknown_groups)}). To say who is, import with the roster of Canvas's "
            "group set as the class list"
        )
    return f"they may be behind an entry whose student is not in the list ({first_few(unsure)})" if unsure else None


def _why_nobody(students: Mapping[str, Student]) -> str:
    if any(each.is_anonymous and each.platform == "canvas" for each in students.values()):
        return "Canvas's download is anonymous, so import it again once the names are shown"
    return (
        "is it of another course or assignment, or older than the download? If not, say which column is which, with "
        "--column id=HEADING, name=HEADING or group=HEADING"
    )


def _plain(identifier: str) -> str:
    """An id to compare by. A spreadsheet drops the zeros before a number."""
    return identifier.casefold().lstrip("0") or identifier


def _people_behind(entry: str, student: Student) -> Iterator[_Person]:
    for member in student.members:
        yield _Person(entry, student.platform, member.name, frozenset(map(_plain, member.ids)))
    if not student.members:
        has_name = not student.is_anonymous and student.name_in_download != student.id
        ids = frozenset([_plain(student.id)] if student.id else [])
        yield _Person(entry, student.platform, student.name_in_download if has_name else "", ids)


def _names_agree(listed: Listed, person: _Person) -> bool | None:
    """None if either has no name."""
    return could_be(person.name, listed.name) if listed.name and person.name else None


def _by_group(table: ClassList, people: Sequence[Listed], students: Mapping[str, Student]) -> dict[Listed, str]:
    members = defaultdict(list)
    for person in people:
        if person.group:
            members[person.group].append(person)
    by_folder_name, on_canvas = defaultdict(list), {}
    for entry, student in students.items():
        if student.platform == "canvas":
            on_canvas[student.id] = entry
        else:
            by_folder_name[as_in_a_folder_name(student.name_in_download)].append(entry)
    groups: dict[str, str] = {}
    for group, own in members.items():
        theirs = [on_canvas[person.id] for person in own if person.id in on_canvas]
        found = [
            each for each in theirs if squashed(students[each].name_in_download) in (squashed(group), students[each].id)
        ]
        found += by_folder_name[as_in_a_folder_name(group)]
        for entry in found:
            if len(found) > 1 or groups.setdefault(entry, group) != group:
                alike = first_few(found if len(found) > 1 else [groups[entry], group])
                raise InputError(
                    f"{table.file}: the groups {alike} have one name in the download, so their members cannot be told "
                    "apart: rename one on the platform, and download both files again"
                )
    return {person: entry for entry, group in groups.items() for person in members[group]}


def _by_id(table: ClassList, people: Sequence[Listed], behind: Sequence[_Person]) -> dict[Listed, _Person]:
    """Match by id or address. Two systems' ids may coincide, so the names have to bear them out."""
    matched: dict[Listed, _Person] = {}
    for platform in sorted({person.platform for person in behind}, key=lambda platform: (platform == "list", platform)):
        index = {each: person for person in behind if person.platform == platform for each in person.ids}
        hits = {
            listed: person
            for listed in people
            if listed not in matched and (person := index.get(_plain(listed.id)) or index.get(_plain(listed.email)))
        }
        if _are_its_ids(table, people, platform, hits):
            matched |= hits
    return matched


def _are_its_ids(table: ClassList, people: Sequence[Listed], platform: str, hits: Mapping[Listed, _Person]) -> bool:
    if platform == "canvas" and table.is_from_canvas:
        return True
    agree = Counter(_names_agree(listed, person) for listed, person in hits.items())
    if platform == "moodle" and not agree[True]:
        return table.is_worksheet and not agree[False] and _are_participants(people, hits)
    return agree[True] >= agree[False]


def _are_participants(people: Sequence[Listed], hits: Mapping[Listed, _Person]) -> bool:
    """Whether Moodle's numbers, which no name bears out, are those of blind marking and not of groups."""
    folder_names = {person.name for person in hits.values() if person.name}
    if not folder_names:
        return True
    if any(listed.group for listed in hits):
        return False
    is_a_word_for_participant = len(folder_names) == 1
    return is_a_word_for_participant or hits.keys() == {listed for listed in people if listed.has_handed_in}


def _by_name(people: Sequence[Listed], behind: Sequence[_Person]) -> dict[Listed, _Person]:
    """Match by name, leaving namesakes out. A folder may also be called after its student's id or address."""
    index = defaultdict(set)
    for person in behind:
        index[squashed(person.name)].add(person)
    index.pop("", None)
    found = {}
    for listed in people:
        others = (listed.id, f"{listed.id} {listed.name}", listed.email, listed.email.partition("@")[0])
        names = spellings(listed.name) | set(map(squashed, others))
        found[listed] = {person for name in names for person in index.get(name, ())}
    claims = Counter(person for candidates in found.values() for person in candidates)
    single = {listed: next(iter(candidates)) for listed, candidates in found.items() if len(candidates) == 1}
    return {listed: person for listed, person in single.items() if claims[person] == 1}
