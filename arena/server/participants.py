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
from arena.server.submissions import NOTHING, UPLOADS, accepted, of_person
from arena.text import one_line


def participants_of(results: Path) -> Participants | None:
    """None unless these are a server's results, or its final's."""
    folder = results.resolve().parent if any(map(results.resolve().match, FINALS)) else results
    if not (folder / FILE_NAME).exists():
        return None
    with ServerDatabase.open(folder) as database:
        students = {
            person.name: Student(
                platform="server",
                key=str(person.id),
                name=person.name,
                id=person.student_id or "",
                problem=_why_absent(database, person),
            )
            for person in people.everyone(database)
            if not person.is_organiser
        }
        files = {(each.name, each.version or ""): each.path(folder.resolve()) for each in accepted(database)}
    make_private_folder(folder / UPLOADS)
    make_private_folder(folder / NOTHING)
    return Participants(students, files, (folder / NOTHING).resolve())


def _why_absent(database: ServerDatabase, person: Person) -> str:
    if person.withdrawn:
        return "the entry was withdrawn"
    if not (uploads := of_person(database, person.id)):
        return "nothing was uploaded"
    last = uploads[-1]
    why = last.log or upload_status(last, None).sentence
    return f"no upload passed its check. The last was {last.file_name}: {one_line(why, 600)}"
