"""A match with a person in one seat, and what that person is shown of it."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable
from typing import Any

import msgspec

from arena.game.captions import Line, caption_of, play_words
from arena.game.drawing.canvas import Spot
from arena.game.errors import GameError, guarded
from arena.game.frames import Position, picture_of
from arena.game.game import Game, Play
from arena.game.json_session import JsonSession
from arena.game.traits import has_method
from arena.text import one_line

_PICTURES_KEPT = 8
_CAPTIONS_SENT = 40


class SeatedSession(JsonSession):
    """Keeps each finished step as the person's seat sees it, so that nothing of a step in progress reaches them."""

    def __init__(self, rules: Game, key: bytes, seat: int) -> None:
        self._rules, self._viewer = rules, seat
        self.captions: list[list[Line]] = []
        """By frame."""
        self._pictures: deque[str] = deque(maxlen=_PICTURES_KEPT)
        """Of the frames since the person's last play."""
        self._noted = 0
        self._is_drawn = False
        super().__init__(rules, key, watch=self._note)

    def _note(self, position: Position, applied: int) -> None:
        plays = [made | {"play": msgspec.json.decode(made["play"])} for made in self.plays[self._noted : applied]]
        self._noted = applied
        self.captions.append(caption_of(self._rules, position, plays, self._viewer) if self.captions else [])
        if any(made["seat"] == self._viewer for made in plays):
            self._pictures.clear()
        drawing = position.drawing(self._viewer)
        self._is_drawn = bool(drawing)
        self._pictures.append(drawing or picture_of(position, self._viewer))

    def web_fields(self) -> dict[str, Any]:
        """For the table's board.js. Both lists end with the frame `last_frame`."""
        return {
            "last_frame": len(self.captions) - 1,
            "pictures": list(self._pictures),
            "captions": self.captions[-_CAPTIONS_SENT:],
            "drawn": self._is_drawn,
            "in_words": guarded(self._rules.name, picture_of, self.match, self._viewer) if self._is_drawn else "",
        }

    def offers(self) -> list[dict[str, Any]]:
        """For each legal play of the person's: its `words`, and its `taps`, in hundredths of the drawing."""
        drawing = self._pictures[-1]
        width, height = getattr(drawing, "size", (1, 1))

        def placed(spot: Spot) -> dict[str, Any]:
            box = spot.x / width, spot.y / height, spot.width / width, spot.height / height
            return {"box": [round(100 * float(part), 2) for part in box], "label": spot.label}

        return [
            {"words": self.name_of(play), "taps": list(map(placed, spots_of(self.match, drawing, self._viewer, play)))}
            for play in self.legal
        ]

    def name_of(self, play: Play) -> str:
        """Of a legal play of the person's."""
        return own_name_of(self.match, self._viewer, play) or play_words(play)


def own_name_of(match: Any, seat: int, play: Play) -> str:
    """Empty unless the game has a `play_name` for it."""
    if not has_method(type(match), "play_name"):
        return ""
    return one_line(str(guarded(match.name, type(match).play_name, match, seat, play) or ""))


def spots_of(match: Any, drawing: str | None, seat: int, play: Play) -> list[Spot]:
    """Those that a person taps to make a play, in their order."""
    if not has_method(type(match), "taps"):
        return []
    names: list[Hashable] = guarded(match.name, type(match).taps, match, seat, play) or []
    if not isinstance(names, list):
        raise GameError(f"taps() of {match.name} must give a list of spots, such as [(0, 2)], not {names!r}")
    spots = getattr(drawing, "spots", {})
    names = [tuple(name) if isinstance(name, list) else name for name in names]  # a play holds a cell as a list
    for name in names:
        if not isinstance(name, Hashable) or name not in spots:
            raise GameError(f"taps() of {match.name} gives {name!r}, which is no spot in the drawing for seat {seat}")
    return [spots[name] for name in names]
