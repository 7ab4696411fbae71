"""What a forfeit is worth in points, wherever points are compared. The stored score stays as it was."""

from arena.scopa.match import DealRecord
from arena.scopa.rules import Rules
from arena.scopa.scoring import NAPOLEONE, Points
from arena.scopa.state import GameState

_MAJORITIES = 4  # cards, coins, settebello and primiera


def conceded_points(rules: Rules, deal: DealRecord, winner: int) -> Points:
    """The winners' items in the deal that was cut short: what they had made, and the rest. The others get none."""
    state = GameState.of(rules, deal.layout)
    for _, card, take in deal.moves:
        state.apply(card, take)
    return Points(state.scope[winner], 1, 1, 1, 1, state.stats[winner].napula)


def forfeit_lead(rules: Rules, winners_score: int) -> int:
    """The lead that the other team gets for that deal: the most that playing the match out could have given it.

    That is to come within a point of the target, and then to take everything in one deal.
    """
    scope = rules.plays_per_deal // 2 - (not rules.table_cards)  # the first play cannot sweep an empty table
    return max(rules.target - 1 - winners_score, 0) + _MAJORITIES + scope + NAPOLEONE * rules.napula
