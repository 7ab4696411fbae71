"""A stored match as a person follows it, one play at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

from arena.errors import InputError
from arena.game.errors import guarded
from arena.game.local_seats import play_words
from arena.game.pictures import PicturePack
from arena.game.records import PlayedMatch
from arena.game.rules import GameRules
from arena.game.session import JsonSession, line_of, unpack_plays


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
    """Shows the game's own pictures."""

    starts = (0,)

    def __init__(self, game: GameRules, match: PlayedMatch, key: bytes) -> None:
        stored = unpack_plays(match.packed)
        self._game = game
        self._match = match
        self._key = key
        self._plays = stored["plays"]
        self._opening = stored["opening"]
        self._pictures: dict[int | None, list[str]] = {}
        self.last_frame = len(self._plays)

    def find(self, deal: int, play: int) -> int:
        if deal > 1:
            raise InputError(f"{self._game.name} has no deals: give only --play")
        if play > self.last_frame + 1:
            raise InputError(f"match {self._match.id} has no play {play}: it ends at play {self.last_frame}")
        return play - 1

    def screen(self, frame: int, viewer: int | None) -> str:
        if viewer not in self._pictures:
            self._pictures[viewer] = [guarded(self._game.name, match.picture, viewer) for match in self._positions()]
        caption = f"\n\n{self._caption(frame, viewer)}" if frame < self.last_frame else ""
        return self._pictures[viewer][frame].rstrip() + caption

    def transcript(self, start: int, viewer: int | None) -> Iterator[str]:
        return (f"\n{self.screen(frame, viewer)}" for frame in range(start, self.last_frame + 1))

    def web_fields(self) -> dict[str, Any]:
        """For each frame and each viewer (None first), a picture and the play that led to it, as places in a list.

        That list is the pictures in `packed_pictures`, followed by `texts`.
        """
        viewers = [None, *range(len(self._game.sides))]
        texts: dict[str, int] = {}
        pack, frames, is_drawn = PicturePack(), [], False
        for frame, match in enumerate(self._positions()):
            drawings = [guarded(self._game.name, match.drawing, viewer) for viewer in viewers]
            is_drawn = any(drawings)
            pictures = drawings if is_drawn else [guarded(self._game.name, match.picture, each) for each in viewers]
            captions = [self._caption(frame - 1, viewer) if frame else "" for viewer in viewers]
            frames.append(([pack.add(picture or "") for picture in pictures], captions))
        places = [
            [pictures, [texts.setdefault(caption, len(pack) + len(texts)) for caption in captions]]
            for pictures, captions in frames
        ]
        return {"packed_pictures": pack.finish(), "texts": list(texts), "frames": places, "drawn": is_drawn}

    def _positions(self) -> Iterator[GameRules]:
        session = JsonSession(self._game, self._key, 0, 0)
        yield session.match
        for made in self._plays:
            session.reply(line_of(made["play"]))
            yield session.match

    def _caption(self, frame: int, viewer: int | None) -> str:
        seat, play = self._plays[frame]["seat"], self._plays[frame]["play"]
        who = "The random opening" if frame < self._opening else self._match.names[seat]
        is_seen = self._game.plays_are_public or viewer in (None, seat)
        return f"{frame + 1}. {who} (seat {seat}) plays {play_words(play) if is_seen else 'unseen'}"
