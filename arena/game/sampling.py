"""What a few random matches tell about a game, since its author may forget to say."""

import math
import statistics
from collections.abc import Iterator
from itertools import islice
from random import Random

from arena.game.errors import GameError, guarded
from arena.game.game import Game, SimultaneousGame
from arena.game.json_session import JsonSession
from arena.game.traits import is_ranked_by_score

_OPENINGS_WANTED = 1000
_MATCHES_SAMPLED = 9
_PLAYS_COMPARED = 200


def usual_opening(game: Game) -> int:
    """How many plays to make at random: without chance, enough for a thousand openings, within a third of a match.

    Random plays would change a game in which they are answered or paid for, such as the prisoner's dilemma.
    """
    if isinstance(game, SimultaneousGame) or is_ranked_by_score(game) or not game.is_repeatable:
        return 0
    if game.has_chance and any(_uses_chance(game, number) for number in range(_MATCHES_SAMPLED)):
        return 0
    matches = [[len(each.legal) for each in _random_match(game, number)] for number in range(_MATCHES_SAMPLED)]
    seats, longest = len(game.sides), statistics.median(map(len, matches)) / 3
    plays = seats
    while plays + seats <= longest and math.prod(matches[0][:plays]) < _OPENINGS_WANTED:
        plays += seats
    return plays


def seems_repeatable(game: Game) -> bool:
    """Whether the same key and plays give the same turns and pictures twice."""

    def seen(number: int) -> Iterator[int]:
        session = None
        for session in islice(_random_match(game, number), _PLAYS_COMPARED):
            yield hash((session.turn(0, 0), guarded(game.name, session.match.picture, None)))
        yield hash(session and session.finish)

    try:
        return all(list(seen(number)) == list(seen(number)) for number in range(3))
    except GameError:  # random play may meet an error that the bots never will, and `arena games` reports it
        return True


def _uses_chance(game: Game, number: int) -> bool:
    unused, session = Random(b"%d" % number).getstate(), None
    for session in _random_match(game, number):
        if session.random.getstate() != unused:
            return True
    return session is not None and session.random.getstate() != unused


def _random_match(game: Game, number: int) -> Iterator[JsonSession]:
    """The session at each turn."""
    plays = Random(number)
    with JsonSession(game, b"%d" % number) as session:
        while session.seat >= 0:
            yield session
            session.play_listed(plays.choice(range(len(session.legal))))
