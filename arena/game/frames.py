"""What a person is shown of a position, and the storing of that with a match that cannot be played again."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple, Protocol

from arena.game.traits import has_method

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


class Position(Protocol):
    def picture(self, seat: int | None) -> str: ...

    def drawing(self, seat: int | None) -> str | None: ...


Watcher = Callable[[Position, int], None]
"""Is shown each position of a match, and how many plays led to it."""


def picture_of(position: Position, seat: int | None) -> str:
    """Without a terminal's colours, which an engine may have put in."""
    return _COLOUR_CODE.sub("", position.picture(seat))


def commentary_of(position: Any, seat: int | None) -> str:
    has_commentary = has_method(type(position), "commentary")
    return str(type(position).commentary(position, seat) or "") if has_commentary else ""


class FrameRecorder:
    def __init__(self, seats: int) -> None:
        self._viewers = [None, *range(seats)]
        self._texts: defaultdict[str, int] = defaultdict(count().__next__)
        self._frames: list[list[Any]] = []

    def watch(self, position: Position, plays: int) -> None:
        pictures = [position.picture(viewer) for viewer in self._viewers]
        drawings = [str(position.drawing(viewer) or "") for viewer in self._viewers]
        commentary = [commentary_of(position, viewer) if plays else "" for viewer in self._viewers]
        kinds = [pictures, drawings, commentary] if any(commentary) else [pictures, drawings]
        self._frames.append([plays, *([self._texts[text] for text in kind] for kind in kinds)])

    def stored(self) -> dict[str, Any]:
        return {"texts": list(self._texts), "frames": self._frames}


class _StoredPosition(NamedTuple):
    texts: list[Any]
    pictures: Sequence[int]
    drawings: Sequence[int]
    commentaries: Sequence[int] = ()

    def picture(self, seat: int | None) -> str:
        return self._text(self.pictures, seat)

    def drawing(self, seat: int | None) -> str | None:
        return self._text(self.drawings, seat) or None

    def commentary(self, seat: int | None) -> str:
        return self._text(self.commentaries, seat) if self.commentaries else ""

    def _text(self, places: Sequence[int], seat: int | None) -> str:
        return str(self.texts[places[0 if seat is None else seat + 1]] or "")


def show_stored_frames(stored: Mapping[str, Any], watch: Watcher) -> None:
    for plays, *places in stored["frames"]:
        watch(_StoredPosition(stored["texts"], *places), plays)
