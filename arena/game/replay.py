"""A stored match as a person follows it, one play at a time."""

from __future__ import annotations

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

from arena.errors import InputError
from arena.game.captions import Line, caption_of, line_text, seat_names_of
from arena.game.frames import Position, picture_of
from arena.game.game import Game
from arena.game.json_session import unpack_plays
from arena.game.pictures import PicturePack
from arena.game.records import Place, PlayedMatch
from arena.game.storage import Storage


class Remark(NamedTuple):
    """Words beside one play of a replay. They may tell what its seat held, so no other seat's view shows them."""

    place: Place
    seat: int
    kind: str
    """One word that heads it, such as `mistake`."""
    text: str
    numbers: Mapping[str, float] = {}
    """By name, for the web viewer to chart over the match."""


class Replay(Protocol):
    """Frame N shows the position before play N, and the last frame the end. `viewer` is a seat, or None for all."""

    @property
    def last_frame(self) -> int: ...

    @property
    def starts(self) -> Sequence[int]:
        """The first frame of each deal."""

    def find(self, deal: int, play: int) -> int:
        """The frame of a play, or `InputError`."""

    def screen(self, frame: int, viewer: int | None) -> str: ...

    def transcript(self, start: int, viewer: int | None, remarks: Mapping[int, str]) -> Iterator[str]:
        """`remarks` are lines to add after the play of a frame, each with a line break before it."""


class PictureReplay:
    """Shows the game's own pictures. A frame is a position, and plays that were made at once share one."""

    starts = (0,)

    def __init__(self, rules: Game, storage: Storage, match: PlayedMatch, key: bytes) -> None:
        stored = unpack_plays(match.packed)
        self._rules = rules
        self._match = match
        self._show = partial(storage.show_positions, match, key)
        self._plays = stored["plays"]
        self._opening = stored["opening"]
        self._forfeits = stored.get("forfeits", [])
        self._screens: dict[int | None, list[str]] = {}

    @cached_property
    def _plays_before(self) -> list[int]:
        """By frame."""
        counts: list[int] = []
        self._show(lambda _position, plays: counts.append(plays))
        return counts

    @property
    def last_frame(self) -> int:
        return len(self._plays_before) - 1

    def find(self, deal: int, play: int) -> int:
        if deal > 1:
            raise InputError(f"{self._rules.name} has no deals: give only --play")
        if play > len(self._plays) + 1:
            raise InputError(f"match {self._match.id} has no play {play}: it ends at play {len(self._plays)}")
        return bisect_left(self._plays_before, play) - 1

    def screen(self, frame: int, viewer: int | None) -> str:
        if viewer not in self._screens:
            self._screens[viewer] = self._screens_for(viewer)
        return self._screens[viewer][frame]

    def _screens_for(self, viewer: int | None) -> list[str]:
        """Each picture, and under it the plays that come next."""
        seats = zip(self._match.names, seat_names_of(self._rules), strict=True)
        names = [f"{name} ({seat})" for name, seat in seats]
        screens: list[str] = []
        counts: list[int] = []

        def watch(position: Position, plays: int) -> None:
            if counts:
                caption = self._caption(position, counts[-1], plays, viewer)
                screens[-1] += "\n\n" + "\n".join(line_text(line, names) for line in caption)
            screens.append(picture_of(position, viewer).rstrip())
            counts.append(plays)

        self._show(watch)
        return screens

    def transcript(self, start: int, viewer: int | None, remarks: Mapping[int, str]) -> Iterator[str]:
        for frame in range(start, self.last_frame + 1):
            yield f"\n{self.screen(frame, viewer)}{remarks.get(frame, '')}"

    def web_fields(self) -> dict[str, Any]:
        """For each frame and each viewer (None first), a picture and its caption, as places in `packed_pictures`.

        A caption is JSON. In a match that went on after a forfeit, `fault_steps` gives the frame of each, by seat.
        """
        viewers = [None, *range(len(self._rules.sides))]
        pack, counts, drawn = PicturePack(), [0], []
        frames: list[list[list[int]]] = []

        def places_of(texts: list[str]) -> list[int]:
            """One place serves all viewers, if they see the same."""
            return [pack.add(texts[0])] if len(set(texts)) == 1 else list(map(pack.add, texts))

        def watch(position: Position, plays: int) -> None:
            drawings = [position.drawing(viewer) or "" for viewer in viewers]
            drawn.append(any(drawings))
            pictures = drawings if drawn[-1] else [picture_of(position, viewer) for viewer in viewers]
            captions = [self._caption(position, counts[-1], plays, viewer) if frames else [] for viewer in viewers]
            frames.append([places_of(pictures), places_of(list(map(json.dumps, captions)))])
            counts.append(plays)

        self._show(watch)
        return {
            "packed_pictures": pack.finish(),
            "frames": frames,
            "plays_before": counts[1:],
            "drawn": any(drawn),
            "fault_steps": {str(each["seat"]): bisect_right(counts[1:], each["after"]) - 1 for each in self._forfeits},
        }

    def _caption(self, position: Position, start: int, end: int, viewer: int | None) -> list[Line]:
        plays = self._plays[start:end]
        return caption_of(self._rules, position, plays, viewer, start + 1, is_opening=start < self._opening)
