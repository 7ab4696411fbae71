"""A stored match as a person follows it, one play at a time."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any, Protocol

from arena.errors import InputError
from arena.game.frames import Position
from arena.game.game import Game
from arena.game.json_session import unpack_plays
from arena.game.local_seats import play_words
from arena.game.pictures import PicturePack
from arena.game.records import PlayedMatch
from arena.game.storage import Storage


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

    def transcript(self, start: int, viewer: int | None) -> Iterator[str]: ...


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
        self._pictures: dict[int | None, list[str]] = {}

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
        if viewer not in self._pictures:
            pictures = self._pictures[viewer] = []
            self._show(lambda position, _plays: pictures.append(position.picture(viewer)))
        counts = self._plays_before
        caption = self._caption(counts[frame], counts[frame + 1], viewer) if frame < self.last_frame else ""
        return "\n\n".join(filter(None, [self._pictures[viewer][frame].rstrip(), caption]))

    def transcript(self, start: int, viewer: int | None) -> Iterator[str]:
        return (f"\n{self.screen(frame, viewer)}" for frame in range(start, self.last_frame + 1))

    def web_fields(self) -> dict[str, Any]:
        """For each frame and each viewer (None first), a picture and the plays that led to it, as places in a list.

        That list is the pictures in `packed_pictures`, followed by `texts`. In a match that went on after a
        forfeit, `fault_steps` gives the frame of each, by seat.
        """
        viewers = [None, *range(len(self._rules.sides))]
        pack, counts, drawn = PicturePack(), [0], []
        frames: list[tuple[list[int], list[str]]] = []

        def watch(position: Position, plays: int) -> None:
            drawings = [position.drawing(viewer) for viewer in viewers]
            drawn.append(any(drawings))
            pictures = drawings if drawn[-1] else [position.picture(viewer) for viewer in viewers]
            captions = [self._caption(counts[-1], plays, viewer) if frames else "" for viewer in viewers]
            frames.append(([pack.add(picture or "") for picture in pictures], captions))
            counts.append(plays)

        self._show(watch)
        texts: dict[str, int] = {}
        places = [
            [pictures, [texts.setdefault(caption, len(pack) + len(texts)) for caption in captions]]
            for pictures, captions in frames
        ]
        return {
            "packed_pictures": pack.finish(),
            "texts": list(texts),
            "frames": places,
            "drawn": any(drawn),
            "fault_steps": {str(each["seat"]): bisect_right(counts[1:], each["after"]) - 1 for each in self._forfeits},
        }

    def _caption(self, start: int, end: int, viewer: int | None) -> str:
        """A line for each play between two positions. If there is none, a seat was eliminated."""
        return "\n".join(self._line(number, viewer) for number in range(start, end)) or "A seat that forfeited is out."

    def _line(self, number: int, viewer: int | None) -> str:
        made = self._plays[number]
        seat = made["seat"]
        who = self._match.names[seat]
        if number < self._opening or "stand_in" in made:
            who = "The random opening" if number < self._opening else f"The stand-in for {who}"
        is_seen = self._rules.plays_are_public or viewer in (None, seat)
        return f"{number + 1}. {who} (seat {seat}) plays {play_words(made['play']) if is_seen else 'unseen'}"
