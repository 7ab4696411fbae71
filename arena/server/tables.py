"""A person's match against bots, as the site and the matches' process pass it to each other."""

import json
import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from arena.server.contest import Contest
from arena.server.database import Refusal, ServerDatabase
from arena.server.people import Person


class Table(NamedTuple):
    id: int
    seats: list[str | None]
    """Each bot's name, and None for the person."""
    state: str
    position: dict[str, Any]
    step: int
    choice: int | None
    ending: str | None


def _select(database: ServerDatabase, condition: str, *parameters: object) -> list[Table]:
    query = f"SELECT id, seats, state, position, step, choice, ending FROM tables WHERE {condition}"
    rows = database.rows(query, *parameters)
    return [Table(row[0], json.loads(row[1]), row[2], json.loads(row[3]), *row[4:]) for row in rows]


def of_person(database: ServerDatabase, person: int) -> Table | None:
    return next(iter(_select(database, "person = ?", person)), None)


def waiting(database: ServerDatabase) -> list[Table]:
    return _select(database, "state = 'queued'")


def count_open(database: ServerDatabase) -> int:
    return int(database.value("SELECT count(*) FROM tables WHERE state != 'over'"))


def sit_down(
    database: ServerDatabase,
    contest: Contest,
    person: Person,
    sides: Sequence[int],
    opponent: str | None,
    partner: str | None,
) -> None:
    """Seat the person at random, ending any table that they were at. A bot is None if the game has no seat for it."""
    own = secrets.randbelow(len(sides))
    seats = [None if seat == own else partner if side == sides[own] else opponent for seat, side in enumerate(sides)]
    with database.transaction():
        database.execute("DELETE FROM tables WHERE person = ?", person.id)
        if count_open(database) >= contest.tables.at_once:
            raise Refusal(429, "Every table is taken: try again in a few minutes.", 60)
        database.execute("INSERT INTO tables (person, seats) VALUES (?, ?)", person.id, json.dumps(seats))


def choose(database: ServerDatabase, table: Table, step: int, choice: int) -> None:
    """Pass on the person's play. An answer to an earlier position, as from a second tab, changes nothing."""
    update = "UPDATE tables SET choice = ? WHERE id = ? AND step = ? AND choice IS NULL AND state = 'playing'"
    is_legal = step == table.step and 0 <= choice < len(table.position.get("legal", ()))
    if not is_legal or not database.execute(update, choice, table.id, step).rowcount:
        raise Refusal(409, "That play is not open to you now.")


def end(database: ServerDatabase, table: int | None, ending: str) -> None:
    """End one table, or all. One that is over keeps its ending."""
    update = "UPDATE tables SET state = 'over', ending = ? WHERE state != 'over' AND id = coalesce(?, id)"
    database.execute(update, ending, table)
