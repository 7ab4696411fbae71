"""`arena invite`, which works whether or not the server runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from arena.server import people
from arena.server.database import ServerDatabase
from arena.server.ladder_folder import house_names
from arena.server.people import Invitation, Person


class Invited(NamedTuple):
    new: list[Invitation]
    known: list[str]
    """Those who keep the token that they had."""
    url: str | None
    """Where it was last served."""


@contextmanager
def invite_all(
    folder: Path, wanted: Sequence[tuple[str, str | None]], *, is_organiser: bool, replace: bool
) -> Iterator[Invited]:
    """Invite everyone. Nothing is stored unless the caller has handed the tokens over without an error."""
    people.check_room_for(len(wanted))  # before the folder is made
    with ServerDatabase.create(folder) as database, database.transaction():
        house = house_names(folder)
        done = list(
            people.invite(database, wanted, house, by="The command line", is_organiser=is_organiser, replace=replace)
        )
        yield Invited(
            [each for each in done if isinstance(each, Invitation)],
            [each.name for each in done if isinstance(each, Person)],
            database.state().url,
        )
