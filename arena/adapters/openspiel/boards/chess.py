"""Chess and its variants."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from arena.adapters.openspiel.boards.board import FEWER_REPLAYS, Board, DrawnBoard, Made
from arena.adapters.openspiel.boards.layouts import fen_rows
from arena.adapters.openspiel.library import library
from arena.game.drawing import Grid
from arena.game.game import Play

_PIECES = {"k": "king", "q": "queen", "r": "rook", "b": "bishop", "n": "knight", "p": "pawn"}
_BLACK = 0
_WINS = {"antichess": "no move left to make", "dark_chess": "the king was taken", "rbc": "the king was taken"}


class ChessVariant(Board):
    def commentary(self, state: Any, last: Made, seat: int | None) -> str | None:
        """A move's number is that of the pair, as in 12. Nf3 and 12... Nf6."""
        if self._has_secrets and seat not in (None, last.seat):
            return f"Seat {last.seat} plays unseen"
        _, side, *_, number = str(state).split()
        numbered = f"{int(number) - (side == 'w')}..." if last.seat == _BLACK else f"{number}."
        return f"{numbered} {last.name} · seat {last.seat}"

    def reason(self, state: Any) -> str | None:
        """OpenSpiel does not tell, so the draws are tried in the order in which it tries them."""
        placement, *_, quiet_moves, _ = str(state).split()
        if any(state.returns()):
            is_mate = self.name != "crazyhouse" or (state.in_check() and not self.parameters["king_of_hill"])
            return _WINS.get(self.name, "checkmate" if is_mate else None)
        if self.name in ("chess", "kriegspiel") and _cannot_mate(fen_rows(placement)):
            return "insufficient material"
        if _repetitions(state) >= 3:
            return "threefold repetition"
        if self.name == "chess" and not state.board().has_legal_moves():
            return "stalemate"
        if int(quiet_moves) >= (50 if self.name == "kriegspiel" else 100):
            return "the fifty-move rule"
        return "stalemate" if self.name in ("crazyhouse", "kriegspiel") else None


def _cannot_mate(rows: list[list[str]]) -> bool:
    """Whether all that is left beside the kings is one knight, or bishops on one colour."""
    others = [
        (piece.lower(), (x + y) % 2) for y, row in enumerate(rows) for x, piece in enumerate(row) if piece not in ".Kk"
    ]
    pieces = [piece for piece, _ in others]
    return pieces == ["n"] or (set(pieces) <= {"b"} and len(set(others)) <= 1)


def _repetitions(state: Any) -> int:
    """How often the last position has stood. Only some of the variants tell."""
    if hasattr(state, "num_repetitions"):
        return int(state.num_repetitions(state))
    again = state.get_game().new_initial_state()
    positions = [str(again)]
    for action in state.history():
        again.apply_action(action)
        if str(again) != positions[-1]:  # an attempt that the umpire refuses is no move
            positions.append(str(again))
    return [each.split()[:4] for each in positions].count(positions[-1].split()[:4])


class Chess(ChessVariant, DrawnBoard):
    replays = FEWER_REPLAYS

    def viewpoint(self, seat: int | None) -> int | None:
        return seat if seat == _BLACK else None

    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        board = Grid(8, 8, "chequered", column_labels="abcdefgh", row_labels="87654321", flipped=seat == _BLACK)
        placement, side, *_ = str(state).split()
        for cell in _cells_of(state.moves_history()[-1]) if last else ():
            board.shade(cell)
        king_in_check = ("K" if side == "w" else "k") if last and last.name.endswith(("+", "#")) else None
        for y, row in enumerate(fen_rows(placement)):
            for x, letter in enumerate(row):
                if letter == king_in_check:
                    board.shade((x, y), "#e5372bb0")
                if letter != ".":
                    board.put((x, y), _PIECES[letter.lower()], "white" if letter.isupper() else "black")
        return board.svg()

    def taps(self, state: Any, play: Play) -> list[Hashable]:
        """In Chess960 a king may castle without leaving its square."""
        return list(dict.fromkeys(_cells_of(library().chess.action_to_move(play["action"], state.board()))))

    def play_name(self, state: Any, play: Play) -> str | None:
        promotion = play["name"].partition("=")[2][:1].lower()
        return f"{_PIECES[promotion].capitalize()} ({play['name']})" if promotion else None


def _cells_of(move: Any) -> list[tuple[int, int]]:
    return [(square.x, 7 - square.y) for square in (move.from_square, move.to_square)]
