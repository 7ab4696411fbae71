"""Likely slips in a game that still keeps to the interface. Each is a warning for its author."""

import difflib
import json
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

from arena.game.errors import GameError, IllegalPlay
from arena.game.game import Game
from arena.game.json_session import JsonSession
from arena.game.replies import MalformedReply, shown
from arena.game.session import line_of
from arena.game.traits import has_method, plays_on_after_a_forfeit, worst_score

_ODD_VALUES: tuple[Any, ...] = (None, "?", 1_000_000, -1_000_000, 0.5, [], {})
_ODD_REPLIES_IN_A_MATCH = 50


def likely_slips(game: Game, matches: int) -> Iterator[str]:
    yield from _misspelt_attributes(game)
    if plays_on_after_a_forfeit(game) and game.min_score is None:
        yield from _unstated_min_score(game, matches)
    if has_method(type(game), "check_play"):
        yield from _unchecked_reply(game, matches)


def _misspelt_attributes(game: Game) -> Iterator[str]:
    unset = [name for name in Game.__annotations__ if name not in vars(type(game))]
    for name in vars(type(game)):
        if not hasattr(Game, name) and (meant := difflib.get_close_matches(name, unset, 1, 0.85)):
            yield f"The arena does not read `{name}`. Did you mean `{meant[0]}`?"


def _unstated_min_score(game: Game, matches: int) -> Iterator[str]:
    for number in range(matches):
        with JsonSession(game, b"slips %d" % number) as session:
            _play_out(session, Random(number))
            if session.finish and (lowest := min(session.finish.score or [0])) < worst_score(game):
                yield f"A side scored {lowest:g}, and there is no `min_score`. Set it to what a forfeit should score."
                return


def _unchecked_reply(game: Game, matches: int) -> Iterator[str]:
    """Warn if `check_play` mishandles a reply with one field missing or wrong, which is how bots slip."""
    for number in range(matches):
        random = Random(number)
        with JsonSession(game, b"slips %d" % number) as session:
            for _ in range(_ODD_REPLIES_IN_A_MATCH):
                if session.finish:
                    break
                line = line_of(_spoilt(json.loads(line_of(random.choice(session.legal))), random))
                try:
                    with suppress(IllegalPlay, MalformedReply):
                        session.reply(line)
                        _play_out(session, random)
                except GameError as error:
                    yield f"check_play() lets {shown(line)} through, and then {error}"
                    return
                if session.game_errors:
                    yield f"check_play() should raise IllegalPlay at a bad reply, but {session.game_errors[0]}"
                    return


def _spoilt(value: Any, random: Random) -> Any:
    """With one part of it left out or replaced."""
    if not isinstance(value, dict | list) or not value:
        return random.choice(_ODD_VALUES)
    key = random.choice(list(value)) if isinstance(value, dict) else random.randrange(len(value))
    chance = random.random()
    if chance < 0.15:
        del value[key]
    else:
        value[key] = random.choice(_ODD_VALUES) if chance < 0.3 else _spoilt(value[key], random)
    return value


def _play_out(session: JsonSession, random: Random) -> None:
    while session.seat >= 0:
        session.play_listed(random.randrange(len(session.legal)))
