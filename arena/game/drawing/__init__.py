"""A small kit for a game's `drawing`: grids, pieces and cards. See docs/drawing.md."""

from arena.game.drawing.canvas import Canvas
from arena.game.drawing.cards import CardTable
from arena.game.drawing.grid import Grid

__all__ = ["Canvas", "CardTable", "Grid"]
