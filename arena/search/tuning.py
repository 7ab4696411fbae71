"""The constants of the champion's search."""

from typing import NamedTuple

from arena.scopa import Rules
from arena.search.weights import family_of

TO_THE_END = 40
_SEARCHED_CARDS = 32


class Looseness(NamedTuple):
    """How loosely a player follows the policy."""

    early: float
    """The loss in points that makes a move e times rarer, at the start of a deal."""
    late: float
    """The same with ten cards left, when a player who searches knows more than the policy does."""
    lapses: float
    """The share of moves that are random."""
    same_program: float = 0.0
    """The chance that the player is this program, whose habits `policy_share` gives."""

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
    first_steps: int = 60
    """Of the chain, before its world is worth using."""
    searched_cards: int = 40
    """With more cards left than this, the policy's best move is played. A partner can then read the hand from it."""
    critic_share: float = 0.0
    """The part of a playout's value that is the critic's mean opinion on the way, which is less noisy than the end."""

    def for_any_partner(self) -> "Tuning":
        """The partner of a user's bot is no likelier than an opponent to be the champion."""
        return self._replace(partner=self.partner._replace(same_program=self.opponent.same_program))


def tuning_for(rules: Rules, cards: int) -> Tuning:
    """The constants for a move with so many cards still to be played."""
    return _in_scopa(cards, rules.players) if family_of(rules) == "scopa" else _in_scopone(cards)


def policy_share(cards: int) -> float:
    """The share of this program's moves that are simply the policy's best. It follows the policy loosely in the rest.

    The figures were fitted to its own play with `_in_scopone`.
    """
    return 1.0 if cards > _SEARCHED_CARDS else 0.7 if cards > 24 else 0.2 if cards > 16 else 0.0


def _in_scopone(cards: int) -> Tuning:
    """With four players and no stock, whether or not an ace sweeps."""
    return Tuning(
        partner=Looseness(0.17, 0.42, 0.02, same_program=0.9),
        opponent=Looseness(0.15, 0.42, 0.03, same_program=0.1),
        steps_per_world=24,
        plays=7 if cards > 24 else TO_THE_END,
        exact_cards=12,
        rating_worlds=cards * cards / (8 if cards > 24 else 40),
        usual_variance=5.0,
        drop_at=2.5,
        first_steps=200,
        searched_cards=_SEARCHED_CARDS,
        critic_share=0.75 if cards > 16 else 0.45 if cards > 12 else 0.2 if cards > 8 else 0.0,
    )


def _in_scopa(cards: int, players: int) -> Tuning:
    """With a stock or two players, a play tells little about a hand, so every move is searched."""
    partner, opponent = Looseness(0.09, 0.42, 0.01), Looseness(0.17, 0.45, 0.03)
    exact_cards = 8 if players == 4 else 6
    return Tuning(partner, opponent, 4, 11 if cards > 22 else TO_THE_END, exact_cards, cards * cards / 12.0, 5.0, 2.5)
