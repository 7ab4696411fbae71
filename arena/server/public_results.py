"""The results as the site shows them to anyone."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from arena.results.anonymous import only_its_kind, without_its_words
from arena.store.reader import Database
from arena.store.records import LADDER, UNRATED, StoredMatch, match_id

_LATEST_PAIRS = 3000
"""In all. They are shared among the bots, and each gets at least five."""
_PRESENT = """WITH present AS (SELECT value FROM json_each(?1))
              SELECT pairs.id, seat0, seat1 FROM lineups CROSS JOIN pairs ON lineup = lineups.id
              WHERE seat0 IN present AND seat1 IN present AND round != ?2 ORDER BY pairs.id DESC"""
_FAULTS = """SELECT match FROM faults CROSS JOIN pairs ON pairs.id = match / 2
             WHERE CASE match % 2 WHEN 0 THEN blame_a ELSE blame_b END IN (SELECT value FROM json_each(?))
             ORDER BY match"""


class PublicDatabase(Database):
    """It holds nothing that a bot wrote. Of a ladder it lists only the latest matches, which bounds the work."""

    def __init__(self, stored: Database) -> None:
        vars(self).update(vars(stored))
        self._stored = stored
        self.bots = {bot.id: without_its_words(bot) for bot in stored.bots.values()}
        self._present = json.dumps([bot.id for bot in self.bots.values() if bot.active])

    def match(self, match: str) -> StoredMatch:
        return self._public(self._stored.match(match))

    def matches(self, *, bot: str | None = None, faults_only: bool = False) -> Iterator[StoredMatch]:
        if self.settings.format != LADDER or bot:
            return map(self._public, self._stored.matches(bot=bot, faults_only=faults_only))
        rows = [row for (row,) in self.rows(_FAULTS, self._present)] if faults_only else self._latest
        return (self.match(match_id(*divmod(row, 2))) for row in rows)

    @cached_property
    def _latest(self) -> list[int]:
        share = max(_LATEST_PAIRS // sum(bot.active for bot in self.bots.values()), 5)
        taken: Counter[int] = Counter()
        rows = []
        for pair, *bots in self.rows(_PRESENT, self._present, UNRATED):
            if min(taken[bot] for bot in bots) < share:
                taken.update(bots)
                rows += [2 * pair + 1, 2 * pair]
        return rows[::-1]

    def _public(self, match: StoredMatch) -> StoredMatch:
        seats = tuple(self.bots[bot.id] for bot in match.seats)
        return replace(match, seats=seats, fault=match.fault and only_its_kind(match.fault))
