"""A match as a person follows it: one position and one play at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena.game.session import line_of
from arena.scopa import CardSet, DealRecord, GameState, Match, Play, Points, Rules
from arena.scopa.wire import WireMatch


class Position(NamedTuple):
    """A `GameState` as it stood."""

    deal: int
    play: int
    dealer: int
    seat: int
    hands: list[CardSet]
    table: CardSet
    captured: list[CardSet]
    scope: tuple[int, ...]
    score: tuple[int, int]
    stock: int

    @classmethod
    def of(cls, state: GameState) -> Position:
        place = (state.deal, len(state.moves) + 1, state.dealer, state.seat)
        return cls(*place, state.hands, state.table, state.captured, tuple(state.scope), state.score, state.stock)


class Step(NamedTuple):
    before: Position
    play: Play
    after: Position
    points: tuple[Points, Points] | None
    """The deal's points, after its last card."""

    @classmethod
    def of(cls, before: Position, state: GameState) -> Step:
        """The play that has just been made on `state`."""
        _, card, take = state.history[-1]
        return cls(before, Play(card, take), Position.of(state), state.points() if state.is_over else None)

    @property
    def is_scopa(self) -> bool:
        return self.after.scope != self.before.scope

    def leftovers(self) -> tuple[int, CardSet]:
        """The team that gets what the deal's last card left on the table, and those cards."""
        own = self.play.take | CardSet([self.play.card]) if self.play.take else CardSet()
        gains = [after - before - own for before, after in zip(self.before.captured, self.after.captured, strict=True)]
        return (1, gains[1]) if gains[1] else (0, gains[0])


def steps_of(deals: list[DealRecord], rules: Rules) -> tuple[list[Step], Position]:
    """Every play of a stored match, and the position where it ended."""
    match = match_on(deals, rules)
    steps = []
    for play in plays_of(deals):
        before = Position.of(match.state)
        match.state.play(play)
        steps.append(Step.of(before, match.state))
        if match.state.is_over:
            match.end_deal()
    return steps, Position.of(match.state)


def match_on(deals: Iterable[DealRecord], rules: Rules) -> Match:
    """A new match on the same cards."""
    return Match(rules, (deal.layout for deal in deals))


def plays_of(deals: Iterable[DealRecord]) -> Iterator[Play]:
    return (Play(card, take) for deal in deals for _, card, take in deal.plays)


def reply_line(play: Play) -> bytes:
    return line_of({"card": str(play.card), "take": play.take.names()})


def step_by(wire: WireMatch, line: bytes) -> Step:
    """Make a play, and say what it did."""
    state = wire.match.state
    before = Position.of(state)
    wire.reply(line)
    return Step.of(before, state)
