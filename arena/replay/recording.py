"""The messages that one seat of a stored match was sent, built again from its key and its plays."""

import logging
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from arena.errors import InputError
from arena.game.finish import FORFEIT
from arena.game.hosted import HostedGame
from arena.game.messages import short_turn
from arena.game.records import Place
from arena.game.session import Session, line_of
from arena.referee.limits import with_limits
from arena.replay.screen import check_seat
from arena.store.reader import Database

log = logging.getLogger(__name__)


class Turn(NamedTuple):
    place: Place
    events_before: int
    made: str | None
    """What the bot played then; None for the turn that it forfeited."""


class Recording:
    """One seat's turns in a stored match. `limits` override the tournament's, but change none of the messages."""

    def __init__(
        self, database: Database, game: HostedGame, match_id: str, seat: int | None, limits: Mapping[str, Any]
    ) -> None:
        match = database.match(match_id)
        check_seat(seat, game)
        if seat is None and match.fault is None:
            seats = ", ".join(f"{number} ({name})" for number, name in enumerate(match.names))
            raise InputError(f"match {match.id} has no fault, so choose a --seat: {seats}")
        self.match = match
        self.game = game
        self.seat = match.faults[0].seat if seat is None else seat
        self.bot = match.seats[self.seat]
        self._sent_limits = stored = self.bot.grant.applied_to(database.settings.limits)
        self.fault = next((fault for fault in match.faults if fault.seat == self.seat), None)
        self.limits = replace(stored, **{name: value for name, value in limits.items() if value is not None})
        if not game.storage.can_play_again(match.packed):
            raise InputError(f"{game.name} does not play the same way twice, so its turns cannot be sent again")
        self._key = database.key_of(match.fixture)
        self._events = game.storage.events_in(match)
        self._times_ms = round(stored.move_time * 1000), round(stored.time_bank * 1000)
        with self._session_after(0) as session:
            self.hello, self.malformed, self.illegal = session.hello(), session.malformed, session.illegal
            self.turns = [turn for turn, _ in self._play_through(session)]
            # A match that ended before every bot had started sent them nothing.
            has_begun = match.reason != FORFEIT or any(fault.turn for fault in match.faults) or bool(self.turns)
            self.ending = session.notices(self.seat) if has_begun and not self.fault else b""

    @contextmanager
    def _session_after(self, events: int) -> Iterator[Session]:
        session = self.game.storage.restart_session(self.match, self._key, self.match.leg)
        try:
            for seat, reply in self._events[:events]:
                self._repeat(session, seat, reply)
            yield session
        finally:
            self.game.storage.close_session(session)

    def _repeat(self, session: Session, seat: int, reply: bytes | None) -> None:
        try:
            if reply is None:
                session.forfeit(seat)
            else:
                session.reply(reply)
        except (session.illegal, session.malformed):
            raise InputError(f"match {self.match.id} does not follow the rules: `arena verify` tells more") from None

    def _play_through(self, session: Session) -> Iterator[tuple[Turn, bytes]]:
        """Each turn of the seat, with its messages. They show a full time bank, since only a fault stores that."""
        display, storage = self.game.display, self.game.storage
        for number, (seat, reply) in enumerate(self._events):
            if seat == self.seat and reply is None:
                if self.fault and self.fault.turn:
                    yield Turn(storage.place_in(session), number, None), self._last_messages(session, self.fault.turn)
                return
            messages = session.turn(*self._times_ms) if seat == self.seat else b""
            place = storage.place_in(session)
            self._repeat(session, seat, reply)
            if seat == self.seat:
                yield Turn(place, number, display.last_play_of(session, seat)), messages

    def _last_messages(self, session: Session, stored_turn: str) -> bytes:
        if short := short_turn(stored_turn):
            return session.turn(short.time_ms, short.bank_ms)
        return session.notices(self.seat) + stored_turn.encode() + b"\n"

    def turn_messages(self) -> Generator[bytes, None, None]:
        """Each `turn`, after any messages that need no answer. They may be large, so they are made one at a time."""
        with self._session_after(0) as session:
            yield from (messages for _, messages in self._play_through(session))

    def messages(self) -> Iterator[bytes]:
        yield with_limits(self.hello, self._sent_limits)
        yield from self.turn_messages()
        yield self.ending

    def play_made_by(self, turn: Turn, line: bytes) -> str:
        """The play that `line` makes, or the error that the referee would raise."""
        # Any other line costs playing the match again up to this turn.
        if turn.made is not None and _is_same_json(line, self._events[turn.events_before].reply):
            return turn.made
        with self._session_after(turn.events_before) as session:
            earlier_errors = len(self.game.storage.errors_in(session))
            session.reply(line)
            for error in self.game.storage.errors_in(session)[earlier_errors:]:
                log.warning("%s", error)
            return self.game.display.last_play_of(session, self.seat)


def _is_same_json(line: bytes, stored: bytes | None) -> bool:
    try:
        return line_of(msgspec.json.decode(line)) == stored
    except (ValueError, RecursionError):
        return False
