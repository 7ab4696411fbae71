"""From a bot's view to the numbers that a policy reads, and between plays and actions."""

from collections.abc import Sequence
from operator import index
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.env.deal import Deal, Encoder
from arena.env.version0 import ACTIONS, OBSERVATION_SIZE
from arena.scopa import GameState, IllegalPlay, Play, View
from arena.scopa.captures import check_play
from arena.search import loading
from arena.search.board import Board, Moves

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


def encode(view: View) -> tuple[Floats, Flags]:
    """The observation, and the mask that is true for each legal action: just what the environments would give.

    >>> from arena.sdk import position
    >>> observation, mask = encode(position(hand="7d 9b", table="3c 4s"))
    >>> observation.shape, mask.nonzero()[0].tolist()
    ((501,), [35, 64])
    """
    return observe(_deal_in(view), view.seat)


def play_of(view: View, action: SupportsIndex) -> Play:
    """The play that an action stands for. Raises `IllegalPlay` if the action is masked.

    >>> from arena.sdk import position
    >>> print(play_of(position(hand="7d 9b", table="3c 4s"), 64))
    7d taking 3c 4s
    """
    play = play_in(_deal_in(view), action)
    if play is None:
        raise IllegalPlay(f"{describe(index(action))} is not legal in {view}")
    return play


def action_of(view: View, play: Play) -> int:
    """The action that stands for a play. Raises `IllegalPlay` unless the play is legal.

    >>> from arena.sdk import position
    >>> view = position(hand="7d", table="1c 3c 4s 6b")
    >>> {str(play): action_of(view, play) for play in view.legal}
    {'7d taking 1c 6b': 64, '7d taking 3c 4s': 104}
    """
    deal, play = _deal_in(view), Play.of(*play)
    check_play(play, view.hand, view.table, view.rules)
    action = deal.action_of(loading.move_of(play), Moves())
    if action < 0:
        raise ValueError(f"no deal can lead to a table that gives {play.card} so many captures")
    return action


def _deal_in(view: View) -> Deal:
    state = loading.state_of(view)
    moves = [(seat, card.number, take.bits) for seat, card, take in view.history]
    if any(seat not in range(view.rules.players) for seat, _, _ in moves):
        raise ValueError("the view's history names a seat that these rules do not have")
    return deal_of(state, loading.board_of(state), moves)


def deal_of(state: GameState, board: Board, moves: Sequence[tuple[int, int, int]]) -> Deal:
    """A deal to encode. `moves` are the latest plays, as in `GameState.moves`. A position written by hand has none."""
    deal = Deal(board, state.rules, state.dealer, state.score)
    first = state.rules.plays_per_deal - state.cards_remaining - len(moves) + 1
    for number, (seat, card, take) in enumerate(moves, first):
        deal.note(seat, card << 40 | take, number)
    return deal


def blank_rows(rows: int) -> tuple[Floats, Flags]:
    """Observations and masks for an `Encoder` to fill."""
    return np.zeros((rows, OBSERVATION_SIZE), np.float32), np.zeros((rows, len(ACTIONS)), np.bool_)


def observe(deal: Deal, seat: int) -> tuple[Floats, Flags]:
    observations, masks = blank_rows(1)
    Encoder(observations, masks).write(deal, seat, 0)
    return observations[0], masks[0]


def play_in(deal: Deal, action: SupportsIndex) -> Play | None:
    """An action's play, or None if it is masked. What is no action at all raises `TypeError` or `ValueError`."""
    if not 0 <= index(action) < len(ACTIONS):
        raise ValueError(f"an action is a whole number from 0 to {len(ACTIONS) - 1}, not {action}")
    move = deal.move_of(index(action), Moves())
    return None if move < 0 else loading.play_of(move)


def describe(action: int) -> str:
    if not 0 <= action < len(ACTIONS):
        return f"action {action} (the actions are 0 to {len(ACTIONS) - 1})"
    card, choice = ACTIONS[action]
    return f"action {action} ({f'capture {choice} of {card}' if choice else f'laying {card}'})"
