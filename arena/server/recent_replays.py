"""The replays that visitors have asked for. Anyone may ask, and some games take seconds to play a match again."""

from threading import BoundedSemaphore, Lock
from typing import Any

from arena.game.hosted import HostedGame
from arena.game.records import PlayedMatch
from arena.report.web.replays import course_fields
from arena.server.database import Refusal


class RecentReplays:
    """It makes one at a time and lets few requests wait, so that most of the site's threads are always free."""

    KEPT, WAITING = 64, 3

    def __init__(self) -> None:
        self._kept: dict[tuple[object, ...], dict[str, Any]] = {}
        self._queue = BoundedSemaphore(self.WAITING)
        self._maker = Lock()

    def course_of(self, game: HostedGame, match: PlayedMatch, key: bytes) -> dict[str, Any]:
        identity = key, match.id, match.packed, *match.names
        if course := self._kept.get(identity):
            return course
        if not self._queue.acquire(blocking=False):
            raise Refusal(503, "Other replays are being made: try again in a moment.", 2)
        try:
            with self._maker:
                if identity not in self._kept:
                    self._kept[identity] = course_fields(game, match, key)
                if len(self._kept) > self.KEPT:
                    del self._kept[next(iter(self._kept))]
                return self._kept[identity]
        finally:
            self._queue.release()
