"""The round robin of a game that does not have two sides: every table of bots, or a balanced sample of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, cycle, islice, permutations
from math import comb
from random import Random

from arena.store.records import Lineup
from arena.tournament.schedulers.field import Field, Pairing, Stage

TABLES_PER_BOT = 30
"""A field that would give each bot more tables than this plays a sample."""
_ALL_ORDERS_UP_TO = 6  # sides
_CANDIDATES = 24  # for each place at a sampled table
_TRIES = 10  # a try may draw a table that is there already

Table = tuple[int, ...]
"""The bots that meet, in no order. A bot that is there twice plays as two copies."""


def stages(field: Field) -> Iterator[Stage]:
    yield pairings(field, _tables(field), by_table=_is_sampled(field))


def size(field: Field) -> int:
    return count_playable(field, _tables(field))


def count_playable(field: Field, tables: Iterable[Table]) -> int:
    playing = set(field.playing)
    return sum(field.is_among(table, playing) for table in tables) * field.rotations


def pairings(field: Field, tables: Sequence[Table], *, by_table: bool) -> Iterator[Pairing]:
    """A round is one rotation at every table. With `by_table`, a table plays all of its own while its bots are warm."""
    orders = [_orders(table, _random_for(field, table)) for table in tables]
    numbers: Counter[Lineup] = Counter()
    rounds, places = range(field.rotations), range(len(tables))
    turns = ((r, p) for p in places for r in rounds) if by_table else ((r, p) for r in rounds for p in places)
    for round_number, place in turns:
        lineup = next(orders[place])
        yield Pairing(lineup, numbers[lineup], round_number + 1)
        numbers[lineup] += 1


def _is_sampled(field: Field) -> bool:
    return comb(max(len(field.starters) - 1, 0), field.sides - 1) > TABLES_PER_BOT


def _tables(field: Field) -> list[Table]:
    bots, sides = field.starters, field.sides
    if _is_sampled(field):
        return list(_Sample(field).tables)
    if len(bots) >= sides or not bots:
        return list(combinations(bots, sides))
    # Copies fill the table evenly, and the bots take turns to have one more.
    copies, more = divmod(sides, len(bots))
    starts = range(len(bots) if more else 1)
    return [(*(bots * copies), *islice(cycle(bots), start, start + more)) for start in starts]


class _Sample:
    """The tables that were begun before the field last changed, and new ones until every bot has enough.

    Bots take turns to sit down, and each joins those that it has met least.
    """

    def __init__(self, field: Field) -> None:
        self._places = {bot: place for place, bot in enumerate(field.starters)}
        self._random = _random_for(field, field.starters)
        self._sittings = Counter(dict.fromkeys(field.starters, 0))
        self._met: Counter[tuple[int, ...]] = Counter()
        self._waiting: list[int] = []
        self.tables: dict[Table, None] = {}
        for lineup in field.earlier_lineups:
            if len(self._places.keys() & lineup) == field.sides:
                self._add(lineup)
        for _ in range(_TRIES * TABLES_PER_BOT * len(field.starters)):
            if not self._waiting and min(self._sittings.values()) >= TABLES_PER_BOT:
                break
            table: list[int] = []
            while len(table) < field.sides:
                table.append(self._next_for(table))
            self._add(table)

    def _next_for(self, table: list[int]) -> int:
        if all(bot in table for bot in self._waiting):
            short = [bot for bot, sat in self._sittings.items() if sat + (bot in table) < TABLES_PER_BOT]
            self._waiting = self._random.sample(short, len(short))
        candidates = list(islice(self._fitting(self._waiting, table), _CANDIDATES))
        if not candidates:  # as after a late entry, when only the newcomer lacks tables
            others = [bot for bot in self._sittings if bot not in table]
            self._random.shuffle(others)
            return min(self._fitting(others, table), key=self._sittings.__getitem__, default=others[0])
        chosen = min(candidates, key=lambda bot: sum(self._met[bot, other] ** 2 for other in table))
        self._waiting.remove(chosen)
        return chosen

    def _fitting(self, bots: Iterable[int], table: list[int]) -> Iterator[int]:
        """Those who can join without making a table that is there already."""
        return (bot for bot in bots if bot not in table and self._sorted([*table, bot]) not in self.tables)

    def _sorted(self, bots: Iterable[int]) -> Table:
        return tuple(sorted(bots, key=self._places.__getitem__))

    def _add(self, bots: Sequence[int]) -> None:
        if (table := self._sorted(bots)) not in self.tables:
            self.tables[table] = None
            self._sittings.update(table)
            self._met.update(permutations(table, 2))


def _orders(table: Table, random: Random) -> Iterator[Lineup]:
    """A table's seating orders, without end. A rotation keeps who follows whom, so each is also played backwards."""
    first, rest = table[0], table[1:]
    while True:
        if len(table) <= _ALL_ORDERS_UP_TO:
            forwards = sorted({min(order, order[::-1]) for order in permutations(rest)})
            random.shuffle(forwards)
        else:
            forwards = [tuple(random.sample(rest, len(rest)))]
        for order in forwards:
            for each in random.sample([order, order[::-1]], 2):
                yield (first, *each)


def _random_for(field: Field, bots: Iterable[int]) -> Random:
    """Chance that follows from the bots' names, so that the order in which they are listed changes nothing."""
    return Random("\n".join(["tables", field.settings.seed, *(field.bots[bot].name for bot in bots)]))
