"""Which results give the ranks in a gradebook. A server's folder has two: its ladder's and its final's."""

from pathlib import Path
from typing import NamedTuple

from arena.results import Results
from arena.server import database
from arena.server.ladder_folder import FINAL
from arena.store import opening


class Ranks(NamedTuple):
    folder: Path
    source: str
    """In words."""


def ranks_for_grades(folder: Path) -> Ranks:
    """A ladder can be gamed, so a server's final counts, but only once it is over."""
    if not (folder / database.FILE_NAME).exists():
        return Ranks(folder, f"the tournament in {folder}")
    with database.ServerDatabase.open(folder) as server:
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
