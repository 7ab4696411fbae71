"""The notes of the bots' replies, as tidy rows or as remarks in a replay."""

from collections.abc import Iterator
from typing import NamedTuple

from arena.game.replay import Remark
from arena.referee.notes import note_text
from arena.store.reader import Database
from arena.store.records import StoredMatch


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


def note_remarks(database: Database, match: StoredMatch) -> list[Remark]:
    """Every seat's. The caller must keep each from those who may not read that bot's log."""
    remarks = []
    for place, seat, note in database.notes(match):
        numbers = {field: value for field, value in note.items() if not isinstance(value, str)}
        remarks.append(Remark(place, seat, "note", note_text(note), numbers))
    return remarks
