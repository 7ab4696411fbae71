"""One match spoken in the protocol's lines, for any game."""

from __future__ import annotations

import hashlib
import math
import zlib
from collections.abc import Mapping
from random import Random
from typing import Any, Protocol

import msgspec

from arena.game.errors import GameError, guarded
from arena.game.messages import message_line
from arena.game.records import Result
from arena.game.rules import GameRules, Outcome, Play
from arena.game.values import json_of, plain
from arena.text import one_line

PROTOCOL = 1
FORFEIT = "forfeit"
_OPENINGS_TRIED = 20
_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode  # quicker than the functions


class Session(Protocol):
    """All that the referee knows of a game."""

    @property
    def seat(self) -> int:
        """The seat on turn, or -1 once the match is over."""

    @property
    def malformed(self) -> type[Exception]: ...

    @property
    def illegal(self) -> type[Exception]: ...

    def hello(self) -> bytes: ...

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        """The messages for the seat on turn. The last line asks for a reply."""

    def reply(self, line: bytes) -> None:
        """Make the play, or raise `malformed` or `illegal` with the reason."""

    def forfeit(self, seat: int) -> None: ...

    def notices(self, seat: int) -> bytes:
        """Take the messages for `seat` that need no answer and have not been sent."""


class MalformedReply(ValueError):
    """A line that is not a play at all."""


class IllegalReply(ValueError):
    """A play that is not among the legal ones."""


def bot_seeds(key: bytes, half: int, seats: int) -> list[int]:
    """The `seed` that each seat gets in one match of a pair. It tells nothing about the game's chance."""
    digest = hashlib.shake_256(b"bots" + bytes([half]) + key).digest(4 * seats)
    return [int.from_bytes(digest[start : start + 4]) for start in range(0, 4 * seats, 4)]


def line_of(message: object) -> bytes:
    return msgspec.json.encode(message) + b"\n"


def unpack_plays(packed: bytes) -> dict[str, Any]:
    """What `JsonSession` stored: `plays`, each with its `seat` and `play`; `opening`; and the game's own fields."""
    try:
        stored: dict[str, Any] = msgspec.json.decode(zlib.decompress(packed))
    except zlib.error as error:
        raise ValueError(str(error)) from None
    return stored


class JsonSession:
    """Every call of the game's code is guarded, so that its failure cannot pass for a bot's."""

    malformed = MalformedReply
    illegal = IllegalReply

    def __init__(self, game: GameRules, key: bytes, half: int, opening: int) -> None:
        self._game = game
        seeds = bot_seeds(key, half, len(game.sides))
        self._notices = [
            line_of({"type": "match_start", "seat": seat, "seed": seed}) for seat, seed in enumerate(seeds)
        ]
        self.opening = 0
        self.outcome: Outcome | None = None
        self.legal: list[Play] = []
        """Without NumPy's values, which do not compare as numbers and lists do."""
        self._own_plays: list[Play] = []  # the same as the game made them, to give back to it
        self._legal_json = msgspec.Raw(b"[]")
        self.seat = -1
        self._begin(key, opening)
        if self.outcome:
            self._end(self.outcome)

    def _begin(self, key: bytes, opening: int) -> None:
        """An opening that ends the match would leave the bots nothing to do, so it is drawn again, or shortened."""
        chance = Random(b"opening" + key)
        for length in [*(length for length in range(opening, 0, -1) for _ in range(_OPENINGS_TRIED)), 0]:
            self.match = guarded(self._game.name, self._game.new_match, key)
            self.plays: list[Play] = []
            guarded(self._game.name, self._look)
            while len(self.plays) < length and not self.outcome:
                guarded(self._game.name, self._apply, chance.choice(range(len(self.legal))))
            if not self.outcome:
                self.opening = length
                return

    def hello(self) -> bytes:
        hello = {"type": "hello", "protocol": PROTOCOL, "game": self._game.name, "rules": self._game.options}
        return message_line(hello, "`options`", self._game.name)

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        name, seat = self._game.name, self.seat
        view = guarded(name, self.match.view, seat)
        turn = {"type": "turn", "time_ms": time_ms, "bank_ms": bank_ms, "view": view, "legal": self._legal_json}
        line = message_line(turn, "view()", name)
        return self.notices(seat) + line if self._notices[seat] else line

    def _error(self, problem: str) -> GameError:
        return GameError(f"the game {self._game.name} is at fault after {len(self.plays)} plays: {problem}")

    def reply(self, line: bytes) -> None:
        guarded(self._game.name, self._apply, self._chosen(line))
        if self.outcome:
            self._end(self.outcome)

    def _chosen(self, line: bytes) -> int:
        """The play's place in `legal`. A reply may add fields, and leave out any that it does not need to name one."""
        try:
            reply = _decode(line)
        except (ValueError, RecursionError):
            reply = None
        try:
            return self.legal.index(reply)
        except (ValueError, RecursionError):
            sent = msgspec.json.decode(self._legal_json)  # a tuple was sent as a list
        if not isinstance(reply, dict) or not any(reply.keys() & play.keys() for play in sent):
            raise MalformedReply(f'a reply is one entry of "legal", such as {_shown(sent[0])}')
        agreeing = [
            place
            for place, play in enumerate(sent)
            if (shared := reply.keys() & play.keys()) and all(reply[name] == play[name] for name in shared)
        ]
        whole = [place for place in agreeing if sent[place].keys() <= reply.keys()]
        if whole or len(agreeing) == 1:
            return max(whole or agreeing, key=lambda place: len(sent[place]))
        problem = f"which could be any of {len(agreeing)} plays" if agreeing else 'which is not in "legal"'
        raise IllegalReply(f"played {one_line(line.decode(errors='replace'), 120)}, {problem}")

    def _apply(self, place: int) -> None:
        play = msgspec.Raw(_encode(self.legal[place]))  # apply may change it
        self.plays.append({"seat": self.seat, "play": play})
        self.match.apply(self._own_plays[place])
        self._look()

    def _look(self) -> None:
        game, outcome = self._game, self.match.outcome()
        if outcome is not None:
            self.outcome = Outcome(*map(plain, outcome)) if isinstance(outcome, Outcome) else outcome
            problem = _outcome_problem(self.outcome, game)
        else:
            seat, plays = self.match.seat_on_turn(), self.match.legal_plays()
            self.outcome, self.seat = None, seat if type(seat) is int else plain(seat)
            self.legal = self._own_plays = [] if plays is None else list(plays)
            try:  # most plays are plain already, and copying them would slow every move
                self._legal_json = msgspec.Raw(_encode(self.legal))
            except Exception:
                self._legal_json = msgspec.Raw(json_of(self.legal, "legal_plays()", game.name))
                self.legal = msgspec.json.decode(self._legal_json)
            problem = _turn_problem(self.seat, self.legal, game)
            if len(self.plays) >= game.max_plays:
                problem = "the match has not ended. Either outcome() returns no Outcome, or max_plays is too low"
        if problem:
            raise self._error(problem)

    def forfeit(self, seat: int) -> None:
        self._end(Outcome(1 - self._game.sides[seat], None if self._game.max_lead is None else (0, 0), FORFEIT))

    def _end(self, outcome: Outcome) -> None:
        self.outcome, self.seat = outcome, -1
        line = message_line({"type": "match_end", **outcome._asdict()}, "outcome()", self._game.name)
        self._notices = [notices + line for notices in self._notices]

    def notices(self, seat: int) -> bytes:
        notices, self._notices[seat] = self._notices[seat], b""
        return notices

    def result(self, own_fields: dict[str, Any]) -> Result:
        assert self.outcome
        winner, score, reason = self.outcome
        if not isinstance(own_fields, Mapping):
            raise self._error(f"own_export_fields() must give a dictionary, not {one_line(repr(own_fields))}")
        stored = {"opening": self.opening, "plays": self.plays, **own_fields}
        packed = zlib.compress(json_of(stored, "own_export_fields()", self._game.name))
        return Result(winner, (score[0], score[1]) if score else (0, 0), reason, packed, int(reason != FORFEIT))


def _shown(play: object) -> str:
    return one_line(msgspec.json.encode(play).decode(), 120)


def _turn_problem(seat: object, legal: list[Play], game: GameRules) -> str | None:
    if type(seat) is not int or not 0 <= seat < len(game.sides):
        return f"seat_on_turn() gave {seat!r}, and the seats are 0 to {len(game.sides) - 1}"
    if not legal:
        return (
            "legal_plays() is empty or returns nothing, but outcome() is None. If the seat must pass, make that a play"
        )
    if not isinstance(legal[0], dict) or not legal[0]:
        return f'a legal play must be a JSON object, such as {{"column": 3}}, not {legal[0]!r}'
    return None


def _outcome_problem(outcome: object, game: GameRules) -> str | None:
    if not isinstance(outcome, Outcome):
        return f"outcome() must give an Outcome or None, not {outcome!r}"
    winner, score, reason = outcome
    if winner is not None and (type(winner) is not int or winner not in (0, 1)):
        return f"the winner must be side 0, side 1 or None, not {winner!r}"
    if not isinstance(reason, str) or reason in ("", FORFEIT):
        return f"{reason!r} cannot be a reason"
    if score is None or game.max_lead is None:
        if score is not None:
            return "outcome() gave a score, so the class needs a max_lead: the most by which a side can win"
        return None if game.max_lead is None else "the class has a max_lead, so each outcome needs a score"
    if len(score) != 2 or not all(isinstance(points, int | float) and math.isfinite(points) for points in score):
        return f"the score must be two numbers, not {score!r}"
    return f"the lead in {score} is more than max_lead" if abs(score[0] - score[1]) > game.max_lead + 1e-9 else None
