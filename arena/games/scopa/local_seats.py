"""A match in which only some seats are bot processes, for the referee to run like any other."""

import json
from collections.abc import Callable, Collection, Sequence

from arena.games.scopa.steps import Position, Step
from arena.scopa import GameState, Match, Play
from arena.scopa.wire import WireMatch


def reply_line(play: Play) -> bytes:
    return json.dumps({"card": play.card, "take": play.take.names()}, separators=(",", ":")).encode() + b"\n"


class MixedMatch:
    """`choose` plays the seats that are not in `bot_seats`, or gives the match up by returning None."""

    malformed = WireMatch.malformed
    illegal = WireMatch.illegal

    def __init__(
        self,
        match: Match,
        seeds: Sequence[int],
        bot_seats: Collection[int],
        choose: Callable[[GameState], Play | None],
        watch: Callable[[Step], object],
    ) -> None:
        self.match = match
        self.last_reply: bytes | None = None
        """The answer to the latest turn, once it has come."""
        self._wire = WireMatch(match, seeds)
        self._bot_seats = bot_seats
        self._choose = choose
        self._watch = watch
        self._play_own_seats()

    def hello(self) -> bytes:
        return self._wire.hello()

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        self.last_reply = None
        return self._wire.turn(time_ms, bank_ms)

    def reply(self, line: bytes) -> None:
        self.last_reply = line
        self._play(line)
        self._play_own_seats()

    def forfeit(self, seat: int) -> None:
        if self.match.winner is None:
            self._wire.forfeit(seat)
        self.seat = -1

    def notices(self, seat: int) -> bytes:
        return self._wire.notices(seat) if seat in self._bot_seats else b""

    def _play(self, line: bytes) -> None:
        state = self.match.state
        before = Position.of(state)
        self._wire.reply(line)
        self._watch(Step.of(before, state))

    def _play_own_seats(self) -> None:
        while (seat := self._wire.seat) >= 0 and seat not in self._bot_seats:
            if play := self._choose(self.match.state):
                self._play(reply_line(play))
            else:
                self._wire.forfeit(seat)
        self.seat = seat
