"""Each round pairs bots with like scores. A meeting won or a bye is worth one point, and a drawn one half."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby

from arena.store.records import Meeting
from arena.tournament.schedulers.field import Field, Stage
from arena.tournament.schedulers.meetings import play_round

_BYE = -1
_SMALL_FIELD = 64  # bots
_FIRST_BLOCK = 8  # pairs

_Pair = tuple[int, int]


def default_rounds(bots: int) -> int:
    """Two more than a knockout needs, but no more than a round robin has."""
    return min((bots - 1).bit_length() + 2, bots - 1 + bots % 2)


def stages(field: Field) -> Iterator[Stage]:
    played: list[Meeting] = []
    for round_number in range(1, (field.settings.rounds or 0) + 1):
        # A round once drawn stands, even if a later version of the matching library would break a tie otherwise.
        drawn = [(meeting.first, meeting.second) for meeting in field.meetings.get(round_number, ())]
        if not drawn and len(field.playing) < 2:
            return
        drawn = drawn or draw_round(field.playing, [meeting.without(field.benched) for meeting in played])
        meetings = [Meeting(round_number, slot, *bots) for slot, bots in enumerate(drawn)]
        played += yield from play_round(field, meetings, played, must_have_winner=False)


def draw_round(bots: Sequence[int], played: Sequence[Meeting]) -> list[tuple[int, int | None]]:
    """Pair the bots for a round.

    The aims are, in order: fewest second byes, fewest rematches, closest scores, and top half against bottom.
    Finding the best matching takes cubic time. So a large field is paired by score alone, and then the best matching
    is found among the neighbours of each rematch, in ever larger blocks, up to the whole field.
    """
    table = _Table(bots, played)
    if len(bots) <= _SMALL_FIELD:
        pairs = table.best_matching(table.order + [_BYE] * (len(bots) % 2))
    else:
        pairs, block = table.pairs_by_score(), _FIRST_BLOCK
        while block < 2 * len(pairs):
            for start in range(0, len(pairs), block):
                if any(map(table.times_met, near := pairs[start : start + block])):
                    pairs[start : start + block] = table.best_matching([bot for pair in near for bot in pair])
            block *= 2
    return [(first, None if second == _BYE else second) for first, second in table.in_order(pairs)]


class _Table:
    """The bots by their scores so far, and what pairing any two would cost."""

    def __init__(self, bots: Sequence[int], played: Sequence[Meeting]) -> None:
        self._half_points: Counter[int | None] = Counter()
        for meeting in played:
            self._half_points.update(
                (meeting.first, meeting.second) if meeting.winner is None else (meeting.winner, meeting.winner)
            )
        self._met = Counter(frozenset((meeting.first, meeting.second or _BYE)) for meeting in played)
        self.order = sorted(bots, key=lambda bot: -self._half_points[bot])
        self._place = {bot: place for place, bot in enumerate((*self.order, _BYE))}
        self._level = Counter(self._half_points[bot] for bot in bots)
        self._scale = (len(bots) * (2 * len(played) + 2)) ** 3  # above any sum of the costs of lesser rank

    def times_met(self, pair: _Pair) -> int:
        return self._met[frozenset(pair)]

    def pairs_by_score(self) -> list[_Pair]:
        """Each score's top half against its bottom half, rematch or not. An odd one meets the next score's first."""
        byes = [(min(self.order, key=self._bye_cost), _BYE)] if len(self.order) % 2 else []
        pairs: list[_Pair] = []
        waiting = None
        for _, level in groupby((bot for bot in self.order if (bot, _BYE) not in byes), self._half_points.__getitem__):
            bots = list(level)
            if waiting is not None:
                pairs.append((waiting, bots.pop(0)))
            waiting = bots.pop() if len(bots) % 2 else None
            pairs += zip(bots[: len(bots) // 2], bots[len(bots) // 2 :], strict=True)
        return pairs + byes

    def best_matching(self, bots: Sequence[int]) -> list[_Pair]:
        import networkx as nx  # slow to import, and only a Swiss needs it

        graph, ranked = nx.Graph(), sorted(set(bots) - {_BYE}, key=self._place.__getitem__)
        graph.add_weighted_edges_from((one, other, self._cost(one, other)) for one, other in combinations(ranked, 2))
        if _BYE in bots:
            graph.add_weighted_edges_from((bot, _BYE, self._bye_cost(bot)) for bot in reversed(ranked))
        return self.in_order(nx.min_weight_matching(graph))

    def in_order(self, pairs: Iterable[_Pair]) -> list[_Pair]:
        """The higher bot of each pair first, the highest pair first, and the bye last."""
        place = self._place
        turned = [(one, other) if place[one] < place[other] else (other, one) for one, other in pairs]
        return sorted(turned, key=lambda pair: (pair[1] == _BYE, place[pair[0]]))

    def _cost(self, higher: int, lower: int) -> int:
        gap = self._half_points[higher] - self._half_points[lower]
        ideal = 1 if gap else self._level[self._half_points[higher]] // 2
        apart = self._place[lower] - self._place[higher]
        return (self.times_met((higher, lower)) * self._scale + gap**2) * self._scale + (apart - ideal) ** 2

    def _bye_cost(self, bot: int) -> int:
        bots = len(self.order)
        from_last = bots - 1 - self._place[bot]
        return (
            self.times_met((bot, _BYE)) * self._scale**2 + self._half_points[bot] ** 2
        ) * self._scale + from_last * bots**2


def size(field: Field) -> int:
    return len(field.playing) // 2 * (field.settings.rounds or 0) * field.rotations
