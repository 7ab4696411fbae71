"""Made-up results of known strengths, against which the tests and benchmarks hold the intervals and verdicts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from arena.ratings.elo import ELO_PER_LOGIT, MEAN, Rating
from arena.ratings.matchups import Floats, Ints, Outcomes
from arena.store.result_table import ResultTable


def win_chance(lead: Floats) -> Floats:
    return np.asarray((1 + np.tanh(lead / ELO_PER_LOGIT / 2)) / 2)


def pair_wins(chance: Floats, coupling: float, random: np.random.Generator, draws: float = 0.0) -> Floats:
    """The wins in one mirrored pair for each expected score of a match, in which a draw is half a win.

    A `coupling` of 0 makes the halves independent, 1 makes them agree, and -1 splits them as often as can be.
    `draws` is their share between equal bots. It falls as the bots differ, so that the expected score is kept.
    """
    first, second, tied = random.random((3, len(chance)))
    second = np.where(tied < abs(coupling), first if coupling > 0 else 1 - first, second)
    luck, half_drawn = np.stack([first, second]), draws * np.minimum(chance, 1 - chance)
    return np.asarray(((luck < chance - half_drawn).sum(axis=0) + (luck < chance + half_drawn).sum(axis=0)) / 2)


def play(elo: Floats, seats: Ints, coupling: float, random: np.random.Generator, draws: float = 0.0) -> Outcomes:
    """One pair for each row of `seats`."""
    lead = (elo[seats[:, 0::2]] - elo[seats[:, 1::2]]).mean(axis=1)
    return Outcomes(seats, np.full(len(seats), 2), pair_wins(win_chance(lead), coupling, random, draws))


def schedule(pairings: list[tuple[int, int]], pairs: int) -> Ints:
    return np.tile(np.array(pairings), (pairs, 2))


def joined(parts: Sequence[Outcomes]) -> Outcomes:
    return Outcomes(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("seats", "matches", "wins")))


def finish(elo: Floats, tables: Ints, random: np.random.Generator, seat_worth: float = 0.0, ties: float = 0.0) -> Ints:
    """The places in a rotation at each table, by row, team and leg. Any two sides compare as Elo says.

    The first side's seat adds `seat_worth`. Performances are rounded to steps of `ties` Elo, which makes some equal.
    """
    sides = tables.shape[1]
    performance = elo[tables][:, :, None] + ELO_PER_LOGIT * random.gumbel(size=(*tables.shape, sides))
    performance += seat_worth * np.eye(sides)
    if ties:
        performance = np.floor(performance / ties + random.random((len(tables), 1, sides)))
    return np.asarray(1 + (performance[:, None] > performance[:, :, None]).sum(axis=2))


def table_of(tables: Ints, places: Ints) -> ResultTable:
    """The places that `finish` gives, as the store would give them."""
    zeros, nothing = np.zeros(tables.shape), np.zeros(len(tables), bool)
    ids, teams, small = np.arange(len(tables)), tables[:, :, None], zeros.astype(np.int8)
    faults, units = np.zeros(teams.shape, np.int16), np.full(len(tables), tables.shape[1])
    return ResultTable(ids, teams, places.astype(np.int8), zeros, zeros, small, faults, units, nothing, nothing)


def compared(tables: Ints, places: Ints) -> Outcomes:
    """Each two teams of each rotation."""
    one, other = np.triu_indices(tables.shape[1], 1)
    seats = np.stack([tables[:, one], tables[:, other]] * 2, axis=2).reshape(-1, 4)
    wins = ((np.sign(places[:, other] - places[:, one]) + 1).sum(axis=2) / 2).ravel()
    return Outcomes(seats, np.full(len(wins), tables.shape[1]), wins, np.arange(len(tables)).repeat(len(one)))


def on_the_scale_of(ratings: Mapping[int, Rating], truth: Floats) -> Floats:
    """The true strengths, measured as these ratings of one group are: from the mean of its core."""
    core = [bot for bot, rating in ratings.items() if None not in (rating.low, rating.high)] or list(ratings)
    return np.asarray(truth - truth[core].mean() + MEAN)


def holds(rating: Rating, truth: float) -> bool:
    return (rating.low is None or rating.low <= truth) and (rating.high is None or truth <= rating.high)
