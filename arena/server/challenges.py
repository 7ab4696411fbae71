"""Unrated matches that a participant has asked for."""

import json
from typing import NamedTuple

from arena.server.admission import check_admission
from arena.server.contest import Contest
from arena.server.database import Refusal, ServerDatabase
from arena.server.people import Person

LENGTHS = (2, 10, 20)
"""The numbers of matches on offer."""


class Challenge(NamedTuple):
    id: int
    person: int
    name: str
    arrived: float
    rival: str
    pairs: int
    state: str
    played: list[int]


def _select(database: ServerDatabase, condition: str, *parameters: object) -> list[Challenge]:
    query = f"""SELECT challenges.id, person, name, arrived, rival, pairs, state, played
                FROM challenges JOIN people ON people.id = person WHERE {condition} ORDER BY challenges.id"""
    return [Challenge._make((*row[:-1], json.loads(row[-1]))) for row in database.rows(query, *parameters)]


def with_id(database: ServerDatabase, challenge: int) -> Challenge | None:
    return next(iter(_select(database, "challenges.id = ?", challenge)), None)


def of_person(database: ServerDatabase, person: int) -> list[Challenge]:
    return _select(database, "person = ?", person)


def pending(database: ServerDatabase) -> list[Challenge]:
    return _select(database, "state = 'queued'")


def add(database: ServerDatabase, contest: Contest, person: Person, rival: str, matches: int, arrived: float) -> int:
    with database.transaction():
        check_admission(database, contest, "challenges", person, arrived)
        if not person.current:
            raise Refusal(409, "You have no bot on the ladder yet: upload one first.")
        if rival == person.name or matches not in LENGTHS:
            raise Refusal(400, f"Choose another bot than your own, and one of {LENGTHS} matches.")
        insert = "INSERT INTO challenges (person, arrived, rival, pairs) VALUES (?, ?, ?, ?)"
        return int(database.execute(insert, person.id, arrived, rival, matches // 2).lastrowid or 0)


def add_played(database: ServerDatabase, challenge_id: int, pairs: list[int]) -> None:
    if challenge := with_id(database, challenge_id):
        played = challenge.played + pairs
        state = "over" if len(played) >= challenge.pairs else challenge.state
        update = "UPDATE challenges SET played = ?, state = ? WHERE id = ?"
        database.execute(update, json.dumps(played), state, challenge.id)


def cancel(database: ServerDatabase, challenge: Challenge) -> None:
    database.execute("UPDATE challenges SET state = 'cancelled' WHERE id = ?", challenge.id)
