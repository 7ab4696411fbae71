"""Pairs whose two matches are played at once, on cores that would otherwise idle. They are still stored together."""

from collections import deque

from msgspec.structs import replace

from arena.store.records import Fixture
from arena.workers.batches import BatchResult, Played, pair_of


class SplitPairs:
    def __init__(self, sides: tuple[int, ...]) -> None:
        self._sides = sides
        self.waiting: deque[tuple[Fixture, int]] = deque()
        """The halves that are still to be handed out."""
        self._played: dict[int, dict[int, Played]] = {}

    def split(self, fixture: Fixture) -> None:
        self.waiting += [(fixture, 0), (fixture, 1)]

    def joined(self, result: BatchResult) -> BatchResult:
        """The result of a half, with the whole pair in it if this completes one.

        A half that failed is played again alone, because the other half's processes have seen its deals.
        """
        assert result.half
        fixture, half, played = result.half
        if played is None:
            self.waiting.appendleft((fixture, half))
            return result
        halves = self._played.setdefault(fixture.id, {})
        halves[half] = played
        if len(halves) < 2:
            return result
        del self._played[fixture.id]
        return replace(result, pairs=[pair_of(fixture, halves[0], halves[1], self._sides)])
