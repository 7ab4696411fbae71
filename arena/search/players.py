"""The two searches, each from a view to a play."""

import math
import re

from arena.scopa import Play, View
from arena.search.belief import Belief
from arena.search.chance import Chance
from arena.search.clock import Clock
from arena.search.goal import MatchGoal
from arena.search.loading import board_of, check_view, play_of, replayed, state_of
from arena.search.lookahead import Lookahead
from arena.search.race import Race
from arena.search.tree import Tree
from arena.search.tuning import tuning_for
from arena.search.weights import VERSION, check_version, networks_for

_UNLIMITED = 2**62


def ismcts(view: View, *, iterations: int | None = None, think: float | None = None, seed: int = 0) -> Play:
    """The play that plain information-set Monte Carlo tree search prefers.

    It stops after `iterations`, after `think` seconds of CPU time, or in good time for the move's limit.

    >>> from arena.sdk import position
    >>> str(ismcts(position(hand="7d 9b", table="3c 4s", rules="scopa"), iterations=200))
    '7d taking 3c 4s'
    """
    clock, limit = _clock(view, think), _limit(iterations)
    tree = Tree(board_of(state_of(view)), Chance(seed))
    if len(view.legal) > 1:
        tree.grow(limit, clock)
    return play_of(tree.best_move())


def best_play(
    view: View, *, iterations: int | None = None, think: float | None = None, seed: int = 0, version: int = VERSION
) -> Play:
    """The play of `champion`. It stops as `ismcts` does, or once the choice is clear.

    An iteration is one playout.

    >>> from arena.sdk import position
    >>> str(best_play(position(hand="7d 9b", table="3c 4s"), iterations=20))
    '7d taking 3c 4s'
    """
    clock, limit = _clock(view, think), _limit(iterations)
    check_version(version)
    policy, critic = networks_for(view.rules)
    board, past = replayed(view)
    tuning = tuning_for(view.rules, board.remaining)
    ranking = policy.ranking(board)
    if board.remaining > tuning.searched_cards:
        return play_of(ranking[0][1])
    belief = Belief(board, past, policy, tuning, Chance(seed))
    goal = MatchGoal(view.rules, (view.score[0], view.score[1]))
    lookahead = Lookahead(board, policy, critic, tuning.plays, tuning.exact_cards, goal, clock, tuning.critic_share)
    return play_of(Race(ranking, belief, lookahead, tuning, clock).run(limit))


def rate_plays(view: View, *, version: int = VERSION) -> dict[Play, float]:
    """The policy's opinion, with no search: each legal play and the points it gives away, the best first.

    >>> from arena.sdk import position
    >>> [str(play) for play in rate_plays(position(hand="7d 9b", table="3c 4s"))]
    ['7d taking 3c 4s', '9b taking nothing']
    """
    check_view(view)
    check_version(version)
    policy, _ = networks_for(view.rules)
    board, _ = replayed(view)
    return {play_of(move): loss for loss, move in policy.ranking(board)}


def duration(text: str) -> float:
    """The seconds in `50ms`, `0.5s` or `2`, for an argparse `type`.

    >>> duration("50ms")
    0.05
    """
    match = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(ms|s|)\s*", text)
    if not match:
        raise ValueError(f"{text!r} is not a time: write it as 50ms or 0.5s")
    return float(match[1]) / (1000 if match[2] == "ms" else 1)


def _clock(view: View, think: float | None) -> Clock:
    check_view(view)
    if think is not None and not think >= 0:
        raise ValueError(f"think must be a number of seconds, at least 0, not {think}")
    # The rest is for reading the turn, freeing the search, a garbage collection and a coarse clock at the referee.
    safe = 0.8 * view.time_ms / 1000 - 0.008
    return Clock(min(safe, math.inf if think is None else think))


def _limit(iterations: int | None) -> int:
    if iterations is None:
        return _UNLIMITED
    if not isinstance(iterations, int) or iterations < 1:
        raise ValueError(f"iterations must be a whole number, at least 1, not {iterations!r}")
    return min(iterations, _UNLIMITED)
