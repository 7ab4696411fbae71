"""The replays that visitors have asked for. Anyone may ask, and some games take seconds to play a match again."""

import time
from threading import BoundedSemaphore, Lock
from typing import Any

from arena.game.hosted import HostedGame
from arena.game.records import PlayedMatch
from arena.report.web.replays import course_fields
from arena.server.database import Refusal

_SLOW_SECONDS = 0.5


class RecentReplays:
    """It makes one at a time, and lets few requests wait for a slow one, so that the site's threads stay free."""

    KEPT, WAITING = 64, 3

    def __init__(self) -> None:
        self._kept: dict[tuple[object, ...], dict[str, Any]] = {}
        self._queue = BoundedSemaphore(self.WAITING)
        self._maker = Lock()
        self._began = 0.0

    def course_of(self, game: HostedGame, match: PlayedMatch, key: bytes) -> dict[str, Any]:
        identity = key, match.id, match.packed, *match.names
        if course := self._kept.get(identity):
            return course
        while not self._queue.acquire(timeout=0.02):
            if time.monotonic() - self._began > _SLOW_SECONDS:
                raise Refusal(503, "Other replays are being made: try again in a moment.", 2)
        try:
            with self._maker:
                self._began = time.monotonic()
                if identity not in self._kept:
                    self._kept[identity] = course_fields(game, match, key)
                if len(self._kept) > self.KEPT:
                    del self._kept[next(iter(self._kept))]
                return self._kept[identity]
        finally:
            self._queue.release()
