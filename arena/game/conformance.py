"""A test for any game, from random play."""

from __future__ import annotations

import hashlib
import json
import logging
import math
import time
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import Any
from xml.etree import ElementTree

from arena.game.errors import GameError, guarded, watching_for_hangs
from arena.game.frames import commentary_of
from arena.game.game import Game
from arena.game.hosted import HostedGame
from arena.game.json_session import JsonSession
from arena.game.judge import opinions_of, turn_of
from arena.game.seated import own_name_of, spots_of
from arena.game.session import Session, line_of
from arena.game.slips import likely_slips
from arena.game.traits import has_method, plays_on_after_a_forfeit
from arena.game.values import from_numpy, json_of

_OTHER_PLAYS_TRIED = 6
_POSITIONS_JUDGED = 4
_MATCHES_DRAWN = 3
"""Drawing every position for every seat takes far longer than playing, and so does judging one."""
_SVG = "http://www.w3.org/2000/svg"

log = logging.getLogger(__name__)


def check_hosted_game(game: HostedGame, matches: int, seconds: float = math.inf) -> int:
    """What `arena.game.check_game` does, once it has found the game. Returns how many matches began in `seconds`."""
    deadline, played = time.monotonic() + seconds, 0
    configured = [game, *(game.configured(preset, {}) for preset in game.presets)]
    variants = {repr(each.options): each for each in configured}  # a preset may repeat the defaults
    with watching_for_hangs():
        while played < matches and time.monotonic() < deadline:
            for variant in variants.values():
                _Check(variant, played).run()
            played += 1
        for slip in likely_slips(game.rules, played):
            log.warning("%s", slip)
    return played


class _Check:
    """One random match, played again in each of the ways that could show an error."""

    def __init__(self, game: HostedGame, number: int) -> None:
        self._game = game
        self._key = b"conformance %d" % number
        self._random = Random(number)
        self._plays: list[Any] = []
        self._is_drawn = number < _MATCHES_DRAWN
        self._is_free_form = has_method(type(game.rules), "check_play")

    def run(self) -> None:
        with JsonSession(self._game.rules, self._key) as session:
            first = list(self._positions(session))
        if self._game.rules.is_repeatable:
            other_key = self._key if self._game.has_chance else self._key + b" other"
            with JsonSession(self._game.rules, self._key) as again, JsonSession(self._game.rules, other_key) as other:
                self._compare(first, again, other)
            self._try_other_plays()
        if self._is_drawn and has_method(type(self._game.rules), "judge"):
            self._try_the_judge()
        if plays_on_after_a_forfeit(self._game.rules):
            self._try_a_forfeit()
        session_of_referee = self._game.storage.start_session(self._key, 0)
        try:
            self._try_the_protocol(session_of_referee)
        finally:
            self._game.storage.close_session(session_of_referee)

    def _compare(self, first: list[bytes], again: JsonSession, other: JsonSession) -> None:
        # Two matches in step also show state that they share, such as a list on the class.
        for place, seen in enumerate(zip(first, self._positions(again), self._positions(other), strict=False)):
            if seen[1] != seen[0]:
                raise self._error(
                    place,
                    "the same seed and plays gave another position. Take all chance from the argument of set_up, "
                    "not from the module `random`, and make the position anew there. If an engine that you wrap "
                    "has chance of its own, set is_repeatable = False",
                )
            if seen[2] != seen[0]:
                cause = (
                    "two matches share their position"
                    if self._game.has_chance
                    else "has_chance is False, but the seed matters, or two matches share their position"
                )
                raise self._error(place, cause)

    def _positions(self, session: JsonSession) -> Iterator[bytes]:
        """A hash of all that can be seen of each position of the match, whose plays are drawn as they are needed."""
        while True:
            place = len(session.plays)
            seen = self._seen(session)
            if seen != self._seen(session):
                raise self._error(place, "looking at a position changed it, or gave another answer the second time")
            yield hashlib.sha256(seen.encode()).digest()
            if session.seat < 0:
                return
            if place == len(self._plays):
                self._plays.append(self._random.randrange(len(session.legal)))
            session.play_listed(self._plays[place] % len(session.legal))

    def _seen(self, session: JsonSession) -> str:
        match, name, place = session.match, self._game.name, len(session.plays)
        seats = range(len(self._game.sides))
        pictures = [guarded(name, match.picture, seat) for seat in (None, *seats)]
        if not all(isinstance(picture, str) for picture in pictures):
            raise self._error(place, "picture() must give a text")
        drawings = {seat: guarded(name, match.drawing, seat) for seat in (None, *seats) if self._is_drawn}
        if type(match).drawing is not Game.drawing:
            pictures += [self._checked_drawing(drawing, place) for drawing in drawings.values()]
        if session.applied:
            pictures += [guarded(name, commentary_of, match, seat) for seat in (None, *seats)]
        if session.seat < 0:
            return repr((pictures, guarded(name, match.outcome)))
        view = guarded(name, match.view, session.seat)
        arguments = [session.seat] if self._game.is_simultaneous else []
        legal = list(guarded(name, match.legal_plays, *arguments))
        if not all(isinstance(each, dict) for each in (view, *legal)):
            raise self._error(place, "a view and each legal play must be a dictionary, to be sent as a JSON object")
        encoded = [json_of(view, "view()", name), *(json_of(play, "legal_plays()", name) for play in legal)]
        try:  # stricter than in play, where NaN would be sent as null, and a set in any order
            json.dumps((view, legal), allow_nan=False, skipkeys=True, default=from_numpy)
        except (TypeError, ValueError) as error:
            raise self._error(place, f"a view or a legal play is not JSON: {error}") from None
        if len(set(encoded[1:])) < len(legal):
            raise self._error(place, "two legal plays are the same")
        if self._is_drawn:
            for play in legal:
                spots_of(match, drawings[session.seat], session.seat, play)
                own_name_of(match, session.seat, play)
        return repr((pictures, session.seat, encoded))

    def _checked_drawing(self, drawing: object, place: int) -> str:
        if not isinstance(drawing, str):
            raise self._error(place, f"drawing() must give the text of an SVG image, not {drawing!r}")
        try:
            root = ElementTree.fromstring(drawing)
        except ElementTree.ParseError as error:
            raise self._error(place, f"a drawing is not well-formed SVG: {error}") from None
        if root.tag != f"{{{_SVG}}}svg":
            raise self._error(place, f'a drawing must begin <svg xmlns="{_SVG}"')
        return drawing

    def _try_other_plays(self) -> None:
        for place in self._random.sample(range(len(self._plays)), min(len(self._plays), _OTHER_PLAYS_TRIED)):
            with JsonSession(self._game.rules, self._key) as session:
                for choice in self._plays[:place]:
                    session.play_listed(choice)
                session.play_listed(self._random.randrange(len(session.legal)))

    def _try_the_judge(self) -> None:
        """Ask the judge twice at a few turns, among them the first and the last."""
        rules, turns = self._game.rules, []
        with JsonSession(rules, self._key) as session:
            while session.seat >= 0:
                turns.append((len(session.plays), turn_of(session)))
                session.play_listed(self._random.randrange(len(session.legal)))
        for place, turn in turns[:: len(turns) // _POSITIONS_JUDGED + 1] + turns[-1:]:
            first, again = (opinions_of(rules, turn["view"], turn["legal"], Random(place)) for _ in range(2))
            if first != again:
                raise self._error(place, "judge() gave other values for the same view. Take all chance from `random`")

    def _try_a_forfeit(self) -> None:
        """Let a seat forfeit, and play on to the end without it."""
        forfeit_at = self._random.randrange(len(self._plays) or 1)
        with JsonSession(self._game.rules, self._key) as session:
            for place in count():
                if session.seat < 0:
                    return
                if place == forfeit_at:
                    session.forfeit(session.seat)
                else:
                    session.turn(1000, 0)
                    session.play_listed(self._random.randrange(len(session.legal)))

    def _try_the_protocol(self, session: Session) -> None:
        """Send good and bad replies to the session that the referee would get, which a game may have replaced."""
        place = 0
        earlier: list[dict[str, Any]] = []
        session.hello()
        while session.seat >= 0:
            legal = json.loads(session.turn(1000, 0).splitlines()[-1])["legal"]
            stale = [play for play in earlier if all(_differ(play, each) for each in legal)]
            not_listed = [] if self._is_free_form else [b"{}\n", *map(line_of, stale[-2:])]
            for line in (b"nonsense\n", *not_listed):
                if _accepts(session, line):
                    raise self._error(place, f"{line.decode().strip()} is not legal, and was accepted")
            if not _accepts(session, line := line_of(self._random.choice(legal))):
                raise self._error(place, f"{line.decode().strip()} is legal, and was refused")
            earlier = (earlier + legal)[-20:]
            place += 1
        self._game.storage.result_of(session)

    def _error(self, plays: int, problem: str) -> GameError:
        return GameError(f"the game {self._game.description()} fails the test after {plays} plays: {problem}")


def _differ(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return any(one[field] != other[field] for field in one.keys() & other.keys())


def _accepts(session: Session, line: bytes) -> bool:
    try:
        session.reply(line)
    except (session.malformed, session.illegal):
        return False
    return True
