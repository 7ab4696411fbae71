"""Hearts."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from arena.adapters.openspiel.boards.board import DrawnBoard, Made
from arena.game.drawing import CardTable
from arena.game.game import Play
from arena.text import count

_RANKS = "23456789TJQKA"
_SOUTH = 2
# By the place at the table, clockwise from the viewer.
_PLATES = ((320, 662), (104, 214), (320, 46), (536, 214))
_TRICK = ((320, 408), (250, 336), (320, 264), (390, 336))
_DIRECTIONS = {"Left": "to the left", "Right": "to the right", "Across": "across"}

Trick = list[tuple[int, str]]
"""Each seat and its card, from the one that led."""


class Deal(NamedTuple):
    hands: list[list[str]]
    tricks: list[Trick]
    passed: list[list[str]]
    received: list[list[str]]
    """Empty until every seat has passed."""
    passing: str | None
    """Where the cards go, while they are being passed."""

    @classmethod
    @lru_cache(maxsize=1)  # each viewer's drawing and commentary ask for the same
    def of(cls, text: str) -> Deal:
        """From a state's JSON."""
        fields = json.loads(text)
        passing = _DIRECTIONS[fields["pass_direction"]] if fields["phase"] == "Pass" else None
        tricks = [[("NESW".index(seat), card) for seat, card in trick] for trick in fields["tricks"] if trick]
        received: list[list[str]] = [[] if passing else cards for cards in fields["received_cards"]]
        return cls(list(map(_in_order, fields["hands"])), tricks, fields["passed_cards"], received, passing)


def _in_order(cards: Iterable[str]) -> list[str]:
    return sorted(cards, key=lambda card: ("CDSH".index(card[1]), _RANKS.index(card[0])))


def _winner(trick: Trick) -> int:
    led = trick[0][1][1]
    return max((_RANKS.index(card[0]), seat) for seat, card in trick if card[1] == led)[1]


class Hearts(DrawnBoard):
    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        deal, table, own = Deal.of(state.to_json()), CardTable(640, 708), _SOUTH if seat is None else seat
        for each, hand in enumerate(deal.hands):
            place, is_open = (each - own) % 4, seat in (None, each)
            note = count(self._points(deal, each), "point")
            table.plate(*_PLATES[place], each, note, on_turn=each == state.current_player(), width=180)
            is_new = is_open and not any(player == each for trick in deal.tricks for player, _ in trick)
            marked = deal.received[each] if is_new else []
            self._draw_hand(table, place, list(hand) if is_open else [None] * len(hand), marked)
        if deal.passing:
            table.text(320, 262, "Pass three cards", 22)
            table.text(320, 290, deal.passing, 22)
            table.hand(320, 380, list(deal.passed[own]), 70, room=220)
        for trick in deal.tricks[-1:]:
            for each, card in trick:
                table.card(*_TRICK[(each - own) % 4], card, 66, marked=len(trick) == 4 and each == _winner(trick))
        return table.svg()

    def _draw_hand(self, table: CardTable, place: int, cards: list[str | None], marked: list[str]) -> None:
        if place == 0:
            table.hand(320, 552, cards, 90, room=610, marked=marked)
        elif place == 2:
            table.hand(320, 130, cards, 60, room=320, marked=marked)
        elif not any(cards):
            table.hand(_PLATES[place][0], 302, cards, 64, room=min(38 + 26 * len(cards), 168))
        else:
            for row, start in enumerate(range(0, len(cards), 5)):
                some = cards[start : start + 5]
                table.hand(_PLATES[place][0], 302 + 54 * row, some, 64, room=38 + 26 * len(some), marked=marked)

    def _points(self, deal: Deal, seat: int) -> int:
        won = [trick for trick in deal.tricks if len(trick) == 4 and _winner(trick) == seat]
        return sum(map(self._points_in, won))

    def _points_in(self, trick: Trick) -> int:
        special = {"QS": 13, "JD": -10 if self.parameters["jd_bonus"] else 0}
        return sum(special.get(card, card[1] == "H") for _, card in trick)

    def taps(self, state: Any, play: Play) -> list[Hashable]:
        return [play["name"]]

    def commentary(self, state: Any, last: Made, seat: int | None) -> str | None:
        tricks, card = Deal.of(state.to_json()).tricks, CardTable.name_of(last.name)
        if not tricks:
            return f"Seat {last.seat} passes {card if seat in (None, last.seat) else 'a card'}."
        words = f"Seat {last.seat} {'leads' if len(tricks[-1]) == 1 else 'plays'} {card}."
        if len(tricks[-1]) < 4:
            return words
        points = self._points_in(tricks[-1])
        taken = f", with {count(points, 'point')}" if points else ""
        words += f"\nSeat {_winner(tricks[-1])} wins the trick{taken}."
        return f"{words}\nA seat scores 26, less the points that count against it." if state.is_terminal() else words
