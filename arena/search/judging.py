"""The champion's opinion of a play that was made, for `arena review`. Like the champion, it has only a view."""

import math

from arena.scopa import Play, View
from arena.search.belief import Belief
from arena.search.chance import Chance
from arena.search.clock import COMPILED, Clock
from arena.search.goal import Goal
from arena.search.loading import move_of, replayed
from arena.search.lookahead import Lookahead
from arena.search.players import best_play, rate_plays
from arena.search.tuning import tuning_for
from arena.search.weights import family_of, networks_for

SEARCHES = COMPILED
"""As plain Python a search takes hundreds of times as long, so the policy advises and the critic measures alone."""

# With two players or a stock, a world is quicker to draw and tells less.
_PLAYOUTS = {"assi": 250, "scopone": 250, "scopa": 3000}
_WORLDS = {"assi": 24, "scopone": 24, "scopa": 400}
_STEPS_BETWEEN_WORLDS = 8
_WORLDS_WITHOUT_SEARCH = 6


def advice(view: View, seed: int) -> Play:
    """What the champion would play. It plays to win the match, which near its end may cost points."""
    if not SEARCHES:
        return next(iter(rate_plays(view)))
    return best_play(view, iterations=_PLAYOUTS[family_of(view.rules)], seed=seed)


def gain(view: View, made: Play, other: Play, seed: int) -> float:
    """By how many points `other` does better in this deal than `made`, when both are tried on the same worlds.

    One world is much like the one before it, so only the answers for different seeds are independent.
    """
    policy, critic = networks_for(view.rules)
    board, past = replayed(view)
    tuning, clock = tuning_for(view.rules, board.remaining).for_any_partner(), Clock(math.inf)
    worlds = _WORLDS[family_of(view.rules)]
    if not SEARCHES:
        past, worlds = [], _WORLDS_WITHOUT_SEARCH
        tuning = tuning._replace(plays=0, exact_cards=6, critic_share=0.0)
    belief = Belief(board, past, policy, tuning, Chance(seed))
    lookahead = Lookahead(board, policy, critic, tuning.plays, tuning.exact_cards, Goal(), clock, tuning.critic_share)
    belief.walk(tuning.first_steps, clock)
    total = 0.0
    for _ in range(worlds):
        belief.walk(min(tuning.steps_per_world, _STEPS_BETWEEN_WORLDS), clock)
        total += lookahead.value(belief.world, move_of(other)) - lookahead.value(belief.world, move_of(made))
    return total / worlds
