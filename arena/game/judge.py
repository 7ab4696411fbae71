"""What a game says of the plays that a bot made. `arena.review` decides which of them were mistakes."""

from __future__ import annotations

import copy
import math
from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import msgspec

from arena.errors import InputError
from arena.game.captions import play_words
from arena.game.errors import GameError, guarded
from arena.game.game import Game, Play
from arena.game.json_session import JsonSession
from arena.game.records import PlayedMatch
from arena.game.storage import Storage
from arena.game.traits import has_method
from arena.text import one_line

OTHER_KIND = "chose a weaker play"


class Decision(NamedTuple):
    """A turn on which a bot had a choice. It holds nothing that the seat could not know."""

    deal: int
    play: int
    seat: int
    view: Any
    legal: list[Play]
    made: Play
    made_words: str


class Explanation(msgspec.Struct, frozen=True):
    """Why one play was worse than another, for a person."""

    kind: str
    """What the bot did wrong, such as "left a scopa"."""
    made: str
    better: str
    situation: list[str]
    """Lines that show what the seat saw."""
    position: str | None = None
    """Python that builds the seat's view, in a game that has such a thing."""


class Judge:
    """Values plays by the game's optional method `judge`. A game may bring its own, as Scopa does."""

    smallest_mistake = 0.0
    """A loss of no more than this many points is not worth a mark."""

    def __init__(self, rules: Game, storage: Storage, opening: int) -> None:
        self._rules = rules
        self._storage = storage
        self._opening = opening

    def is_offered(self) -> bool:
        return has_method(type(self._rules), "judge")

    def caveat(self) -> str:
        """Why its verdicts are rougher here than they could be, if they are."""
        return ""

    # Finding the decisions

    def deals_in(self, match: PlayedMatch, seats: Collection[int]) -> dict[int, float]:
        """The deals in which these seats played, each with how much of it they did. Here a match is one deal."""
        has_played = any(reply.seat in seats for reply in self._storage.replies_in(match.packed))
        return {1: 1.0} if has_played and self._storage.can_play_again(match.packed) else {}

    def decisions(self, match: PlayedMatch, key: bytes, seats: Collection[int], deal: int) -> Iterator[Decision]:
        """The choices that these seats made. A random opening and a stand-in's plays are not among them."""
        if problem := self._storage.problem_in(match, key)[0]:
            raise InputError(f"match {match.id} cannot be replayed under this game's rules: {problem}")
        session = self._storage.restart_session(match, key, 0)
        assert isinstance(session, JsonSession)
        with session:
            for seat, reply in self._storage.events_in(match):
                if reply is None:
                    session.forfeit(seat)
                    continue
                turn = turn_of(session) if seat in seats else None
                place = len(session.plays)
                session.reply(reply)
                if turn:
                    made = msgspec.json.decode(reply)
                    words = play_words(msgspec.json.decode(session.plays[place]["play"]))
                    if turn["legal"] != [made]:
                        yield Decision(deal, place + 1, seat, turn["view"], turn["legal"], made, words)

    # Judging one

    def suspicion(self, decision: Decision, random: Random) -> float:
        """A guess at the loss, as cheap as can be. It only says which decisions to look at first."""
        made, *others = self._values(decision, _other_plays(decision), random)
        return max(others) - made

    def advice(self, decision: Decision, random: Random) -> Play:
        """The play that looks best after a quick search, which may be the one that was made."""
        others = _other_plays(decision)
        values = self._values(decision, others, random)
        return [decision.made, *others][values.index(max(values))]

    def gain(self, decision: Decision, other: Play, random: Random) -> float:
        """One estimate of the points by which `other` beats the play that was made. Each call is independent."""
        made, better = self._values(decision, [other], random)
        return better - made

    def explain(self, decision: Decision, better: Play, random: Random) -> Explanation:
        (_, flaw), (_, shared_flaw) = opinions_of(self._rules, decision.view, [decision.made, better], random)
        kind = flaw if flaw and flaw != shared_flaw else OTHER_KIND
        view = one_line(msgspec.json.encode(decision.view).decode(), 300)
        return Explanation(kind, decision.made_words, play_words(better), [f"View    {view}"])

    def _values(self, decision: Decision, others: Sequence[Play], random: Random) -> list[float]:
        """That of the play that was made comes first."""
        return [value for value, _ in opinions_of(self._rules, decision.view, [decision.made, *others], random)]


def _other_plays(decision: Decision) -> list[Play]:
    return [play for play in decision.legal if play != decision.made]


def turn_of(session: JsonSession) -> dict[str, Any]:
    """The message for the seat on turn, as its bot reads it."""
    turn: dict[str, Any] = msgspec.json.decode(session.turn(0, 0).splitlines()[-1])
    return turn


def opinions_of(rules: Game, view: Any, plays: list[Play], random: Random) -> list[tuple[float, str]]:
    """Each play's value and flaw, from the game's `judge`. No match is set up on it, so it knows only the view."""
    unplayed: Any = copy.copy(rules)

    def ask() -> Any:
        answer = type(unplayed).judge(unplayed, copy.deepcopy(view), copy.deepcopy(plays), random)
        return list(answer) if isinstance(answer, Iterator) else answer

    try:
        answer = guarded(rules.name, ask)
    except GameError as error:
        if isinstance(error.__cause__, AttributeError):
            raise GameError(f"{error}\nNo match is set up for judge(): it has only `view` and self.options") from None
        raise
    try:
        pairs = [each if isinstance(each, tuple) else (each, "") for each in answer]
        opinions = [(float(value), one_line(flaw or "", 80)) for value, flaw in pairs]
    except (TypeError, ValueError, AttributeError):
        opinions = []
    if len(opinions) != len(plays) or not all(math.isfinite(value) for value, _ in opinions):
        raise GameError(
            f"judge() of {rules.name} must give a finite number, or a number and a text, for each of the "
            f"{len(plays)} plays, not {one_line(repr(answer))}"
        )
    return opinions
