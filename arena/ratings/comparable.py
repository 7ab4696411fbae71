"""What the results can tell at all: who can be compared with whom, and whose rating has no limit."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from arena.ratings.strengths import Floats, Ints, Matchups

Flags = NDArray[np.bool_]


def groups(undetermined: Floats) -> list[Ints]:
    """The sets of bots whose differences the schedule determines, largest first.

    Having met is not enough among mixed partners: one table of four says nothing about any single bot.
    """
    own = np.diag(undetermined)
    first_alike = (own[:, None] + own - 2 * undetermined < 1e-9).argmax(axis=1)
    return sorted((np.flatnonzero(first_alike == bot) for bot in np.unique(first_alike)), key=len, reverse=True)


def chains_of_wins(matchups: Matchups) -> Flags:
    """Whether the row's bot is, or beat, or beat someone who beat ... the column's."""
    beat = np.eye(matchups.size, dtype=np.float32)
    won, lost = matchups.seats[matchups.wins > 0], matchups.seats[matchups.wins < matchups.matches]
    beat[won[:, 0::2, None], won[:, None, 1::2]] = 1
    beat[lost[:, 1::2, None], lost[:, None, 0::2]] = 1
    while not np.array_equal(beat, longer := np.minimum(beat @ beat, 1)):
        beat = longer
    return beat > 0


def swept_gaps(beat: Flags, strengths: Floats) -> tuple[Flags, Floats]:
    """The gaps in one group's order across which no match was won from below: who is above each, and its size."""
    order = np.argsort(strengths, kind="stable")
    best_beaten = len(order) - 1 - beat[np.ix_(order, order[::-1])].argmax(axis=1)
    below = np.flatnonzero(np.maximum.accumulate(best_beaten)[:-1] == np.arange(len(order) - 1))
    return order.argsort() > below[:, None], np.diff(strengths[order])[below]


def open_sides(beat: Flags, anchor: int | None) -> tuple[Flags, Flags]:
    """Which bots of one group have no lower, and which no upper limit, given its chains of wins.

    The scale hangs on the anchor, or else on a majority that have all taken matches from each other.
    """
    peers = beat & beat.T
    core = peers[anchor] if anchor is not None else 2 * peers.sum(axis=1) > len(beat)
    outclasses = beat & ~peers
    no_low = ~outclasses.any(axis=1) | outclasses[core].any(axis=0)
    no_high = ~outclasses.any(axis=0) | outclasses[:, core].any(axis=1)
    return no_low & ~core, no_high & ~core
