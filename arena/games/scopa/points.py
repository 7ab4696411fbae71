"""Where each bot's points come from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arena.games.scopa.packing import split_deals
from arena.ratings.strengths import Ints
from arena.scopa import Rules
from arena.scopa.forfeits import conceded_points, forfeit_lead
from arena.scopa.scoring import NAPOLEONE
from arena.store.opening import reporting_damage
from arena.store.reader import Database
from arena.store.records import BotRecord, StoredMatch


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


def point_sources(database: Database, bots: list[BotRecord]) -> list[PointSources]:
    """A row for each of `bots` that played a deal in a match that counts."""
    deals_of: defaultdict[tuple[int, int], bytearray] = defaultdict(bytearray)
    forfeited: defaultdict[int, list[tuple[int, ...]]] = defaultdict(list)
    with reporting_damage(database.folder):
        for match in database.matches():
            if all(bot.rated for bot in match.seats):
                deals = b"".join(
                    [points + bytes([dealer % 2]) for dealer, _, points, _ in split_deals(match.packed_deals) if points]
                )
                for bot_and_team in {(bot.id, seat % 2) for seat, bot in enumerate(match.seats)}:
                    deals_of[bot_and_team] += deals
                for bot_id, row in _forfeited_deal(match, database.settings.rules) if match.fault else ():
                    forfeited[bot_id].append(row)
        rows = []
        for bot in bots:
            first, second = (np.frombuffer(deals_of[bot.id, team], np.uint8).reshape(-1, 13) for team in (0, 1))
            cut_short = np.array(forfeited[bot.id], np.int64).reshape(-1, 8)
            ours = np.concatenate([first[:, :6], second[:, 6:12]], dtype=np.int64)
            theirs = np.concatenate([first[:, 6:12], second[:, :6]], dtype=np.int64)
            lead = np.concatenate([ours.sum(axis=1) - theirs.sum(axis=1), cut_short[:, 6]])
            dealt = np.concatenate([first[:, 12] == 0, second[:, 12] == 1, cut_short[:, 7] == 1])
            if len(lead):
                rows.append(_summary(bot.name, np.concatenate([ours, cut_short[:, :6]]), lead[dealt], lead[~dealt]))
    return rows


def _forfeited_deal(match: StoredMatch, rules: Rules) -> Iterator[tuple[int, tuple[int, ...]]]:
    """For the winners and the culprit, but not its partner: the six items, the lead, and whether its team dealt."""
    assert match.fault
    lead = forfeit_lead(rules, match.score[match.winner])
    deal = match.deals[-1]
    conceded, winners_dealt = conceded_points(rules, deal, match.winner), deal.layout.dealer % 2 == match.winner
    for bot in {bot.id for bot in match.seats[match.winner :: 2]}:
        yield bot, (*conceded, lead, winners_dealt)
    yield match.seats[match.fault.seat].id, (*[0] * len(conceded), -lead, not winners_dealt)


def _summary(bot: str, points: Ints, dealer_lead: Ints, leader_lead: Ints) -> PointSources:
    means = points.mean(axis=0).tolist()
    napoleoni = int((points[:, -1] == NAPOLEONE).sum())
    roles = (dealer_lead, leader_lead, dealer_lead > 0, leader_lead > 0)
    by_role = [float(values.mean()) if len(values) else None for values in roles]
    return PointSources._make((bot, len(points), *means, sum(means), napoleoni, *by_role))
