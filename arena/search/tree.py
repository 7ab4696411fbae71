# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Single-observer information-set Monte Carlo tree search, with epsilon-greedy playouts."""

from __future__ import annotations

from arena.search import bits
from arena.search.board import Board, Moves
from arena.search.chance import Chance
from arena.search.clock import Clock
from arena.search.goal import Goal
from arena.search.playout import Playout

EXPLORATION = 4.0  # in points, about the standard deviation of a deal's margin
RANDOM_PERCENT = 20
MAX_NODES = 500_000  # about 40 MB


class Node:
    """A move after a sequence of moves. The table is the same whenever it is reached; only the hands differ."""

    def __init__(self, move: int, sibling: Node | None) -> None:
        self.move = move
        self.sibling = sibling
        self.child: Node | None = None
        self.tried_cards = 0
        self.visits = 0
        self.chances = 0  # how often the move was legal when its parent was visited
        self.margins = 0.0


class Tree:
    def __init__(self, board: Board, chance: Chance) -> None:
        self._start = board
        self._chance = chance
        self._board = board.copy()
        self._moves = Moves()
        self._playout = Playout(board, chance, RANDOM_PERCENT)
        self._goal = Goal()
        self._root = Node(0, None)
        self._room = MAX_NODES
        self._exploration = EXPLORATION

    def grow(self, iterations: int, clock: Clock) -> None:
        while iterations and not clock.tick():
            iterations -= 1
            self._board.become(self._start)
            self._board.redeal(self._start.seat, self._chance)
            self._visit(self._root)

    def best_move(self) -> int:
        """The most visited move; any legal one if there was no time at all."""
        best, most = self._start.legal_moves(self._moves)[0], 0
        child = self._root.child
        while child is not None:
            if child.visits > most:
                best, most = child.move, child.visits
            child = child.sibling
        return best

    def _visit(self, node: Node) -> float:
        """Go down from `node` to the end of the deal, and return team 0's margin."""
        board = self._board
        sign = 1 - 2 * (board.seat & 1)
        child = self._select(node) if board.remaining and (node.visits or node is self._root) else None
        if child is None:
            self._playout.finish(board)
            return self._goal.value(board)
        board.apply(child.move)
        margin = self._visit(child)
        child.visits += 1
        child.margins += sign * margin
        return margin

    def _select(self, node: Node) -> Node | None:
        """A legal move not yet tried, or else the one with the highest upper confidence bound."""
        hand = self._board.hands[self._board.seat]
        if hand & ~node.tried_cards and self._room > 0:
            self._expand(node, self._chance.card(hand & ~node.tried_cards))
        best, highest = None, -1e9
        child = node.child
        while child is not None:
            if hand >> (child.move >> 40) & 1:
                child.chances += 1
                bound = 1e9
                if child.visits:
                    doubt = bits.sqrt(bits.log(child.chances) / child.visits)
                    bound = child.margins / child.visits + self._exploration * doubt
                if bound > highest:
                    best, highest = child, bound
            child = child.sibling
        return best

    def _expand(self, node: Node, card: int) -> None:
        node.tried_cards |= bits.only(card)
        self._board.list_moves(bits.only(card), self._moves)
        for index in range(self._moves.size):
            node.child = Node(self._moves.items[index], node.child)
        self._room -= self._moves.size
