"""Each round pairs bots with like scores. A tie won or a bye is worth one point, and a drawn tie half."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from arena.store.records import Meeting
from arena.tournament.schedulers.field import Field, Stage
from arena.tournament.schedulers.meetings import play_round

_BYE = -1


def default_rounds(bots: int) -> int:
    """Two more than a knockout needs, but no more than a round robin has."""
    return min((bots - 1).bit_length() + 2, bots - 1 + bots % 2)


def stages(field: Field) -> Iterator[Stage]:
    played: list[Meeting] = []
    for round_number in range(1, (field.settings.rounds or 0) + 1):
        # A round once drawn stands, even if a later version of the matching library would break a tie otherwise.
        drawn = [(tie.first, tie.second) for tie in field.store.meetings(round_number)]
        if not drawn and len(field.playing) < 2:
            return
        drawn = drawn or draw_round(field.playing, [tie.without(field.benched) for tie in played])
        ties = [Meeting(round_number, slot, *meeting) for slot, meeting in enumerate(drawn)]
        played += yield from play_round(field, ties, played, must_have_winner=False)


def draw_round(bots: Sequence[int], played: Sequence[Meeting]) -> list[tuple[int, int | None]]:
    """The best matching by, in order: fewest second byes, fewest rematches, closest scores, top half against bottom."""
    import networkx as nx  # slow to import, and only a Swiss needs it

    half_points: Counter[int | None] = Counter()
    for tie in played:
        half_points.update((tie.first, tie.second) if tie.winner is None else (tie.winner, tie.winner))
    met = Counter(frozenset((tie.first, tie.second or _BYE)) for tie in played)
    order = sorted(bots, key=lambda bot: -half_points[bot])
    level = Counter(half_points[bot] for bot in bots)
    scale = (len(bots) * (2 * len(played) + 2)) ** 3  # above any sum of the costs of lesser rank

    graph = nx.Graph()
    for (high, one), (low, other) in combinations(enumerate(order), 2):
        gap = half_points[one] - half_points[other]
        ideal = 1 if gap else level[half_points[one]] // 2
        cost = (met[frozenset((one, other))] * scale + gap**2) * scale + (low - high - ideal) ** 2
        graph.add_edge(one, other, weight=cost)
    if len(bots) % 2:
        for place, bot in enumerate(reversed(order)):
            cost = (met[frozenset((bot, _BYE))] * scale**2 + half_points[bot] ** 2) * scale + place * len(bots) ** 2
            graph.add_edge(bot, _BYE, weight=cost)
    rank = {bot: place for place, bot in enumerate((*order, _BYE))}
    meetings = [sorted(meeting, key=rank.__getitem__) for meeting in nx.min_weight_matching(graph)]
    meetings.sort(key=lambda meeting: (meeting[1] == _BYE, rank[meeting[0]]))
    return [(first, None if second == _BYE else second) for first, second in meetings]


def size(field: Field) -> int:
    return len(field.playing) // 2 * (field.settings.rounds or 0) * field.pairs
