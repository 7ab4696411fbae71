"""The messages that one seat of a stored match was sent, built again from the stored cards and plays."""

from collections.abc import Mapping
from itertools import repeat
from typing import Any, NamedTuple

from msgspec.structs import replace

from arena.errors import InputError
from arena.games.scopa.local_seats import reply_line
from arena.games.scopa.steps import match_on, plays_of
from arena.scopa import Match, Play
from arena.scopa.wire import WireMatch
from arena.store.records import Settings, StoredMatch, seating
from arena.store.seeds import bot_seeds, pair_key


class Turn(NamedTuple):
    messages: bytes
    """The `turn`, after any messages that need no answer."""
    deal: int
    play: int
    made: Play | None
    """What the bot played then; None for the turn that it forfeited."""


class Recording:
    """`limits` are those flags that override the tournament's; the messages stay as they were sent."""

    def __init__(self, match: StoredMatch, settings: Settings, seat: int | None, limits: Mapping[str, Any]) -> None:
        if seat is None and match.fault is None:
            seats = ", ".join(f"{number} ({bot.name})" for number, bot in enumerate(match.seats))
            raise InputError(f"match {match.id} has no fault, so choose a --seat: {seats}")
        self.match = match
        self.seat = match.fault.seat if seat is None and match.fault else seat or 0
        self.bot = match.seats[self.seat]
        self.fault = match.fault if match.fault and match.fault.seat == self.seat else None
        self.limits = replace(settings.limits, **{name: value for name, value in limits.items() if value is not None})
        self.turns: list[Turn] = []
        self._rules = settings.rules
        self._deals = match.deals
        key = pair_key(settings.seed, seating(match.seats, -match.half), match.fixture.number)
        wire = WireMatch(match_on(self._deals, self._rules), bot_seeds(key, match.half))
        self.hello = wire.hello()
        self._record_turns(wire, round(settings.limits.move_time * 1000), round(settings.limits.time_bank * 1000))
        if match.fault:
            wire.forfeit(match.fault.seat)
        has_ending = not self.fault and not (match.fault and match.fault.turn is None)
        self.ending = wire.notices(self.seat) if has_ending else b""

    def _record_turns(self, wire: WireMatch, time_ms: int, bank_ms: int) -> None:
        """The bank as it stood is stored only with a fault, so earlier turns show it full."""
        for play in plays_of(self._deals):
            if wire.seat == self.seat:
                self._add(wire, wire.turn(time_ms, bank_ms), play)
            wire.reply(reply_line(play))
        if self.fault and self.fault.turn:
            self._add(wire, wire.notices(self.seat) + self.fault.turn.encode() + b"\n", None)

    def _add(self, wire: WireMatch, messages: bytes, made: Play | None) -> None:
        self.turns.append(Turn(messages, wire.match.state.deal, len(wire.match.state.moves) + 1, made))

    def messages(self) -> bytes:
        return b"".join([self.hello, *(turn.messages for turn in self.turns), self.ending])

    def judge(self, turn: Turn, line: bytes) -> Play:
        """The play that `line` makes, or the error that the referee would raise."""
        deal = self._deals[turn.deal - 1]
        match = Match(self._rules, repeat(deal.layout))
        state = match.state
        for _, card, take in deal.moves[: turn.play - 1]:
            state.apply(card, take)
        WireMatch(match, [0] * 4).reply(line)
        return Play(*state.history[-1][1:])
