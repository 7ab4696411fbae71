"""Playing a rotation a little early, while its bots are still running."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from arena.store.records import Fixture

_FURTHEST = 256
_RUNNING = 12
"""How many of the bots that played last are taken to be running still."""


class Lookahead:
    """The next fixtures of a schedule. The order in which they are played changes no result, but it can save starts.

    None goes ahead of an earlier round, or further ahead than twice the number of `bots`. So a tournament that is
    stopped has still been played evenly.
    """

    def __init__(self, bots: int) -> None:
        self._reach = min(2 * bots, _FURTHEST)
        self._fixtures: deque[Fixture] = deque()
        self._running: list[int] = []

    def __len__(self) -> int:
        return len(self._fixtures)

    def reordered(self, schedule: Iterator[Fixture]) -> Iterator[Fixture]:
        """What this holds and the rest of `schedule`. It keeps what it has looked at until that is taken."""
        while True:
            self._fixtures.extend(islice(schedule, self._reach - len(self._fixtures)))
            if not self._fixtures:
                return
            fixture = self._next()
            self._fixtures.remove(fixture)
            others = [bot for bot in self._running if bot not in fixture.lineup]
            self._running = [*others, *dict.fromkeys(fixture.lineup)][-_RUNNING:]
            yield fixture

    def _next(self) -> Fixture:
        first, running = self._fixtures[0], set(self._running)
        for fixture in self._fixtures:
            if fixture.round != first.round or fixture.id >= first.id + self._reach:
                break
            if running.issuperset(fixture.lineup):
                return fixture
        return first
