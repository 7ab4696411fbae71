"""Stored matches, replayed into rows of training data."""

import os
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from operator import index
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.env.deal import Deal, Encoder
from arena.env.encoding import Flags, Floats, blank_rows, deal_of
from arena.env.rewards import is_by_match, margin, win_or_loss
from arena.scopa import GameState, Rules
from arena.search.board import Moves
from arena.search.loading import board_of


class TrainingData(NamedTuple):
    """Some plays, as arrays with a row for each."""

    observation: Floats
    mask: Flags
    action: NDArray[np.int64]
    outcome: Floats
    """The reward that the seat got at the end of the episode."""
    seat: NDArray[np.int64]
    bot: NDArray[np.str_]
    match: NDArray[np.str_]


_Row = tuple[Deal, tuple[int, int, int, str, str]]
"""The deal just before a play, which changes when the next row is asked for, and the columns from `action` on."""


def training_data(
    results: Any, bots: str | Iterable[str] | None = None, *, episode: str = "deal", rows: int = 4096
) -> Iterator[TrainingData]:
    """The plays of these bots, or of all, in a results folder or a `Results`, at most `rows` at a time.

    An episode that a forfeit cut short is left out, and so are the random plays of an opening.

    >>> from arena.api import run
    >>> run(["greedy", "random"], matches=2, seed=1, out="results/few", progress=False, chart=False).close()
    >>> data = next(training_data("results/few", "greedy", rows=100))
    >>> data.observation.shape, data.mask.shape, set(data.bot.tolist())
    ((100, 501), (100, 516), {'greedy'})
    """
    from arena.adapters.scopa.game import Scopa
    from arena.errors import InputError  # bots import this module, and are given none of these
    from arena.store.reader import Database
    from arena.text import suggestion

    by_match = is_by_match(episode)
    if index(rows) < 1:
        raise ValueError(f"rows must be at least 1, not {rows}")
    folder = os.fspath(results.database.path if hasattr(results, "database") else results)
    with Database.open(folder) as database:
        game, known = database.game, {bot.name for bot in database.bots.values()}
    if not isinstance(game.rules, Scopa):
        raise InputError(f"{folder} holds matches of {game.name}, and the encoding is for Scopa only")
    chosen = known if bots is None else {bots} if isinstance(bots, str) else set(bots)
    if unknown := chosen - known:
        name = min(unknown)
        raise InputError(f"{folder} has no bot {name!r}; {suggestion(name, sorted(known))}")

    def stored_rows() -> Iterator[_Row]:
        with Database.open(folder) as database:
            for match in database.matches():
                try:
                    yield from _match_rows(match, Rules(**game.options), game.opening, chosen, by_match)
                except (ValueError, IndexError) as error:
                    problem = f"match {match.id} of {folder} is damaged ({error})"
                    raise InputError(f"{problem}: `arena verify` tells more") from None

    return _in_arrays(stored_rows(), rows)


def _match_rows(match: Any, rules: Rules, opening: int, bots: Collection[str], by_match: bool) -> Iterator[_Row]:
    from arena.adapters.scopa.packing import unpack_deals

    match_id, names, score, scratch = match.id, match.names, (0, 0), Moves()
    if (by_match and match.fault) or not any(name in bots for name in names):
        return
    for layout, moves, points in unpack_deals(match.packed, rules):
        if points is None:
            return
        state = GameState.of(rules, layout, score)
        deal = deal_of(state, board_of(state), ())
        outcomes = [win_or_loss(match.winner, team) if by_match else margin(points, team) for team in (0, 1)]
        for number, (seat, card, take) in enumerate(moves, 1):
            move = card << 40 | take
            action = deal.action_of(move, scratch) if card < 40 and take < 1 << 40 else -1
            if action < 0:
                raise ValueError("it holds an illegal play")
            if names[seat] in bots and number > opening:
                yield deal, (action, outcomes[seat % 2], seat, names[seat], match_id)
            deal.apply(move)
        opening, score = 0, (score[0] + points[0].total, score[1] + points[1].total)


def _in_arrays(rows: Iterator[_Row], size: int) -> Iterator[TrainingData]:
    while True:
        observation, mask = blank_rows(size)
        encoder = Encoder(observation, mask)
        others: list[tuple[int, int, int, str, str]] = []
        for deal, cells in islice(rows, size):
            encoder.write(deal, deal.board.seat, len(others))
            others.append(cells)
        if not others:
            return
        action, outcome, *rest = map(np.array, zip(*others, strict=True))
        yield TrainingData(observation[: len(others)], mask[: len(others)], action, outcome.astype(np.float32), *rest)
