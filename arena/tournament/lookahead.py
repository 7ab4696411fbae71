"""Playing a rotation a little early, while its bots are still running."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from arena.store.records import Fixture

_ALL_KEPT = 32
"""A worker keeps so many bots running, so a smaller field has nothing to gain."""
_FURTHEST = 256
_RUNNING = 12
"""How many of the bots that played last are taken to be running still."""


class Lookahead:
    """The next fixtures of a schedule. The order in which they are played changes no result, but it can save starts.

    None goes ahead of an earlier round, or further ahead than twice the number of `bots`.
    """

    def __init__(self, bots: int) -> None:
        self._furthest = min(2 * bots, _FURTHEST) if bots > _ALL_KEPT else 1
        self._fixtures: deque[Fixture] = deque()
        self._running: list[int] = []

    def __len__(self) -> int:
        return len(self._fixtures)

    def reordered(self, schedule: Iterator[Fixture], *, is_quick: bool) -> Iterator[Fixture]:
        """What this holds and the rest of `schedule`. It keeps what it has looked at until that is taken.

        Unless play `is_quick`, starts cost next to nothing, and the schedule's own order ranks everyone sooner.
        """
        reach = self._furthest if is_quick else 1
        while True:
            self._fixtures.extend(islice(schedule, max(reach - len(self._fixtures), 0)))
            if not self._fixtures:
                return
            fixture = self._next(reach)
            self._fixtures.remove(fixture)
            others = [bot for bot in self._running if bot not in fixture.lineup]
            self._running = [*others, *dict.fromkeys(fixture.lineup)][-_RUNNING:]
            yield fixture

    def _next(self, reach: int) -> Fixture:
        first, running = self._fixtures[0], set(self._running)
        for fixture in self._fixtures:
            if fixture.round != first.round or fixture.id >= first.id + reach:
                break
            if running.issuperset(fixture.lineup):
                return fixture
        return first
