"""Where each bot's points come from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.adapters.scopa.packing import split_deals, unpack_deals
from arena.game.records import PlayedMatch, TextTable
from arena.scopa import Points, Rules
from arena.scopa.forfeits import conceded_points, forfeit_lead
from arena.scopa.scoring import NAPOLEONE
from arena.text import figure

Ints = NDArray[np.int64]


class PointSources(NamedTuple):
    """Means per deal of the bot's team, apart from the counts `deals` and `napoleoni`."""

    bot: str
    deals: int
    scope: float
    cards: float
    coins: float
    settebello: float
    primiera: float
    napula: float
    total: float
    napoleoni: int
    dealer_margin: float | None
    leader_margin: float | None
    dealer_win_rate: float | None
    leader_win_rate: float | None


def point_sources(matches: Iterable[PlayedMatch], bots: Sequence[str], rules: Rules) -> Iterator[PointSources]:
    """A row for each of `bots` that played a deal in a match that counts."""
    deals_of: defaultdict[tuple[str, int], bytearray] = defaultdict(bytearray)
    forfeited: defaultdict[str, list[tuple[int, ...]]] = defaultdict(list)
    for match in matches:
        if match.rated:
            split = split_deals(match.packed, rules)
            deals = b"".join([points + bytes([dealer % 2]) for dealer, _, points, _ in split if points])
            for bot_and_team in {(bot, seat % 2) for seat, bot in enumerate(match.names)}:
                deals_of[bot_and_team] += deals
            for bot, row in _forfeited_deal(match, rules):
                forfeited[bot].append(row)
    for bot in bots:
        first, second = (np.frombuffer(deals_of[bot, team], np.uint8).reshape(-1, 13) for team in (0, 1))
        cut_short = np.array(forfeited[bot], np.int64).reshape(-1, 8)
        ours = np.concatenate([first[:, :6], second[:, 6:12]], dtype=np.int64)
        theirs = np.concatenate([first[:, 6:12], second[:, :6]], dtype=np.int64)
        lead = np.concatenate([ours.sum(axis=1) - theirs.sum(axis=1), cut_short[:, 6]])
        dealt = np.concatenate([first[:, 12] == 0, second[:, 12] == 1, cut_short[:, 7] == 1])
        if len(lead):
            yield _summary(bot, np.concatenate([ours, cut_short[:, :6]]), lead[dealt], lead[~dealt])


def _forfeited_deal(match: PlayedMatch, rules: Rules) -> Iterator[tuple[str, tuple[int, ...]]]:
    """For each bot: the six items, the lead, and whether its team dealt."""
    if not match.fault_seats or not match.score:
        return
    winner, deal = 1 - match.fault_seats[0] % 2, unpack_deals(match.packed, rules)[-1]
    lead = forfeit_lead(rules, int(match.score[winner]))
    conceded, winners_dealt = conceded_points(rules, deal, winner), deal.layout.dealer % 2 == winner
    for bot in set(match.names[winner::2]):
        yield bot, (*conceded, lead, winners_dealt)
    for bot in set(match.names[1 - winner :: 2]):
        yield bot, (*[0] * len(conceded), -lead, not winners_dealt)


def _summary(bot: str, points: Ints, dealer_lead: Ints, leader_lead: Ints) -> PointSources:
    means = points.mean(axis=0).tolist()
    napoleoni = int((points[:, -1] == NAPOLEONE).sum())
    roles = (dealer_lead, leader_lead, dealer_lead > 0, leader_lead > 0)
    by_role = [float(values.mean()) if len(values) else None for values in roles]
    return PointSources._make((bot, len(points), *means, sum(means), napoleoni, *by_role))


def mean_points(matches: Iterable[PlayedMatch], bot: str, rules: Rules) -> tuple[dict[str, float], dict[str, float]]:
    """The mean of each item in a deal of a duel, for `bot` and for its rival."""
    items = bytearray()
    for match in matches:
        for _, _, stored, _ in split_deals(match.packed, rules):
            points = stored or _conceded(match, rules)
            items += points if match.names[0] == bot else points[6:] + points[:6]
    means = [round(sum(items[item::12]) / max(len(items) // 12, 1), 4) for item in range(12)]
    ours, theirs = (dict(zip(Points._fields, side, strict=True)) for side in (means[:6], means[6:]))
    return ours, theirs


def _conceded(match: PlayedMatch, rules: Rules) -> bytes:
    """The twelve items of a deal that a forfeit cut short."""
    winner = match.winner or 0
    won, lost = bytes(conceded_points(rules, unpack_deals(match.packed, rules)[-1], winner)), bytes(6)
    return lost + won if winner else won + lost


def text_tables(rows: Sequence[PointSources]) -> list[TextTable]:
    def by_role(row: PointSources) -> list[object]:
        dealing = figure(row.dealer_win_rate, ".0%"), figure(row.dealer_margin, "+z.2f")
        leading = figure(row.leader_win_rate, ".0%"), figure(row.leader_margin, "+z.2f")
        return [row.bot, f"{row.deals:,}", *dealing, *leading, row.napoleoni]

    return [
        TextTable(
            "Points per deal",
            ["Bot", "Scope", "Cards", "Coins", "Settebello", "Primiera", "Napula", "Total"],
            [[row.bot, *(f"{points:.2f}" for points in row[2:9])] for row in rows],
        ),
        TextTable(
            "Deals won, and margin, as the dealer's and as the leader's team",
            ["Bot", "Deals", "Dealing", "Margin", "Leading", "Margin", "Napoleoni"],
            list(map(by_role, rows)),
        ),
    ]
