"""The notes of the bots' replies, as tidy rows."""

from collections.abc import Iterator
from typing import NamedTuple

from arena.store.reader import Database


class NoteRow(NamedTuple):
    """One field of a note. Bots choose the names, so those are values here rather than columns."""

    match: str
    deal: int | None
    play: int
    seat: int
    bot: str
    field: str
    number: float | None
    text: str | None


def note_rows(database: Database) -> Iterator[NoteRow]:
    for match in database.matches():
        for place, seat, note in database.notes(match):
            for field, value in note.items():
                number, text = (None, value) if isinstance(value, str) else (value, None)
                yield NoteRow(match.id, *place, seat, match.seats[seat].name, field, number, text)
