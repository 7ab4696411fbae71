"""Finding a class list's columns by what their cells hold, when its headings are in an unknown language."""

import re
from collections import Counter
from collections.abc import Callable, Collection

from arena.classes.class_list import ClassList
from arena.classes.headings import NAME_ROLES
from arena.classes.names import spellings, squashed
from arena.classes.platforms.moodle import as_in_a_folder_name, read_status
from arena.classes.students import Student

_NUMBERED = re.compile(r"(\D{2,40})(\d+)")


def find_columns_by_cells(table: ClassList, students: Collection[Student]) -> None:
    """Give a role to each column that holds what the `students` are known by. It asks if that leaves too few."""
    names = {squashed(name) for each in students for name in (each.name_in_download, *(m.name for m in each.members))}
    groups = {as_in_a_folder_name(each.name_in_download) for each in students}
    ids = {each.id.casefold() for each in students}.union(*(each.member_ids for each in students))
    is_moodle = any(each.platform == "moodle" for each in students)
    if is_moodle:
        _find_participants(table)
        _find(table, "status", lambda cell: read_status(cell) != (None, None))
    else:
        table.columns.pop("status", None)
    if not table.columns.keys() & NAME_ROLES:
        # A worksheet has the names second, and a later column that holds the folders' names is the groups.
        second = 1 if table.is_worksheet and table.columns["id"] == 0 else None
        _find(table, "name", lambda cell: not names.isdisjoint(spellings(cell)), only=second)
    if table.is_worksheet:
        people = set(table.cells(table.columns.get("name")))
        _find(table, "group", lambda cell: as_in_a_folder_name(cell) in groups and cell not in people)
    has_names = bool(table.columns.keys() & NAME_ROLES)
    listed_ids = {cell.casefold() for cell in table.cells(table.columns.get("id"))}
    is_of_use = table.is_worksheet or table.is_from_canvas or not ids.isdisjoint(listed_ids)
    if has_names and not is_of_use:  # only names can show that a column's numbers are the ids, and no coincidence
        _find(table, "id", lambda cell: cell.casefold() in ids, replace=True)
    if not has_names and "id" not in table.columns:
        raise table.question("the names", "name")


def _find(
    table: ClassList, role: str, fits: Callable[[str], bool], *, only: int | None = None, replace: bool = False
) -> None:
    if role in table.chosen or (role in table.columns and not replace):
        return
    columns = [column for column in table.free_columns() if only in (None, column)]
    hits = {column: sum(map(fits, set(table.cells(column)))) for column in columns}
    if any(hits.values()):
        table.columns[role] = max(hits, key=hits.__getitem__)


def _find_participants(table: ClassList) -> None:
    """Moodle's worksheet begins each row with one word and a number, which is the number in the folder's name."""
    column = table.columns.get("id") if "id" in table.chosen else 0
    if column is None or any(at == column and role != "id" for role, at in table.columns.items()):
        return
    cells = table.cells(column)
    prefixes = Counter(match[1] for match in map(_NUMBERED.fullmatch, cells) if match)
    for prefix, rows in prefixes.most_common(1):
        if 2 * rows > len(cells):
            table.columns["id"], table.id_prefix = column, prefix
