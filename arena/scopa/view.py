"""The game as one seat knows it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from arena.scopa.captures import is_scopa, table_after
from arena.scopa.cards import CARDS, DECK, NO_CARDS, NUMBERS, CardSet, Play, Played
from arena.scopa.rules import Rules
from arena.scopa.scoring import Stats

POSITIONS = ("primo", "secondo", "aletta", "mazziere")
_LAID = {str(card): Play(card) for card in CARDS}

T = TypeVar("T")


def position_of(seat: int, dealer: int, players: int) -> str:
    """A seat's place after the dealer. Of two players, one is `primo` and the other `mazziere`."""
    return POSITIONS[-1 if seat == dealer else (seat - dealer - 1) % players]


class Outcome(NamedTuple):
    """What a play would do."""

    taken: CardSet
    """The cards that go to the team's pile, the played one included; none if it is laid."""
    scopa: bool
    table: CardSet
    """What is left on the table."""


class _Field(Generic[T]):
    """A field of the protocol's view that needs no conversion."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, view: View, owner: type) -> T:
        value: T = self if view is None else view.message["view"][self._name]
        return value


class View:
    """A `turn` message, typed. Fields convert when read, so a bot pays only for those it uses.

    Pairs are indexed by team.

    >>> from arena.sdk import position
    >>> view = position(hand="7d 9b", table="3c 4s", rules="scopa")
    >>> view.hand_sizes, view.stock, len(view.unseen)
    ([2, 2], 30, 32)
    >>> view.outcome(view.legal[0])
    Outcome(taken=CardSet('3c 4s 7d'), scopa=True, table=CardSet(''))
    """

    __slots__ = ("_history", "_history_length", "message", "rules")

    seat = _Field[int]()
    hand_sizes = _Field[list[int]]()
    score = _Field[list[int]]()
    scope = _Field[list[int]]()
    dealer = _Field[int]()
    position = _Field[str]()
    deal = _Field[int]()
    play = _Field[int]()
    last_capture = _Field[int | None]()

    def __init__(self, message: dict[str, Any], rules: Rules, history: Sequence[dict[str, Any]]) -> None:
        self.message = message
        self.rules = rules
        self._history = history
        self._history_length = len(history)  # the caller goes on adding to the list

    @property
    def time_ms(self) -> int:
        """This move's allowance of CPU time."""
        return int(self.message["time_ms"])

    @property
    def bank_ms(self) -> int:
        """What is left of the match's reserve for overruns."""
        return int(self.message["bank_ms"])

    @property
    def team(self) -> int:
        return self.seat % 2

    @property
    def legal(self) -> list[Play]:
        return [
            Play(CARDS[NUMBERS[play["card"]]], CardSet(play["take"])) if play["take"] else _LAID[play["card"]]
            for play in self.message["legal"]
        ]

    @property
    def hand(self) -> CardSet:
        """Carte in mano."""
        return CardSet(self.message["view"]["hand"])

    @property
    def table(self) -> CardSet:
        """Carte a terra."""
        return CardSet(self.message["view"]["table"])

    @property
    def captured(self) -> list[CardSet]:
        return [CardSet(pile) for pile in self.message["view"]["captured"]]

    @property
    def stats(self) -> list[Stats]:
        return [Stats.of(pile.bits, self.rules.napula) for pile in self.captured]

    @property
    def history(self) -> list[Played]:
        """Every play of this deal so far."""
        return [
            Played(played["seat"], CARDS[NUMBERS[played["card"]]], CardSet(played["take"]))
            for played in self._history[: self._history_length]
        ]

    @property
    def stock(self) -> int:
        """How many cards are still to be dealt; 0 under rules without a stock."""
        return int(self.message["view"].get("stock", 0))

    @property
    def cards_remaining(self) -> int:
        """Carte rimaste: how many cards are still to be played, this one and the stock included."""
        fields = self.message["view"]
        remaining: int = sum(fields["hand_sizes"]) + fields.get("stock", 0)
        return remaining

    @property
    def in_play(self) -> CardSet:
        """Carte in gioco: every hand, the stock and the table."""
        first, second = self.captured
        return DECK - first - second

    @property
    def outside(self) -> CardSet:
        """Carte esterne: in play, but outside this hand."""
        return self.in_play - self.hand

    @property
    def unseen(self) -> CardSet:
        """Carte in giro: the cards in the other hands and in the stock."""
        return self.outside - self.table

    def outcome(self, play: Play) -> Outcome:
        """What a legal play would do, before the last card's leftovers are handed out."""
        table, card, take = self.table.bits, play.card.number, play.take.bits
        return Outcome(
            CardSet.from_bits(take | 1 << card) if take else NO_CARDS,
            is_scopa(table, card, take, self.cards_remaining == 1, self.rules),
            CardSet.from_bits(table_after(table, card, take)),
        )

    def __repr__(self) -> str:
        return f"<View of seat {self.seat}, play {self.play}: hand {self.hand}, table {self.table or 'empty'}>"
