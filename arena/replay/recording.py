"""The messages that one seat of a stored match was sent, built again from its key and its plays."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.errors import InputError
from arena.game import Game
from arena.game.messages import short_turn
from arena.game.session import Session
from arena.replay.screen import check_seat
from arena.store.reader import Database


class Turn(NamedTuple):
    place: str
    plays_before: int
    made: str | None
    """What the bot played then; None for the turn that it forfeited."""


class Recording:
    """`limits` are those flags that override the tournament's; the messages stay as they were sent."""

    def __init__(
        self, database: Database, game: Game, match_id: str, seat: int | None, limits: Mapping[str, Any]
    ) -> None:
        match, stored = database.match(match_id), database.settings.limits
        check_seat(seat, game)
        if seat is None and match.fault is None:
            seats = ", ".join(f"{number} ({name})" for number, name in enumerate(match.names))
            raise InputError(f"match {match.id} has no fault, so choose a --seat: {seats}")
        self.match = match
        self.game = game
        self.seat = match.fault.seat if seat is None and match.fault else seat or 0
        self.bot = match.seats[self.seat]
        self.fault = match.fault if match.fault and match.fault.seat == self.seat else None
        self.limits = replace(stored, **{name: value for name, value in limits.items() if value is not None})
        self._key = database.key_of(match.fixture)
        self._replies = [line for _, line in game.replies_in(match.packed)]
        session = self._session_after(0)
        self.hello, self.malformed, self.illegal = session.hello(), session.malformed, session.illegal
        self._times_ms = round(stored.move_time * 1000), round(stored.time_bank * 1000)
        self.turns = [turn for turn, _ in self._play_through(session)]
        if match.fault:
            session.forfeit(match.fault.seat)
        has_ending = not self.fault and not (match.fault and match.fault.turn is None)
        self.ending = session.notices(self.seat) if has_ending else b""

    def _session_after(self, plays: int) -> Session:
        session = self.game.start_session(self._key, self.match.half)
        for line in self._replies[:plays]:
            session.reply(line)
        return session

    def _play_through(self, session: Session) -> Iterator[tuple[Turn, bytes]]:
        """The bank as it stood is stored only with a fault, so earlier turns show it full."""
        for number, line in enumerate(self._replies):
            is_own = session.seat == self.seat
            messages, place = session.turn(*self._times_ms) if is_own else b"", self.game.place_in(session)
            try:
                session.reply(line)
            except (session.illegal, session.malformed):
                raise InputError(
                    f"match {self.match.id} does not follow the rules: `arena verify` tells more"
                ) from None
            if is_own:
                yield Turn(place, number, self.game.last_play_in(session)), messages
        if self.fault and self.fault.turn:
            if short := short_turn(self.fault.turn):
                messages = session.turn(short.time_ms, short.bank_ms)
            else:
                messages = session.notices(self.seat) + self.fault.turn.encode() + b"\n"
            yield Turn(self.game.place_in(session), len(self._replies), None), messages

    def turn_messages(self) -> Iterator[bytes]:
        """Each `turn`, after any messages that need no answer. They may be large, so they are made one at a time."""
        return (messages for _, messages in self._play_through(self._session_after(0)))

    def messages(self) -> Iterator[bytes]:
        yield self.hello
        yield from self.turn_messages()
        yield self.ending

    def judge(self, turn: Turn, line: bytes) -> str:
        """The play that `line` makes, or the error that the referee would raise."""
        session = self._session_after(turn.plays_before)
        session.reply(line)
        return self.game.last_play_in(session)
