"""What the results can tell at all: who can be compared with whom, and whose rating has only a bound."""

from __future__ import annotations

import numpy as np

from arena.ratings.matchups import Flags, Floats, Ints, Matchups


def undetermined(matchups: Matchups) -> Floats:
    """The projection onto the changes of strength that no result could reveal, such as raising everyone."""
    if matchups.seats.shape[1] > 2:
        values, vectors = np.linalg.eigh(matchups.gram(np.ones(len(matchups.seats))))
        hidden = vectors[:, values <= 1e-11 * max(values[-1], 1)]
        return np.asarray(hidden @ hidden.T)
    # Without mixed partners it is the mean over each set of linked bots, which is far quicker to find.
    is_free, lowest = matchups.weights != 0, linked_sets(matchups)
    linked = lowest[:, None] == lowest
    met_a_fixed_bot = matchups.seats[is_free & ~is_free[:, ::-1]]
    floats = ~np.isin(lowest, lowest[met_a_fixed_bot])
    return np.asarray(linked * floats / linked.sum(axis=1))


def linked_sets(matchups: Matchups) -> Ints:
    """For each bot, the first of the bots that a chain of matches links it with. Partners must not be mixed."""
    first, second = matchups.seats[(matchups.weights != 0).all(axis=1)].T
    lowest = np.arange(matchups.size)
    while (lowest[first] != lowest[second]).any():
        for bots, rivals in ((first, second), (second, first)):
            np.minimum.at(lowest, bots, lowest[rivals])
        lowest = lowest[lowest]
    return lowest


def groups(matchups: Matchups) -> list[Ints]:
    """The sets of bots whose differences the schedule determines, largest first.

    Having met is not enough among mixed partners: one table of four says nothing about any single bot.
    """
    hidden = undetermined(matchups)
    own = np.diag(hidden)
    first_alike = (own[:, None] + own - 2 * hidden < 1e-9).argmax(axis=1)
    return sorted((np.flatnonzero(first_alike == bot) for bot in np.unique(first_alike)), key=len, reverse=True)


def chains_of_wins(matchups: Matchups) -> Flags:
    """Whether the row's bot is, or beat, or beat someone who beat ... the column's. A draw counts both ways."""
    beat = np.eye(matchups.size, dtype=np.float32)
    totals = matchups.totals
    won, lost = matchups.seats[totals.wins > 0], matchups.seats[totals.wins < totals.matches]
    beat[won[:, 0::2, None], won[:, None, 1::2]] = 1
    beat[lost[:, 1::2, None], lost[:, None, 0::2]] = 1
    while not np.array_equal(beat, longer := np.minimum(beat @ beat, 1)):
        beat = longer
    return beat > 0


def core_of(beat: Flags) -> Flags:
    """The largest set of bots in one group that have all taken matches from each other, given its chains of wins.

    Where there are only sweeps, it is one of the bots that give the most others a bound: the middle one of the first
    three that entered, so that a later entry does not move it.
    """
    peers = beat & beat.T
    sizes = peers.sum(axis=1)
    if sizes.max() > 1:
        return np.asarray(peers[sizes.argmax()])
    below, above = beat.sum(axis=1), beat.sum(axis=0)
    first = np.flatnonzero(above + below == (above + below).max())[:3]
    return np.asarray(peers[first[below[first].argsort()[len(first) // 2]]])


def without_clear_sweeps(matchups: Matchups) -> Flags:
    """All but the bots that won or lost so many matches, and no other, that it cannot be luck.

    In a Swiss many bots are unbeaten for a while. Leaving those out would make the rest look more alike than they are.
    """
    kept, totals = np.ones(matchups.size, bool), matchups.totals
    enough = np.log2(matchups.size) + 4  # in a field of equals, one tournament in eight would have such a bot
    won = np.stack([totals.wins, totals.matches - totals.wins], axis=1)
    while True:
        rows = kept[matchups.seats].min(axis=1)
        bots = matchups.seats[rows, :2].ravel()
        wins, losses = (np.bincount(bots, each[rows].ravel(), matchups.size) for each in (won, won[:, ::-1]))
        swept = (np.minimum(wins, losses) == 0) & (wins + losses >= enough)
        if not swept.any():
            return np.asarray(kept & (wins + losses > 0))
        kept &= ~swept
