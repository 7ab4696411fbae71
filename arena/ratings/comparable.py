"""What the results can tell at all: who can be compared with whom, and whose rating has only a bound."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from arena.ratings.design import Flags, Ints, members_of
from arena.ratings.matchups import Matchups


def groups(matchups: Matchups) -> list[Ints]:
    """The sets of bots whose differences the schedule determines, largest first.

    Having met is not enough among mixed partners: one table of four says nothing about any single bot.
    """
    first_alike = matchups.linked_sets
    if matchups.seats.shape[1] > 2:
        hidden = matchups.undetermined
        own = np.diag(hidden)
        first_alike = (own[:, None] + own - 2 * hidden < 1e-9).argmax(axis=1)
    return sorted(members_of(first_alike), key=len, reverse=True)


class Wins:
    """Who beat whom, directly or through a chain of wins. A draw counts both ways."""

    def __init__(self, matchups: Matchups) -> None:
        size, totals = matchups.size, matchups.totals
        won, lost = matchups.seats[totals.wins > 0], matchups.seats[totals.wins < totals.matches]
        wins = won[:, 0::2, None] * size + won[:, None, 1::2], lost[:, 1::2, None] * size + lost[:, None, 0::2]
        winners, losers = np.divmod(np.unique(np.concatenate(wins)), size)
        self._beat, self._lost_to = _lists(winners, losers, size), _lists(losers, winners, size)

    def above(self, bots: Iterable[int]) -> list[int]:
        """These bots, and all that have a chain of wins over one of them."""
        return _walk(self._lost_to, bots, set())

    def below(self, bots: Iterable[int]) -> list[int]:
        return _walk(self._beat, bots, set())

    def have_an_upset(self, bots: Flags) -> bool:
        """Whether two of these bots have each taken a match from the other, directly or through others."""
        return bool(len(np.unique(self._peers[bots])) < bots.sum())

    def core_of(self, members: Ints) -> Flags:
        """The largest set of bots in one group that have all taken matches from each other.

        Where there are only sweeps, it is one of the bots that give the most others a bound: the middle one of the
        first three that entered, so that a later entry does not move it.
        """
        peers = self._peers[members]
        _, peer_set, sizes = np.unique(peers, return_inverse=True, return_counts=True)
        if sizes.max() > 1:
            return np.asarray(peers == peers[sizes[peer_set].argmax()])
        group = sum(1 << bot for bot in members.tolist())
        below, above = (np.array([(bits[peer] & group).bit_count() for peer in peers]) for bits in self._reached)
        first = np.flatnonzero(above + below == (above + below).max())[:3]
        return np.asarray(peers == peers[first[below[first].argsort()[len(first) // 2]]])

    @cached_property
    def _weakest_first(self) -> list[int]:
        return self.below(range(len(self._beat)))

    @cached_property
    def _peers(self) -> Ints:
        """A label that bots share if each has a chain of wins over the other. This is Kosaraju's method."""
        labels, seen = np.zeros(len(self._beat), np.int64), set[int]()
        for bot in reversed(self._weakest_first):
            labels[_walk(self._lost_to, [bot], seen)] = bot
        return labels

    @cached_property
    def _reached(self) -> tuple[list[int], list[int]]:
        """By label of peers: the bots that they are above, and those that they are below."""
        peers, place = self._peers.tolist(), {bot: place for place, bot in enumerate(self._weakest_first)}
        order = sorted(place, key=lambda bot: place[peers[bot]])
        return _bits_reached(self._beat, order, peers), _bits_reached(self._lost_to, order[::-1], peers)


def _lists(bots: Ints, others: Ints, size: int) -> list[list[int]]:
    """For each bot, its others."""
    ends, listed = np.bincount(bots, minlength=size).cumsum().tolist(), others[bots.argsort(kind="stable")].tolist()
    return [listed[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _walk(links: list[list[int]], starts: Iterable[int], seen: set[int]) -> list[int]:
    """The bots not yet `seen` that links lead to, depth first. Each is listed when all beyond it have been."""
    finished, path = [], [(-1, iter(starts))]
    while path:
        for bot in path[-1][1]:
            if bot not in seen:
                seen.add(bot)
                path.append((bot, iter(links[bot])))
                break
        else:
            finished.append(path.pop()[0])
    return finished[:-1]


def _bits_reached(links: list[list[int]], order: list[int], peers: list[int]) -> list[int]:
    """A bit for each bot that the links lead to. In the `order`, they lead only to peers and to earlier bots."""
    reached = [0] * len(links)
    for bot in order:
        reached[peers[bot]] |= 1 << bot
        for other in links[bot]:
            reached[peers[bot]] |= reached[peers[other]]
    return reached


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
