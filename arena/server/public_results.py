"""The results as the site shows them to anyone."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from arena.referee.journal import SeatNote
from arena.results.anonymous import only_its_kind, without_its_words
from arena.store.reader import Database
from arena.store.records import LADDER, StoredMatch, match_id

_LATEST_MATCHES = 6000
"""In all. They are shared among the bots, and each gets at least five rotations."""


class PublicDatabase(Database):
    """Results without anything that a bot wrote. Of a ladder it lists only the latest matches, to bound the work."""

    def __init__(self, stored: Database) -> None:
        bots = {bot.id: without_its_words(bot) for bot in stored.bots.values()}
        super().__init__(stored.path, stored.connection, stored.settings, bots)
        self._present = {bot.id for bot in bots.values() if bot.active}

    def match(self, match: str) -> StoredMatch:
        return _public(super().match(match))

    def notes(self, match: StoredMatch) -> list[SeatNote]:
        return []

    def matches(self, *, bot: str | None = None, faults_only: bool = False) -> Iterator[StoredMatch]:
        if self.settings.format != LADDER or bot:
            return map(_public, super().matches(bot=bot, faults_only=faults_only))
        return map(self.match, reversed(self.forfeited_by(self._present) if faults_only else self._latest))

    @cached_property
    def _latest(self) -> list[str]:
        """Newest first."""
        sides = self.game.side_count
        share = max(_LATEST_MATCHES // sides // len(self._present), 5)
        taken: Counter[int] = Counter()
        matches = []
        present = {number: set(lineup) for number, lineup in self.lineups() if self._present.issuperset(lineup)}
        for rotation, lineup in zip(*self.rotations_of(present)[::-1].T.tolist(), strict=True):
            bots = present[lineup]
            if min(taken[bot] for bot in bots) < share:
                taken.update(bots)
                matches += [match_id(rotation, leg) for leg in reversed(range(sides))]
                if len(taken) == len(self._present) and min(taken.values()) >= share:
                    break
        return matches


def _public(match: StoredMatch) -> StoredMatch:
    return replace(match, faults=tuple(map(only_its_kind, match.faults)))
