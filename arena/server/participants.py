"""A server's participants, as `arena grade` needs them."""

from pathlib import Path

from arena.classes.entries import Participants
from arena.classes.students import Student
from arena.files.permissions import make_private_folder
from arena.server import people
from arena.server.database import FILE_NAME, ServerDatabase
from arena.server.folder import FINALS
from arena.server.people import Person
from arena.server.status import upload_status
from arena.server.submissions import NOTHING, UPLOADS, Upload, accepted, of_person
from arena.text import one_line


def participants_of(results: Path) -> Participants | None:
    """None unless these are a server's results, or its final's."""
    folder = results.resolve().parent if any(map(results.resolve().match, FINALS)) else results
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
        files = {(each.name, each.version or ""): each.path(folder.resolve()) for each in accepted(database)}
    make_private_folder(folder / UPLOADS)
    make_private_folder(folder / NOTHING)
    return Participants(students, files, (folder / NOTHING).resolve(), rejections)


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
