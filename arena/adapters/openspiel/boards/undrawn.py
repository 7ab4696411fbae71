"""Games that are shown as text, and need more than a layout for it."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any

from arena.adapters.openspiel.boards.board import Board
from arena.adapters.openspiel.boards.layouts import hive_places


class Shogi(Board):
    def reason(self, state: Any) -> str | None:
        is_won = any(state.returns())
        if state.is_repetition_end():
            return "perpetual check" if is_won else "fourfold repetition"
        if not is_won:
            return "both kings have entered the other's camp"
        is_mate = state.in_check() and not state.board().has_legal_moves(False)  # False: drops count too
        return "checkmate" if is_mate else None


class Hive(Board):
    def reason(self, state: Any) -> str | None:
        if any(state.returns()):
            return "the queen is surrounded"
        if state.move_number() >= state.get_game().max_game_length():
            return "the limit of moves"
        if self.parameters["ansi_color_output"]:
            return None
        places = hive_places(str(state))
        x, y = places.get("wQ", (0, 0))
        around = {(x + dx, y + dy) for dx, dy in ((2, 0), (-2, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))}
        is_surrounded = "wQ" in places and around <= set(places.values())
        return "both queens are surrounded" if is_surrounded else "the hive has outgrown the board"


class Tarok(Board):
    """Its own text gives each card as a number."""

    def picture(self, state: Any, seat: int | None) -> str:
        def named(title: str, cards: Sequence[int]) -> str:
            return fill(f"{title}: {', '.join(map(state.card_action_to_string, cards))}", 60, subsequent_indent="  ")

        phase, contract = (
            each.name.replace("_", " ").lower() for each in (state.current_game_phase(), state.selected_contract())
        )
        lines = [f"Phase: {phase}", f"Contract: {contract}", ""]
        lines += [named(f"Seat {each}", state.player_cards(each)) for each in range(self.seats) if seat in (None, each)]
        lines += [named(f"Talon {number}", cards) for number, cards in enumerate(state.talon_sets(), 1)]
        return "\n".join([*lines, "", named("Trick", state.trick_cards()).rstrip()])
