"""A deal with open cards, for writing a search of one's own."""

from __future__ import annotations

import math
from collections.abc import Iterator

from arena.scopa import CardSet, GameState, Play, Rules, View
from arena.scopa.captures import check_play
from arena.search.belief import Belief
from arena.search.board import Board, Moves
from arena.search.chance import Chance
from arena.search.clock import Clock
from arena.search.goal import Goal
from arena.search.loading import board_of, check_view, move_of, play_of, replayed
from arena.search.playout import Playout
from arena.search.solver import Solver
from arena.search.tuning import tuning_for
from arena.search.weights import VERSION, check_version, networks_for

MAX_CARDS_TO_SOLVE = 20
_STEPS_BETWEEN_WORLDS = 10


class World:
    """One way the cards could lie. Get one from `worlds` or `World.of`. A margin is a team's lead in this deal.

    A world fixes the order of the stock too.

    >>> from arena.sdk import position
    >>> world = next(worlds(position(hand="7d", table="3c 4s", unseen="9b", rules="scopa")))
    >>> world.hands
    [CardSet('7d'), CardSet('9b')]
    >>> world.after(Play.of("7d", "3c 4s")).legal_plays()
    [Play(card=9b, take=CardSet(''))]
    >>> world.solve(0) == -world.solve(1)
    True
    """

    def __init__(self, board: Board, rules: Rules, chance: Chance, moves: Moves) -> None:
        if not (isinstance(board, Board) and isinstance(chance, Chance) and isinstance(moves, Moves)):
            raise TypeError("get a World from worlds(view) or World.of(state)")
        self._board = board
        self._rules = rules
        self._chance = chance
        self._moves = moves

    @classmethod
    def of(cls, state: GameState, seed: int = 0) -> World:
        """The world of a deal whose cards are all known."""
        if not isinstance(state, GameState):
            raise TypeError(f"expected a GameState, not {type(state).__name__}; for a View, use worlds(view)")
        return cls(board_of(state), state.rules, Chance(seed), Moves())

    @property
    def seat(self) -> int:
        return self._board.seat

    @property
    def hands(self) -> list[CardSet]:
        return [CardSet.from_bits(hand) for hand in self._board.hands[: self._rules.players]]

    @property
    def stock(self) -> int:
        """How many cards are still to be dealt."""
        return self._board.stock

    @property
    def table(self) -> CardSet:
        """After the last play, these are the cards that go to the team that took last."""
        return CardSet.from_bits(self._board.table)

    @property
    def cards_remaining(self) -> int:
        return self._board.remaining

    def legal_plays(self) -> list[Play]:
        return [play_of(move) for move in self._board.legal_moves(self._moves)]

    def after(self, play: Play) -> World:
        """The world after a play by the seat on turn. Raises `IllegalPlay`."""
        if not isinstance(play, Play):
            raise TypeError(f"expected a Play, not {play!r}")
        check_play(play, self.hands[self.seat], self.table, self._rules)
        board = self._board.copy()
        board.apply_and_note(move_of(play))
        return World(board, self._rules, self._chance, self._moves)

    def quick_playout(self, team: int, random_percent: int = 20) -> int:
        """The team's margin if this share of the plays from here is random, and the rest greedy."""
        if not isinstance(random_percent, int) or not 0 <= random_percent <= 100:
            raise ValueError(f"random_percent is a whole number from 0 to 100, not {random_percent!r}")
        board = self._board.copy()
        Playout(board, self._chance, random_percent).finish(board)
        return _for_team(team, Goal().value(board))

    def policy_playout(self, team: int, *, version: int = VERSION) -> int:
        """The team's margin if every seat follows the champion's policy, seeing only its own hand."""
        check_version(version)
        board = self._board.copy()
        policy, _ = networks_for(self._rules)
        policy.play_until(board, 0, Clock(math.inf))
        return _for_team(team, Goal().value(board))

    def solve(self, team: int) -> int:
        """The team's margin if every seat sees all the cards, the stock's order included, and plays perfectly."""
        if self.cards_remaining > MAX_CARDS_TO_SOLVE:
            raise ValueError(f"{self.cards_remaining} cards are too many to solve: the most is {MAX_CARDS_TO_SOLVE}")
        solver = Solver(self._board, Goal(), Clock(math.inf), self.cards_remaining)
        return _for_team(team, solver.value(self._board, -math.inf, math.inf))


def worlds(view: View, *, seed: int = 0, infer: bool = False, version: int = VERSION) -> Iterator[World]:
    """Endless worlds that agree with the view: all equally likely or, with `infer`, as the plays so far suggest.

    `infer` uses the champion's policy.

    >>> from arena.sdk import position
    >>> world = next(worlds(position(hand="7d 9b", table="3c 4s", rules="scopa"), seed=1))
    >>> world.hands[0], len(world.hands[1]), world.stock
    (CardSet('7d 9b'), 2, 30)
    """
    check_view(view)
    check_version(version)
    board, past = replayed(view)
    chance, moves = Chance(seed), Moves()
    if not infer:
        boards = _shuffled(board, chance)
    else:
        policy, _ = networks_for(view.rules)
        tuning = tuning_for(view.rules, board.remaining).for_any_partner()
        boards = _inferred(Belief(board, past, policy, tuning, chance), tuning.first_steps)
    return (World(drawn, view.rules, chance, moves) for drawn in boards)


def _shuffled(board: Board, chance: Chance) -> Iterator[Board]:
    while True:
        board.redeal(board.seat, chance)
        yield board.copy()


def _inferred(belief: Belief, first_steps: int) -> Iterator[Board]:
    clock = Clock(math.inf)
    belief.walk(first_steps, clock)
    while True:
        belief.walk(_STEPS_BETWEEN_WORLDS, clock)
        yield belief.world.copy()


def _for_team(team: int, margin: float) -> int:
    if team not in (0, 1):
        raise ValueError(f"a team is 0 or 1, not {team!r}")
    return round(-margin if team else margin)
