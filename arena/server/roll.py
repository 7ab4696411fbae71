"""A server's participants, as `arena grade` needs them."""

from pathlib import Path

from arena.classes.entries import Roll
from arena.classes.students import Student
from arena.server import people
from arena.server.database import FILE_NAME, ServerDatabase
from arena.server.ladder_folder import FINAL
from arena.server.submissions import NOTHING, accepted


def roll_of(results: Path) -> Roll | None:
    """None unless these are a server's results, or its final's."""
    folder = results.resolve().parent if results.resolve().name == FINAL else results
    if not (folder / FILE_NAME).exists():
        return None
    with ServerDatabase(folder) as database:
        students = {
            person.name: Student(
                platform="server",
                key=str(person.id),
                name=person.name,
                id=person.student_id or "",
                problem="the entry was withdrawn" if person.withdrawn else "no upload passed its check",
            )
            for person in people.everyone(database)
            if not person.is_organiser
        }
        files = {(each.name, each.version or ""): each.path(folder.resolve()) for each in accepted(database)}
    (folder / NOTHING).mkdir(parents=True, exist_ok=True)
    return Roll(students, files, (folder / NOTHING).resolve())
