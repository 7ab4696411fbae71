"""Kuhn, Leduc and universal poker, on one table."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from arena.adapters.openspiel.boards.board import DrawnBoard, Made
from arena.game.drawing import CardTable
from arena.game.game import Play

_RANKS = "23456789TJQK"
FOLD, CALL, RAISE = range(3)


class Hand(NamedTuple):
    """One hand of poker, with nothing hidden."""

    cards: list[list[str]]
    """By seat."""
    board: list[str]
    stakes: list[int]
    """What each seat has put in the pot."""
    bets: list[tuple[int, str]]
    """Each seat that has played, and whether it folds, checks, calls, bets or raises."""

    @property
    def staying(self) -> list[int]:
        return [seat for seat in range(len(self.cards)) if (seat, "folds") not in self.bets]


def _bets_of(plays: Sequence[tuple[int, int]], blinds: Sequence[int]) -> list[tuple[int, str]]:
    """A call is a check, and a raise is a bet, when the seat has nothing to match."""
    owing = {seat for seat, blind in enumerate(blinds) if blind < max(blinds)}
    bets = []
    for seat, kind in plays:
        bets.append((seat, (("folds", "calls", "raises") if seat in owing else ("folds", "checks", "bets"))[kind]))
        owing = (set(range(len(blinds))) if kind == RAISE else owing) - {seat}
    return bets


def _plays_in(state: Any) -> list[tuple[int, int]]:
    return [(made.player, made.action) for made in state.full_history() if made.player >= 0]


class Poker(DrawnBoard):
    """Bets are public. A seat's cards are shown to the others only at a showdown, and never if it has folded."""

    board_size = 0

    def hand(self, state: Any) -> Hand:
        raise NotImplementedError

    def _cards_seen(self, state: Any, hand: Hand, seat: int | None) -> list[list[str | None]]:
        shown = hand.staying if state.is_terminal() and len(hand.staying) > 1 else []
        return [
            list(cards) if seat in (None, each) or each in shown else [None] * len(cards)
            for each, cards in enumerate(hand.cards)
        ]

    def _note(self, state: Any, hand: Hand, seat: int) -> str:
        if state.is_terminal():
            gain = state.returns()[seat]
            return f"wins {gain:g}" if gain > 0 else f"loses {-gain:g}" if gain else "breaks even"
        latest = [f"{words} · " for each, words in hand.bets if each == seat][-1:]
        return f"{''.join(latest)}{hand.stakes[seat]} in"

    def picture(self, state: Any, seat: int | None) -> str:
        hand = self.hand(state)
        lines = [f"Pot: {sum(hand.stakes)}"]
        if self.board_size:
            lines.append(f"Board: {' '.join(hand.board) or 'to come'}")
        lines.append("")
        for each, cards in enumerate(self._cards_seen(state, hand, seat)):
            lines.append(f"Seat {each}: {' '.join(card or '##' for card in cards)}  {self._note(state, hand, each)}")
        return "\n".join(lines)

    def drawing(self, state: Any, last: Made | None, seat: int | None) -> str:
        """The viewer sits at the bottom, and the others in rows of three across the table."""
        hand, own = self.hand(state), seat or 0
        cards = self._cards_seen(state, hand, seat)
        others = [(own + step) % self.seats for step in range(1, self.seats)]
        rows = [others[start : start + 3] for start in range(0, len(others), 3)]
        table = CardTable(640, 220 * len(rows) + 430)
        for number, row in enumerate(rows):
            for place, each in enumerate(row):
                x, y = 320 + 205 * (place - (len(row) - 1) / 2), 220 * number
                table.plate(x, y + 50, each, self._note(state, hand, each), on_turn=each == state.current_player())
                table.hand(x, y + 156, cards[each], 82, room=185)
        self._draw_middle(table, hand, 220 * len(rows) + 90)
        table.hand(320, table.height - 170, cards[own], 100)
        table.plate(320, table.height - 50, own, self._note(state, hand, own), on_turn=own == state.current_player())
        return table.svg()

    def _draw_middle(self, table: CardTable, hand: Hand, y: float) -> None:
        step = min(92, 450 / max(self.board_size, 1))
        left = 320 - step * self.board_size / 2
        for place in range(self.board_size):
            x = left + step * (place + 1.1)
            if place < len(hand.board):
                table.card(x, y, hand.board[place], step - 10)
            else:
                table.space(x, y, step - 10)
        pot = left - 10 if self.board_size else left
        for chip in range(3):
            table.piece(pot + 16 * (chip - 1), y - 14 - 14 * (chip % 2), "disc", ("red", "white", "blue")[chip], 54)
        table.text(pot, y + 30, f"Pot {sum(hand.stakes)}", 24)

    def commentary(self, state: Any, last: Made, seat: int | None) -> str | None:
        hand = self.hand(state)
        words = hand.bets[-1][1]
        more = hand.stakes[last.seat] - max(stake for each, stake in enumerate(hand.stakes) if each != last.seat)
        amount = {"bets": f" {more}", "raises": f" by {more}"}.get(words, "") if more > 0 else ""
        lines = [f"Seat {last.seat} {words}{amount}."]
        if state.is_terminal() and len(hand.staying) > 1:
            lines += [
                f"Seat {each} shows {' and '.join(map(CardTable.name_of, hand.cards[each]))}." for each in hand.staying
            ]
        return "\n".join(lines)

    def play_name(self, state: Any, play: Play) -> str | None:
        seat = state.current_player()
        before, after = self.hand(state), self.hand(state.child(play["action"]))
        paid = after.stakes[seat] - before.stakes[seat]
        words = after.bets[-1][1].removesuffix("s").capitalize()
        if words == "Raise":
            return f"Raise by {after.stakes[seat] - max(before.stakes)}"
        return f"{words} {paid}" if paid else words

    def reason(self, state: Any) -> str | None:
        return "at the showdown" if len(self.hand(state).staying) > 1 else "after a fold"


class Kuhn(Poker):
    """It has one more card than seats, and one bet."""

    def hand(self, state: Any) -> Hand:
        ranks = _RANKS[-self.seats - 1 :]
        stakes, plays = [1] * self.seats, []
        for seat, puts_in in _plays_in(state):
            is_opened = max(stakes) > 1
            plays.append((seat, (CALL if puts_in else FOLD) if is_opened else (RAISE if puts_in else CALL)))
            stakes[seat] += puts_in
        cards = [[f"{ranks[card]}s"] for card in state.history()[: self.seats]]
        return Hand(cards, [], stakes, _bets_of(plays, [1] * self.seats))


class Leduc(Poker):
    """It has two cards of each rank. A raise is by 2 before the public card, and by 4 after it."""

    board_size = 1

    def hand(self, state: Any) -> Hand:
        kinds = [(kind, 2) for kind in state.round1()] + [(kind, 4) for kind in state.round2()]
        stakes, plays = [1] * self.seats, []
        for (seat, _), (kind, size) in zip(_plays_in(state), kinds, strict=True):
            plays.append((seat, kind))
            if kind != FOLD:
                stakes[seat] = max(stakes) + (size if kind == RAISE else 0)
        cards = [[self._card(card)] for card in state.get_private_cards()]
        board = [self._card(state.public_card())] if state.public_card() >= 0 else []
        return Hand(cards, board, stakes, _bets_of(plays, [1] * self.seats))

    def _card(self, number: int) -> str:
        rank, suit = (number, 0) if self.parameters["suit_isomorphism"] else divmod(number, 2)
        return _RANKS[-self.seats - 1 :][rank] + "sh"[suit]


class Universal(Poker):
    def __init__(self, game: Any, name: str) -> None:
        super().__init__(game, name)
        self.board_size = sum(map(int, str(self.parameters.get("numBoardCards", "")).split()))

    def hand(self, state: Any) -> Hand:
        fields = json.loads(state.to_json())
        kinds = ["fcr".index(letter) for letter in re.findall("[fcr]", fields["betting_history"])]
        plays = [(seat, kind) for (seat, _), kind in zip(_plays_in(state), kinds, strict=True)]
        *cards, board = (re.findall("..", each) for each in (*fields["player_hands"], fields["board_cards"]))
        return Hand(cards, board, fields["player_contributions"], _bets_of(plays, fields["blinds"]))
