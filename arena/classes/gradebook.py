"""grades.csv, as a spreadsheet opens it."""

from collections.abc import Mapping, Sequence

from arena.classes.entries import Entry
from arena.classes.grades import Grade
from arena.classes.performance import Performance
from arena.game.hosted import HostedGame
from arena.report.csv_format import Verbatim, csv_text
from arena.results.rows import Standing

_SCORE = ("score", "score_low", "score_high")

Row = dict[str, object]


class Gradebook:
    """Makes the rows. The columns follow from the game and the entries, so they are known before any match."""

    def __init__(self, game: HostedGame, entries: Sequence[Entry], baselines: Sequence[str]) -> None:
        self._game, self._baselines = game, baselines
        self._has_places = any(entry.standing and entry.standing.place for entry in entries)
        self._has_drafts = any(entry.student and entry.student.platform == "moodle" for entry in entries)

    def columns_of_numbers(self) -> list[str]:
        figures = self._figures(None, 0, dict.fromkeys(self._baselines, Performance()))
        flags = ["late", "draft"] if self._has_drafts else ["late"]
        return [*flags, *(column for column in figures if column != "reached")]

    def row(self, grade: Grade, page: str) -> Row:
        entry, student = grade.entry, grade.entry.student
        row: Row = {
            "bot": entry.name,
            "student": student.name if student else entry.name,
            "student_id": student and student.id,
            "late": student and student.late,
            "alias": entry.alias,
            "status": grade.status,
            "reason": grade.reason,
            **self._figures(entry.standing, grade.faults, grade.performances),
            "identical_to": " / ".join(grade.identical_to),
            "corrected": grade.is_corrected if student else None,
            "note": ". ".join(grade.notes),
            "page": page,
        }
        # A spreadsheet may find a column by its number, so for two sides the scores and intervals follow the rest.
        for column in _last_columns(grade) if self._game.side_count == 2 else ():
            if column in row:
                row[column] = row.pop(column)
        if self._has_drafts:
            row["draft"] = bool(student and student.is_draft)
        return row

    def _figures(self, standing: Standing | None, faults: int, performances: Mapping[str, Performance]) -> Row:
        game = self._game
        row: Row = {"rank": standing and standing.rank}
        if game.side_count > 1:
            row |= _elo(standing)
        if game.side_count > 2:
            row["mean_place"] = standing and standing.mean_place
        if game.is_ranked_by_score:
            row |= {column: standing and getattr(standing, column) for column in _SCORE}
        row["faults"] = faults
        if self._has_places:
            row |= {"place": standing and standing.place, "reached": standing and standing.reached}
        if game.side_count == 1:
            own = next(iter(performances.values()))
            row |= {f"solo_{column}": getattr(own, column) for column in ("matches", *_SCORE)}
        for baseline, performance in performances.items():
            row |= {f"{baseline}_{column}": getattr(performance, column) for column in _baseline_columns(game)}
        return row


def as_csv(rows: Sequence[Row], *, semicolons: bool) -> bytes:
    """The file's bytes. The byte order mark tells Excel that it is UTF-8."""
    decimal_mark, separator = (",", ";") if semicolons else (".", ",")
    cells = [[_cell(value, decimal_mark) for value in values] for values in (rows[0], *(row.values() for row in rows))]
    return csv_text(cells, separator=separator, line_end="\r\n").encode("utf-8-sig")


def _last_columns(grade: Grade) -> list[str]:
    scores = [*_SCORE, *(f"baseline_{column}" for column in _SCORE)]
    by_baseline = [f"{baseline}_{column}" for baseline in grade.performances for column in scores]
    return ["elo_low", "elo_high", *_SCORE, *by_baseline]


def _elo(standing: Standing | None) -> dict[str, float | None]:
    """The rating's columns. A bot with only a bound has no `elo`, since its figure serves only to put it in order."""
    elo, low, high = (standing.elo, standing.low, standing.high) if standing else (None, None, None)
    figures = {"elo": None if low is None or high is None else elo, "elo_low": low, "elo_high": high}
    return {column: None if value is None else round(value, 1) for column, value in figures.items()}


def _baseline_columns(game: HostedGame) -> list[str]:
    """The fields of a `Performance` that mean something in this game."""
    columns: list[str] = []
    if game.side_count > 1:
        columns += ["matches", "wins", "draws", "win_rate", "low", "high"]
    if game.has_margin:
        columns += ["margin", "margin_low", "margin_high"] if game.stakes_vary else ["margin"]
    if game.side_count > 2:
        columns.append("mean_place")
    if game.is_ranked_by_score and game.side_count > 1:
        columns += _SCORE
    if game.is_ranked_by_score:
        columns += [f"baseline_{column}" for column in _SCORE]
    return columns


def _cell(value: object, decimal_mark: str) -> object:
    if isinstance(value, float):
        return Verbatim(f"{round(value, 6):z.10g}".replace(".", decimal_mark))
    return " ".join(value.split()) if isinstance(value, str) else value
