"""Mixed partners: four different bots at a table, on a sample in which every partnership sits equally often."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import ceil, comb

from arena.store.records import Lineup
from arena.tournament.schedulers.field import Field, Pairing, Stage, circle_rounds

TABLES_PER_BOT = 30
"""At least this many, or all there are."""

Team = tuple[int, int]


def stages(field: Field) -> Iterator[Stage]:
    per_round = max(len(field.listed) // 4, 1)
    yield (
        Pairing(seating, number, index // per_round + 1)
        for index, lineup in enumerate(_Sample(field).tables)
        for seating, pairs in _seatings(field, lineup)
        for number in range(pairs)
    )


def _seatings(field: Field, lineup: Lineup) -> list[tuple[Lineup, int]]:
    """A table's two seating orders, and the pairs that it plays in each. The seed chooses for an odd pair.

    Each gets half, since who follows whom matters as much as who is strong.
    Release 1.0 played them all in the first. What it stored stands, and the rest go to the second.
    """
    first, second, third, fourth = lineup
    forwards = min(max(ceil(field.rotations / 2), field.next_numbers.get(lineup, 0)), field.rotations)
    return [(lineup, forwards), ((first, fourth, third, second), field.rotations - forwards)]


def size(field: Field) -> int:
    return sum(map(field.benched.isdisjoint, _Sample(field).tables)) * field.rotations


class _Sample:
    """The tables begun before the field last changed, and new ones for the partnerships that still lack them."""

    def __init__(self, field: Field) -> None:
        self._field = field
        self._sittings: Counter[Team] = Counter()
        self._seated: set[frozenset[Team]] = set()
        self.tables: list[Lineup] = []
        listed = set(field.listed)
        for lineup in field.earlier_lineups:
            if listed.issuperset(lineup) and frozenset(self._teams(lineup)) not in self._seated:
                self._add(lineup)
        bots = len(field.listed)
        if bots >= 4:
            tables_per_partnership = min(comb(bots - 2, 2), ceil(TABLES_PER_BOT / (bots - 1)))
            for sweep in range(1, tables_per_partnership + 1):
                self._sweep(sweep)

    def _sweep(self, sweep: int) -> None:
        """Bring every partnership up to `sweep` tables."""
        waiting: list[Team] = []
        for teams in circle_rounds(self._field.by_name):
            for team in self._shuffled(teams, sweep):
                if self._sittings[team] >= sweep:
                    continue
                if rival := self._rival(team, waiting):
                    waiting.remove(rival)
                    self._seat(team, rival)
                else:
                    waiting.append(team)
        for team in waiting:
            everyone = self._shuffled(combinations(self._field.by_name, 2), sweep)
            rival = self._rival(team, sorted(everyone, key=self._sittings.__getitem__))
            if rival and self._sittings[team] < sweep:
                self._seat(team, rival)

    def _rival(self, team: Team, candidates: list[Team]) -> Team | None:
        free = (rival for rival in candidates if not set(rival) & set(team))
        return next((rival for rival in free if frozenset((team, rival)) not in self._seated), None)

    def _seat(self, team: Team, rival: Team) -> None:
        first, second = self._shuffled([rival, rival[::-1]], len(self.tables))[0]  # the direction for an odd pair
        self._add((team[0], first, team[1], second))

    def _teams(self, lineup: Lineup) -> list[Team]:
        return [(one, other) for one, other in (self._field.lineup(*lineup[side::2]) for side in (0, 1))]

    def _add(self, lineup: Lineup) -> None:
        teams = self._teams(lineup)
        self._sittings.update(teams)
        self._seated.add(frozenset(teams))
        self.tables.append(lineup)

    def _shuffled(self, teams: Iterable[Team], salt: int) -> list[Team]:
        bots, seed = self._field.bots, self._field.settings.seed

        def draw(team: Team) -> bytes:
            names = "\n".join(bots[bot].name for bot in team)
            return hashlib.sha256(f"tables\n{seed}\n{salt}\n{names}".encode()).digest()

        return sorted(teams, key=draw)
