"""Everyone who gets a grade: a tournament's entrants, and the imported students whom it lacks."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from arena.classes.students import Student, is_retired, read_students
from arena.errors import InputError
from arena.results import Results
from arena.results.aliases import aliases, is_house
from arena.results.rows import Standing


class Entry(NamedTuple):
    name: str
    path: Path
    args: tuple[str, ...]
    alias: str
    student: Student | None
    standing: Standing | None
    """None if it is not in the tournament."""
    rejection: str = ""
    """What a server's check said of their last upload, if none has passed."""


class Participants(NamedTuple):
    """Students who were not imported, and are known by their bot's name."""

    students: dict[str, Student]
    files: dict[tuple[str, str], Path]
    """By name and version. The folder may have moved since the results were stored."""
    nothing: Path
    """An empty folder, for those who have no bot."""
    rejections: dict[str, str]
    """By name: what the check said of the last upload, for those who have none that passed."""
    standings: list[Standing]
    """Rows that take the place of the tournament's own, where the contest's places do not follow its ranks."""


def entries_of(results: Results, participants: Participants | None = None) -> list[Entry]:
    """Everyone who gets a row in the gradebook, in the order of their names."""
    house, by_name = results.database.settings.house, participants.students if participants else {}
    entrants = [bot for bot in results.ranking.bots if not is_house(bot) and bot.name not in house]
    if not entrants:
        raise InputError(f"{results.database.folder} has only house bots, so there is nobody to grade")
    students: dict[Path, Student] = {}
    moved = participants.files if participants else {}
    found = [(bot.name, moved.get((bot.name, bot.version), Path(bot.source)), bot.args) for bot in entrants]
    for folder in sorted({path.parent for _, path, _ in found}):
        if not folder.is_dir():
            raise InputError(
                f"the entries are no longer in {folder}. If they were moved, repeat `arena run` with their new place, "
                "which plays nothing again"
            )
        students |= {folder / name: student for name, student in read_students(folder).items()}
    found += _not_entered(students.keys() - {path for _, path, _ in found}, {bot.name for bot in results.ranking.bots})
    if participants:
        found += [(name, participants.nothing, ()) for name in by_name.keys() - {bot.name for bot in entrants}]
    alias = aliases(results.database, [name for name, _, _ in found])
    standings = {row.bot: row for row in results.ranking.standings}
    if participants:
        standings |= {row.bot: row for row in participants.standings}
    rejections = participants.rejections if participants else {}
    return [
        Entry(
            name,
            path,
            args,
            alias[name],
            students.get(path) or by_name.get(name),
            standings.get(name),
            rejections.get(name, ""),
        )
        for name, path, args in sorted(found, key=lambda each: (each[0].casefold(), each[0]))
        if not is_retired(path, students.get(path))
    ]


def _not_entered(paths: set[Path], taken: set[str]) -> Iterator[tuple[str, Path, tuple[str, ...]]]:
    for path in sorted(paths):
        name = next(name for name in (path.name, f"{path.parent.name}/{path.name}", str(path)) if name not in taken)
        taken.add(name)
        yield name, path, ()
