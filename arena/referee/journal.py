"""What the bots say beside their plays during one match."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

import msgspec

from arena.game.records import Place
from arena.referee.notes import TEXT, Note
from arena.units import show_size

MAX_NOTES_IN_A_MATCH = 1 << 20
"""In bytes, for each seat."""
_FULL: Note = {TEXT: f"[This seat's notes have passed {show_size(MAX_NOTES_IN_A_MATCH)}, so the rest are left out.]"}


class SeatNote(NamedTuple):
    place: Place
    seat: int
    note: Note


class Journal:
    """It keeps their notes, and says where in the match a line of a log was written."""

    def __init__(self, match: str, place: Callable[[], Place]) -> None:
        self._match = match
        self._place = place
        self._notes: defaultdict[int, list[bytes]] = defaultdict(list)
        self._sizes: Counter[int] = Counter()

    def label(self, seat: int, when: str = "") -> str:
        """`when` stands for the play, before the first and after the last."""
        return f"[{self._match}, seat {seat}, {when or self._place()}] "

    def add_note(self, seat: int, note: Note) -> None:
        """To the play that is being asked for."""
        if self._sizes[seat] > MAX_NOTES_IN_A_MATCH:
            return
        encoded = msgspec.json.encode((self._place(), note))
        self._sizes[seat] += len(encoded)
        is_full = self._sizes[seat] > MAX_NOTES_IN_A_MATCH
        self._notes[seat].append(msgspec.json.encode((self._place(), _FULL)) if is_full else encoded)

    def packed_notes(self) -> dict[int, bytes]:
        """By seat, for those that sent any."""
        return {seat: zlib.compress(b"[%b]" % b",".join(notes)) for seat, notes in self._notes.items()}


def unpack_notes(packed: bytes) -> list[tuple[Place, Note]]:
    try:
        return msgspec.json.decode(zlib.decompress(packed), type=list[tuple[Place, dict[str, str | int | float]]])
    except zlib.error as error:
        raise ValueError(str(error)) from None
