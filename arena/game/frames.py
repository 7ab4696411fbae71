"""The pictures of a match that cannot be played again, stored with it so that its replay shows what happened."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any, NamedTuple, Protocol


class Position(Protocol):
    def picture(self, seat: int | None) -> str: ...

    def drawing(self, seat: int | None) -> str | None: ...


Watcher = Callable[[Position, int], None]
"""Is shown each position of a match, and how many plays led to it."""


class FrameRecorder:
    def __init__(self, seats: int) -> None:
        self._viewers = [None, *range(seats)]
        self._texts: defaultdict[str | None, int] = defaultdict(count().__next__)
        self._frames: list[tuple[int, list[int], list[int]]] = []

    def watch(self, position: Position, plays: int) -> None:
        pictures = [self._texts[position.picture(viewer)] for viewer in self._viewers]
        self._frames.append((plays, pictures, [self._texts[position.drawing(viewer)] for viewer in self._viewers]))

    def stored(self) -> dict[str, Any]:
        return {"texts": list(self._texts), "frames": self._frames}


class _StoredPosition(NamedTuple):
    texts: list[Any]
    pictures: list[int]
    drawings: list[int]

    def picture(self, seat: int | None) -> str:
        return str(self.texts[self.pictures[0 if seat is None else seat + 1]])

    def drawing(self, seat: int | None) -> str | None:
        return self.texts[self.drawings[0 if seat is None else seat + 1]] or None


def show_stored_frames(stored: Mapping[str, Any], watch: Watcher) -> None:
    for plays, pictures, drawings in stored["frames"]:
        watch(_StoredPosition(stored["texts"], pictures, drawings), plays)
