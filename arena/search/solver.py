# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Perfect play with open cards, by alpha-beta search."""

from __future__ import annotations

from arena.search import bits
from arena.search.board import Board, Moves
from arena.search.clock import Clock
from arena.search.goal import Goal


class Solver:
    """One level of the search, which owns the levels below it. It solves boards of up to `depth` cards."""

    def __init__(self, board: Board, goal: Goal, clock: Clock, depth: int) -> None:
        self._goal = goal
        self._clock = clock
        self._after = board.copy()
        self._moves = Moves()
        self._deeper: Solver = Solver(board, goal, clock, depth - 1) if depth else self

    def value(self, board: Board, floor: float, ceiling: float) -> float:
        """The goal's value for team 0: exact between `floor` and `ceiling`, and meaningless once time is up."""
        if not board.remaining:
            return self._goal.value(board)
        if self._clock.tick():
            return 0.0
        moves = self._moves
        board.list_moves(board.hands[board.seat], moves)
        for capturing in range(1, -1, -1):  # captures first, since they are more often best
            for index in range(moves.size):
                if (moves.items[index] & bits.DECK != 0) != capturing:
                    continue
                self._after.become(board)
                self._after.apply(moves.items[index])
                value = self._deeper.value(self._after, floor, ceiling)
                if board.seat & 1:
                    ceiling = min(ceiling, value)
                else:
                    floor = max(floor, value)
                if floor >= ceiling or self._clock.expired:
                    return value
        return ceiling if board.seat & 1 else floor
