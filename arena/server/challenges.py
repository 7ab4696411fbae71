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
    entered_as: str
    arrived: float
    rival: str
    """Empty in a solo task."""
    rotations: int
    state: str
    submission: int | None
    """The upload that plays it. Early challenges did not store that."""
    version: str | None
    is_in_play: bool
    """Whether that version is still its owner's choice."""
    played: list[int]


def lengths(game: HostedGame) -> list[int]:
    """The numbers of matches on offer."""
    return sorted({whole_rotations(matches, game, is_chosen=False) for matches in _LENGTHS})


def _select(database: ServerDatabase, condition: str, *parameters: object) -> list[Challenge]:
    query = f"""SELECT challenges.id, people.id, name, coalesce(entered_as, name), challenges.arrived, rival, pairs,
                       challenges.state, submission, asked.version, asked.version = chosen.version, played
                FROM challenges JOIN people ON people.id = challenges.person
                LEFT JOIN submissions asked ON asked.id = submission LEFT JOIN submissions chosen ON chosen.id = current
                WHERE {condition} ORDER BY challenges.id"""
    return [Challenge._make((*row[:-1], json.loads(row[-1]))) for row in database.rows(query, *parameters)]


def with_id(database: ServerDatabase, challenge: int) -> Challenge | None:
    return next(iter(_select(database, "challenges.id = ?", challenge)), None)


def of_person(database: ServerDatabase, person: int) -> list[Challenge]:
    return _select(database, "people.id = ?", person)


def pending(database: ServerDatabase) -> list[Challenge]:
    return _select(database, "challenges.state = 'queued'")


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
        if rival == person.entered_as:
            raise Refusal(400, "Choose another bot than your own.")
        if matches not in lengths(game):
            raise Refusal(400, f"Choose one of these numbers of matches: {', '.join(map(str, lengths(game)))}.")
        insert = "INSERT INTO challenges (person, arrived, rival, pairs, submission) VALUES (?, ?, ?, ?, ?)"
        row = person.id, arrived, rival, matches // game.side_count, person.current
        return int(database.execute(insert, *row).lastrowid or 0)


def add_played(database: ServerDatabase, challenge_id: int, rotations: list[int]) -> None:
    if challenge := with_id(database, challenge_id):
        played = challenge.played + rotations
        state = "over" if len(played) >= challenge.rotations else challenge.state
        update = "UPDATE challenges SET played = ?, state = ? WHERE id = ?"
        database.execute(update, json.dumps(played), state, challenge.id)


def cancel(database: ServerDatabase, challenge: Challenge) -> None:
    database.execute("UPDATE challenges SET state = 'cancelled' WHERE id = ?", challenge.id)
