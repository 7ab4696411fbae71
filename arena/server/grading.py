"""What `arena grade` takes from a server's folder: the results that give the ranks, and the participants."""

from pathlib import Path
from typing import NamedTuple

from arena.classes.entries import Participants
from arena.classes.students import Student
from arena.files.permissions import make_private_folder
from arena.results import Results
from arena.results.rows import Standing
from arena.server import people
from arena.server.database import FILE_NAME, ServerDatabase
from arena.server.folder import FINAL, FINALS
from arena.server.people import Person
from arena.server.places import places_of
from arena.server.status import upload_status
from arena.server.submissions import NOTHING, UPLOADS, Upload, accepted, of_person
from arena.store import opening
from arena.text import one_line


class Ranks(NamedTuple):
    folder: Path
    source: str
    """In words."""


def ranks_for_grades(folder: Path) -> Ranks:
    """Which results give the ranks. A ladder can be gamed, so a server's final does, but only once it is over."""
    if not (folder / FILE_NAME).exists():
        return Ranks(folder, f"the tournament in {folder}")
    with ServerDatabase.open(folder) as server:
        state = server.state()
    if state.finals_set_aside and not state.final:  # a server that was stopped may not have moved it yet
        return Ranks(folder, f"the ladder in {folder}, because its final was set aside")
    if not (folder / FINAL / opening.FILE_NAME).exists():
        return Ranks(folder, f"the ladder in {folder}, which has had no final")
    with Results(folder / FINAL) as final:
        if final.completion.is_unfinished:
            return Ranks(
                folder, f"the ladder in {folder}, because its final is unfinished: grade again once it is over"
            )
    return Ranks(folder / FINAL, f"the final in {folder / FINAL}")


def participants_of(results: Results) -> Participants | None:
    """None unless these are a server's results, or its final's."""
    folder = results.database.folder.resolve()
    if any(folder.match(pattern) for pattern in FINALS):
        folder = folder.parent
    if not (folder / FILE_NAME).exists():
        return None
    students, rejections = {}, {}
    with ServerDatabase.open(folder) as database:
        for person in people.everyone(database):
            if not person.is_organiser:
                uploads = [] if person.withdrawn else of_person(database, person.id)
                students[person.name] = _student(person, uploads)
                if uploads and all(each.state in ("rejected", "overtaken") for each in uploads):
                    rejections[person.name] = uploads[-1].log
        files = {(each.name, each.version or ""): each.path(folder) for each in accepted(database)}
    make_private_folder(folder / UPLOADS)
    make_private_folder(folder / NOTHING)
    return Participants(students, files, (folder / NOTHING).resolve(), rejections, _swiss_standings(results))


def _swiss_standings(results: Results) -> list[Standing]:
    """A Swiss final's standings, with the places that the site gives. A knockout's have theirs already."""
    if results.database.settings.format != "swiss":
        return []
    return [each.row._replace(place=each.place, reached=_points_in_words(each.points)) for each in places_of(results)]


def _points_in_words(points: float | None) -> str:
    return "1 point" if points == 1 else f"{points or 0:g} points"


def _student(person: Person, uploads: list[Upload]) -> Student:
    return Student(
        platform="server",
        key=str(person.id),
        name=person.name,
        id=person.student_id or "",
        problem=_why_absent(person, uploads),
        has_newer_files=any(each.is_pending or (each.is_current and each.problem) for each in uploads),
    )


def _why_absent(person: Person, uploads: list[Upload]) -> str:
    """For someone who has no bot in the results."""
    if person.withdrawn:
        return "the entry was withdrawn"
    if not uploads:
        return "nothing was uploaded"
    if any(each.is_current for each in uploads):
        return "its upload passed its check, but has not played"
    if any(each.is_pending for each in uploads):
        return "its upload has not been checked"
    last = uploads[-1]
    verdict = last.log.strip().partition("\n")[0] or upload_status(last, None).sentence
    return f"no upload passed its check. The last was {last.file_name}: {one_line(verdict, 400)}"
