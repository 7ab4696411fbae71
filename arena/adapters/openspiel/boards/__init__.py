"""How each game of OpenSpiel is shown to people."""

from typing import Any

from arena.adapters.openspiel import kinds
from arena.adapters.openspiel.boards import chess, go, hearts, poker, squares, undrawn
from arena.adapters.openspiel.boards.board import Board

_BOARDS: dict[str, type[Board]] = {
    "antichess": chess.ChessVariant,
    "checkers": squares.Checkers,
    "chess": chess.Chess,
    "connect_four": squares.ConnectFour,
    "crazyhouse": chess.ChessVariant,
    "dark_chess": chess.ChessVariant,
    "go": go.Go,
    "hearts": hearts.Hearts,
    "hex": go.Hex,
    "hive": undrawn.Hive,
    "kriegspiel": chess.ChessVariant,
    "kuhn_poker": poker.Kuhn,
    "leduc_poker": poker.Leduc,
    "othello": squares.Othello,
    "python_kuhn_poker": poker.Kuhn,
    "python_tic_tac_toe": squares.TicTacToe,
    "rbc": chess.ChessVariant,
    "shogi": undrawn.Shogi,
    "tarok": undrawn.Tarok,
    "tic_tac_toe": squares.TicTacToe,
    "universal_poker": poker.Universal,
}


def board_for(game: Any) -> Board:
    """How to show a game. One inside a transform is shown as text, since its positions may mean something else."""
    return _BOARDS.get(game.get_type().short_name, Board)(game, kinds.inner_name(game))
