"""One match of any game, played through the methods of its rules."""

from __future__ import annotations

import copy
import zlib
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any, Self

import msgspec

from arena.game.errors import GameError, IllegalPlay, guarded
from arena.game.finish import FORFEIT, Finish, cut_short, finish_of, with_forfeits
from arena.game.frames import FrameRecorder, Watcher
from arena.game.game import Game, Play, SimultaneousGame
from arena.game.messages import message_line
from arena.game.outcome import winner_of
from arena.game.records import Result
from arena.game.replies import Choices, MalformedReply, shown
from arena.game.session import PROTOCOL, bot_seeds, line_of
from arena.game.traits import count_sides, has_method, plays_on_after_a_forfeit
from arena.game.values import json_of, plain
from arena.text import one_line

_OPENINGS_TRIED = 20
_METHODS = [name for name, value in vars(Game).items() if callable(value) and not name.startswith("_")]
_encode = msgspec.json.Encoder().encode


def unpack_plays(packed: bytes) -> dict[str, Any]:
    """What `JsonSession.result` packed."""
    try:
        stored: dict[str, Any] = msgspec.json.decode(zlib.decompress(packed))
    except zlib.error as error:
        raise ValueError(str(error)) from None
    return stored


class JsonSession:
    """The `Session` of any game. Each call of the game's code is guarded, so its failure cannot pass for a bot's.

    A *step* takes a play from each seat on turn, and only then changes the position. A seat that has forfeited is no
    longer asked: the game eliminates it, or its first legal play stands in.
    """

    malformed = MalformedReply
    illegal = IllegalPlay

    def __init__(self, game: Game, key: bytes, leg: int = 0, opening: int = 0, watch: Watcher | None = None) -> None:
        self._game, self._name, self._sides = game, game.name, tuple(game.sides)
        self._is_simultaneous = isinstance(game, SimultaneousGame)
        self._is_free_form = has_method(type(game), "check_play")
        self.plays_on = plays_on_after_a_forfeit(game)
        self._watch = watch
        seeds = bot_seeds(key, leg, len(self._sides))
        self._notices = [
            line_of({"type": "match_start", "seat": seat, "seed": seed}) for seat, seed in enumerate(seeds)
        ]
        self.seat = -1
        self.legal: list[Play] = []
        """The plays of the seat to ask next."""
        self.game_errors: list[str] = []
        """What `check_play` raised by mistake. The match went on."""
        self._forfeits: list[dict[str, int]] = []
        self._out: set[int] = set()
        self._leaving: list[int] = []
        self._is_open = False
        try:
            guarded(self._name, self._begin, key, opening)
        except BaseException:
            self.close()
            raise

    def _begin(self, key: bytes, opening: int) -> None:
        """Set up the match and play its opening. One that ends the match is drawn again, and then shortened."""
        chance = Random(b"opening" + key)
        lengths = [length for length in range(opening, 0, -1) for _ in range(_OPENINGS_TRIED)]
        for length in [*lengths, 0]:
            self._set_up(key)
            while self._steps < length and not self.finish:
                for seat, choices in self._on_turn.items():
                    self._choose_listed(seat, chance.choice(range(len(choices.plays))))
                self._apply()
            if not self.finish:
                break
        self.opening = len(self.plays)
        self._advance()

    def _set_up(self, key: bytes) -> None:
        self.close()
        self.match: Any = copy.copy(self._game)
        self.random = Random(key)
        self.plays: list[dict[str, Any]] = []
        """Each with its `seat`, and its `play` as JSON."""
        self.applied = 0
        """How many of them the position holds. The rest are secret until their step is complete."""
        self.finish: Finish | None = None
        self._steps = 0
        self._on_turn: dict[int, Choices] = {}
        self._chosen: dict[int, Any] = {}
        self._recorder = None if self._game.is_repeatable else FrameRecorder(len(self._sides))
        self._is_open = True
        self.match.set_up(self.random)
        if hidden := vars(self.match).keys() & _METHODS:
            name = min(hidden)
            raise GameError(f"self.{name} hides the method {name}() of {self._name}: rename the attribute")
        self._look()

    def close(self) -> None:
        if self._is_open and has_method(type(self._game), "close"):
            self._is_open = False
            guarded(self._name, type(self.match).close, self.match)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # What the referee asks

    def hello(self) -> bytes:
        hello = {"type": "hello", "protocol": PROTOCOL, "game": self._name, "rules": self._game.options}
        if self._is_free_form:
            hello["free_form"] = True
        return message_line(hello, "`options`", self._name)

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        name, seat = self._name, self.seat
        view, legal = guarded(name, self.match.view, seat), self._on_turn[seat].json
        turn = {"type": "turn", "time_ms": time_ms, "bank_ms": bank_ms, "view": view, "legal": legal}
        line = message_line(turn, "view()", name)
        return self.notices(seat) + line if self._notices[seat] else line

    def reply(self, line: bytes) -> None:
        if self._is_free_form:
            self._choose_freely(self.seat, line)
        else:
            self._choose_listed(self.seat, self._on_turn[self.seat].place_of(line))
        guarded(self._name, self._advance)

    def play_listed(self, place: int) -> None:
        """Make one of the `legal` plays for the seat on turn. If the game refuses it, that is the game's error."""
        guarded(self._name, self._choose_listed, self.seat, place)
        guarded(self._name, self._advance)

    def forfeit(self, seat: int) -> None:
        self._out.add(seat)
        self._forfeits.append({"seat": seat, "after": len(self.plays)})
        if not self.plays_on or len(self._forfeited_sides()) == count_sides(self._game):
            self.stop()
            return
        if has_method(type(self._game), "eliminate"):
            self._leaving.append(seat)
        # Seats that move at once must all see the same position, so one of them leaves only when the rest have played.
        if self._leaving and not self._chosen and (len(self._on_turn) == 1 or seat not in self._on_turn):
            guarded(self._name, self._eliminate)
        guarded(self._name, self._advance)

    def stop(self, culprit: int | None = None) -> None:
        """End the match where it stands, with the `culprit`'s side last."""
        if culprit is not None:
            self._out.add(culprit)
        self.finish = cut_short(self._game)
        self._advance()

    def notices(self, seat: int) -> bytes:
        notices, self._notices[seat] = self._notices[seat], b""
        return notices

    def result(self) -> Result:
        """It packs `plays`, `opening`, the game's own fields, and `forfeits` and `frames` where a replay needs them."""
        assert self.finish
        own_fields = guarded(self._name, self.match.own_export_fields)
        if not isinstance(own_fields, Mapping):
            raise self._error(f"own_export_fields() must give a dictionary, not {one_line(repr(own_fields))}")
        stored: dict[str, Any] = {"opening": self.opening, "plays": self.plays, **own_fields}
        if self._forfeits and self.plays_on:
            stored["forfeits"] = self._forfeits
        if self._recorder:
            stored["stored_frames"] = self._recorder.stored()
        packed = zlib.compress(json_of(stored, "own_export_fields()", self._name))
        return Result(*self.finish, packed, int(self.finish.reason != FORFEIT))

    # Taking a play

    def _choose_listed(self, seat: int, place: int) -> None:
        choices = self._on_turn[seat]
        encoded = _encode(choices.plays[place])  # now, since `apply` may change the play
        if not self._is_free_form:
            self._choose(seat, choices.own[place], encoded)
            return
        try:
            play = self.match.check_play(seat, msgspec.json.decode(encoded))
        except IllegalPlay as error:
            raise self._error(f"check_play() refuses {shown(encoded)}, which is in legal_plays(): {error}") from None
        self._choose_checked(seat, play, encoded)

    def _choose_freely(self, seat: int, line: bytes) -> None:
        reply = self._on_turn[seat].free_form(line)
        encoded = _encode(reply)
        try:
            play = guarded(self._name, self.match.check_play, seat, reply)
        except GameError as error:
            if isinstance(error.__cause__, IllegalPlay):
                raise IllegalPlay(f"played {shown(line)}, but {one_line(str(error.__cause__))}") from None
            # Stopping would let one entrant end a contest, and dropping the match would let it escape a loss.
            self.game_errors.append(f"{error}\nThe reply was {shown(line)}, and the first legal play was made instead")
            guarded(self._name, self._choose_listed, seat, 0)
        else:
            self._choose_checked(seat, play, encoded)

    def _choose_checked(self, seat: int, play: object, reply: bytes) -> None:
        """Take what `check_play` gave. A reply that differs is stored too, since a replay checks it again."""
        if play is None:
            raise self._error("check_play() must return the play to apply")
        try:
            encoded = json_of(play, "the play", self._name)
        except GameError:
            encoded = reply
        self._choose(seat, play, encoded)
        if encoded != reply:
            self.plays[-1]["reply"] = msgspec.Raw(reply)

    def _choose(self, seat: int, play: object, encoded: bytes) -> None:
        self._chosen[seat] = play
        made = {"seat": seat, "play": msgspec.Raw(encoded)}
        if self._is_simultaneous:
            made["step"] = self._steps + 1
        if seat in self._out:
            made["stand_in"] = True
        self.plays.append(made)

    # Moving on

    def _advance(self) -> None:
        """Go on until a bot must be asked, or the match is over."""
        while not self.finish:
            for seat, choices in self._on_turn.items():
                if seat not in self._chosen and seat not in self._out:
                    self.seat, self.legal = seat, choices.plays
                    return
            if self._leaving:
                self._eliminate()
                continue
            for seat in self._on_turn:
                if seat not in self._chosen:
                    self._choose_listed(seat, 0)
            self._apply()
        self._end(self.finish)

    def _eliminate(self) -> None:
        while self._leaving and not self.finish:
            type(self.match).eliminate(self.match, self._leaving.pop(0))
            self._look()

    def _apply(self) -> None:
        if self._is_simultaneous:
            self.match.apply({seat: self._chosen[seat] for seat in self._on_turn})
        else:
            self.match.apply(self._chosen[next(iter(self._on_turn))])
        self._chosen = {}
        self._steps += 1
        self.applied = len(self.plays)
        self._look()

    def _look(self) -> None:
        """Ask the game about its new position: whether the match is over, and else who may play what."""
        match = self.match
        if self._watch:
            self._watch(match, self.applied)
        if self._recorder:
            self._recorder.watch(match, self.applied)
        if (outcome := match.outcome()) is not None:
            try:
                self.finish = finish_of(outcome, self._game)
            except ValueError as problem:
                raise self._error(str(problem)) from None
        elif self._steps >= self._game.max_plays:
            if not self._out:  # otherwise the plays that stand in may be what keeps it from ending
                raise self._error("the match has not ended. Either outcome() gives no Outcome, or max_plays is too low")
            self.finish = cut_short(self._game)
        elif self._is_simultaneous:
            seats = self._checked_seats(match.seats_on_turn())
            self._on_turn = {seat: self._choices(match.legal_plays(seat)) for seat in seats}
        else:
            self._on_turn = {self._checked_seat(match.seat_on_turn()): self._choices(match.legal_plays())}

    def _checked_seat(self, seat: Any) -> int:
        seat = seat if type(seat) is int else plain(seat)
        if type(seat) is not int or not 0 <= seat < len(self._sides):
            method = "seats_on_turn" if self._is_simultaneous else "seat_on_turn"
            raise self._error(f"{method}() gave {seat!r}, and the seats are 0 to {len(self._sides) - 1}")
        return seat

    def _checked_seats(self, seats: Any) -> list[int]:
        checked = sorted(set(map(self._checked_seat, seats))) if isinstance(seats, Iterable) else []
        if not checked:
            raise self._error(f"seats_on_turn() must list at least one seat while outcome() is None, not {seats!r}")
        return checked

    def _choices(self, plays: Iterable[Play] | None) -> Choices:
        choices = Choices(plays, self._name)
        if problem := choices.problem():
            raise self._error(problem)
        return choices

    def _forfeited_sides(self) -> set[int]:
        return {self._sides[seat] for seat in self._out}

    def _end(self, finish: Finish) -> None:
        self.finish = with_forfeits(finish, self._forfeited_sides(), self._game) if self._out else finish
        self.seat, self.applied = -1, len(self.plays)
        places, score, reason = self.finish
        if score is None and self._game.max_lead is not None:  # the protocol promises a score in such a game
            score = (0,) * len(places)
        ending = {"type": "match_end", "winner": winner_of(places), "score": score, "reason": reason, "places": places}
        line = message_line(ending, "outcome()", self._name)
        self._notices = [notices + line for notices in self._notices]

    def _error(self, problem: str) -> GameError:
        return GameError(f"the game {self._name} is at fault after {len(self.plays)} plays: {problem}")
