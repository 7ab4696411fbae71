"""Unrated matches that a participant has asked for."""

import json
from typing import NamedTuple

from arena.game.hosted import HostedGame
from arena.server.admission import check_admission
from arena.server.contest import Contest
from arena.server.database import Refusal, ServerDatabase
from arena.server.people import Person
from arena.tournament.config import whole_rotations

_LENGTHS = (2, 10, 20)


class Challenge(NamedTuple):
    id: int
    person: int
    name: str
    arrived: float
    rival: str
    """Empty in a solo task."""
    rotations: int
    state: str
    played: list[int]


def lengths(game: HostedGame) -> list[int]:
    """The numbers of matches on offer."""
    return sorted({whole_rotations(matches, game, is_chosen=False) for matches in _LENGTHS})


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


def add(
    database: ServerDatabase,
    contest: Contest,
    game: HostedGame,
    person: Person,
    rival: str,
    matches: int,
    arrived: float,
) -> int:
    with database.transaction():
        check_admission(database, contest, "challenges", person, arrived)
        if not person.current:
            raise Refusal(409, "You have no bot on the ladder yet: upload one first.")
        if rival == person.name:
            raise Refusal(400, "Choose another bot than your own.")
        if matches not in lengths(game):
            raise Refusal(400, f"Choose one of these numbers of matches: {', '.join(map(str, lengths(game)))}.")
        insert = "INSERT INTO challenges (person, arrived, rival, pairs) VALUES (?, ?, ?, ?)"
        return int(database.execute(insert, person.id, arrived, rival, matches // game.side_count).lastrowid or 0)


def add_played(database: ServerDatabase, challenge_id: int, rotations: list[int]) -> None:
    if challenge := with_id(database, challenge_id):
        played = challenge.played + rotations
        state = "over" if len(played) >= challenge.rotations else challenge.state
        update = "UPDATE challenges SET played = ?, state = ? WHERE id = ?"
        database.execute(update, json.dumps(played), state, challenge.id)


def cancel(database: ServerDatabase, challenge: Challenge) -> None:
    database.execute("UPDATE challenges SET state = 'cancelled' WHERE id = ?", challenge.id)
