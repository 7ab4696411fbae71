"""Each round pairs bots with like scores. A meeting won or a bye is worth one point, and a drawn one half."""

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
        drawn = [(meeting.first, meeting.second) for meeting in field.meetings.get(round_number, ())]
        if not drawn and len(field.playing) < 2:
            return
        drawn = drawn or draw_round(field.playing, [meeting.without(field.benched) for meeting in played])
        meetings = [Meeting(round_number, slot, *bots) for slot, bots in enumerate(drawn)]
        played += yield from play_round(field, meetings, played, must_have_winner=False)


def draw_round(bots: Sequence[int], played: Sequence[Meeting]) -> list[tuple[int, int | None]]:
    """The best matching by, in order: fewest second byes, fewest rematches, closest scores, top half against bottom."""
    import networkx as nx  # slow to import, and only a Swiss needs it

    half_points: Counter[int | None] = Counter()
    for meeting in played:
        half_points.update(
            (meeting.first, meeting.second) if meeting.winner is None else (meeting.winner, meeting.winner)
        )
    met = Counter(frozenset((meeting.first, meeting.second or _BYE)) for meeting in played)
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
    matched = [sorted(two, key=rank.__getitem__) for two in nx.min_weight_matching(graph)]
    matched.sort(key=lambda two: (two[1] == _BYE, rank[two[0]]))
    return [(first, None if second == _BYE else second) for first, second in matched]


def size(field: Field) -> int:
    return len(field.playing) // 2 * (field.settings.rounds or 0) * field.pairs
