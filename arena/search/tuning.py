"""The constants of the champion's search, in each of its versions."""

from typing import NamedTuple

from arena.search.board import Board

TO_THE_END = 40


class Looseness(NamedTuple):
    """How loosely a player follows the policy."""

    early: float
    """The loss in points that makes a move e times rarer, at the start of a deal."""
    late: float
    """The same with ten cards left, when a player who searches knows more than the policy does."""
    lapses: float
    """The share of moves that are random."""

    def temperature(self, cards: int) -> float:
        return self.early + (self.late - self.early) * min((40 - cards) / 30, 1) ** 2


class Tuning(NamedTuple):
    partner: Looseness
    """A partner is most often this same program, and the opponents could be anyone."""
    opponent: Looseness
    steps_per_world: int
    """Of the chain that draws the hidden hands."""
    plays: int
    """How many plays the policy makes after a move, before the critic judges the board."""
    exact_cards: int
    """So many last cards are solved."""
    rating_worlds: float
    """The policy's rating of a move counts as this many worlds."""
    usual_variance: float
    """Of the difference between two moves' values on one world."""
    drop_at: float
    """A move is dropped this many standard errors behind the leader."""


def tuning_for(board: Board, version: int) -> Tuning:
    return _first(board.remaining) if version == 1 else _second(board)


def _first(cards: int) -> Tuning:
    """This version is released, so nothing here may change."""
    partner, opponent = Looseness(0.25, 0.25, 0.02), Looseness(0.38, 0.38, 0.06)
    return Tuning(partner, opponent, 8, TO_THE_END, 12 if cards <= 28 else 8, cards * cards / 7.0, 15.0, 2.5)


def _second(board: Board) -> Tuning:
    cards = board.remaining
    partner, opponent = Looseness(0.09, 0.42, 0.01), Looseness(0.17, 0.45, 0.03)
    exact_cards = 8 if board.last_seat == 3 else 6
    return Tuning(partner, opponent, 4, 11 if cards > 22 else TO_THE_END, exact_cards, cards * cards / 12.0, 5.0, 2.5)
