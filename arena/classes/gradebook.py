"""grades.csv, as a spreadsheet opens it."""

from collections.abc import Mapping, Sequence

from arena.classes.grades import Grade
from arena.game.hosted import HostedGame
from arena.report.csv_format import Number, csv_text


def gradebook(grades: Sequence[Grade], pages: Mapping[str, str], game: HostedGame, *, semicolons: bool) -> bytes:
    """The byte order mark tells Excel that it is UTF-8."""
    has_places = any(grade.entry.standing and grade.entry.standing.place for grade in grades)
    rows = [_row(grade, pages[grade.entry.name], game, has_places=has_places) for grade in grades]
    decimal_mark, separator = (",", ";") if semicolons else (".", ",")
    cells = [[_cell(value, decimal_mark) for value in values] for values in (rows[0], *(row.values() for row in rows))]
    return csv_text(cells, separator=separator, line_end="\r\n").encode("utf-8-sig")


def _row(grade: Grade, page: str, game: HostedGame, *, has_places: bool) -> dict[str, object]:
    entry, student, standing = grade.entry, grade.entry.student, grade.entry.standing
    row: dict[str, object] = {
        "bot": entry.name,
        "student": student.name if student else entry.name,
        "student_id": student and student.id,
        "late": student and student.late,
        "alias": entry.alias,
        "status": grade.status,
        "reason": grade.reason,
        "rank": standing and standing.rank,
        "elo": round(standing.elo, 1) if standing and standing.elo is not None else None,
        "faults": grade.faults,
    }
    if has_places:
        row |= {"place": standing and standing.place, "reached": standing and standing.reached}
    left_out = {"margin"} if not game.has_margin else set()
    left_out |= {"margin_low", "margin_high"} if not game.stakes_vary else set()
    for baseline, score in grade.scores.items():
        row |= {f"{baseline}_{column}": value for column, value in score._asdict().items() if column not in left_out}
    return row | {
        "identical_to": " / ".join(grade.identical_to),
        "corrected": grade.is_corrected if student else None,
        "note": ". ".join(grade.notes),
        "page": page,
    }


def _cell(value: object, decimal_mark: str) -> object:
    if isinstance(value, float):
        return Number(f"{round(value, 6):z.10g}".replace(".", decimal_mark))
    return " ".join(value.split()) if isinstance(value, str) else value
