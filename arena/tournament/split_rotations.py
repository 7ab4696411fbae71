"""Rotations whose matches are played at once, on cores that would otherwise idle. They are still stored together."""

from collections import deque

from msgspec.structs import replace

from arena.store.records import Fixture
from arena.workers.batches import BatchResult, Played, rotation_of


class SplitRotations:
    def __init__(self, sides: tuple[int, ...]) -> None:
        self._sides = sides
        self.legs = range(max(sides) + 1)
        self.waiting: deque[tuple[Fixture, int, frozenset[int]]] = deque()
        """The matches that are still to be handed out, each with the bots that are absent from its rotation."""
        self._played: dict[int, dict[int, Played]] = {}

    def split(self, fixture: Fixture, absent: frozenset[int]) -> None:
        self.waiting += [(fixture, leg, absent) for leg in self.legs]

    def joined(self, result: BatchResult) -> BatchResult:
        """The result of one match, with the whole rotation in it if this completes one."""
        assert result.leg
        fixture, leg, played = result.leg
        if played is None:
            return result
        legs = self._played.setdefault(fixture.id, {})
        legs[leg] = played
        if len(legs) < len(self.legs):
            return result
        del self._played[fixture.id]
        return replace(result, rotations=[rotation_of(fixture, [legs[leg] for leg in self.legs], self._sides)])
