"""Where a duel was won: the points by item."""

from collections.abc import Iterable

from arena.adapters.scopa.packing import split_deals, unpack_deals
from arena.game.records import PlayedMatch
from arena.scopa import Points, Rules
from arena.scopa.forfeits import conceded_points


def mean_points(matches: Iterable[PlayedMatch], a: str, rules: Rules) -> tuple[dict[str, float], dict[str, float]]:
    """Per deal, for the bot `a` and for its rival."""
    items = bytearray()
    for match in matches:
        for _, _, stored, _ in split_deals(match.packed, rules):
            points = stored or _conceded(match, rules)
            items += points if match.names[0] == a else points[6:] + points[:6]
    means = [round(sum(items[item::12]) / max(len(items) // 12, 1), 4) for item in range(12)]
    ours, theirs = (dict(zip(Points._fields, side, strict=True)) for side in (means[:6], means[6:]))
    return ours, theirs


def _conceded(match: PlayedMatch, rules: Rules) -> bytes:
    """The twelve items of a deal that a forfeit cut short."""
    winner = match.winner or 0
    won, lost = bytes(conceded_points(rules, unpack_deals(match.packed, rules)[-1], winner)), bytes(6)
    return lost + won if winner else won + lost
