"""A tournament's charts, as PNG, SVG or PDF."""

from __future__ import annotations

import io
import os
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

from matplotlib import rc_context

from arena.errors import InputError
from arena.report import chart_data
from arena.report.drawing import history, ratings, records
from arena.report.drawing.page import STYLE, Page
from arena.results import Results
from arena.text import one_line, suggestion

KINDS = ("overview", "ratings", "history", "head-to-head", "points")
DOTS_PER_INCH = 130
# No dates, so that the same results give the same file.
METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Charts:
    """One tournament's charts, which share the data that they have in common."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self.bots = chart_data.rated_bots(results)

    @cached_property
    def courses(self) -> dict[str, chart_data.Course]:
        return chart_data.courses(self._results)

    @cached_property
    def points(self) -> dict[str, Any]:
        return chart_data.point_sources(self._results)

    def render(self, kind: str, file_format: str) -> bytes:
        if kind not in KINDS:
            raise InputError(f"there is no chart called '{kind}': {suggestion(kind, KINDS)}")
        if kind == "points":
            self._results.database.game.require_table(kind)
        picture = io.BytesIO()
        with rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            page = Page(one_line(self._results.name, 60), chart_data.subtitle(self._results))
            self._draw(page, kind)
            page.finish().savefig(picture, format=file_format, dpi=DOTS_PER_INCH, metadata=METADATA[file_format])
        return picture.getvalue()

    def _draw(self, page: Page, kind: str) -> None:
        if not self.bots:
            page.say("No bot is ranked yet, so there is nothing to draw.")
        elif kind == "overview":
            ratings.draw_overview(page, self.bots, self.courses)
        elif kind == "ratings":
            ratings.draw_ratings(page, self.bots)
        elif kind == "history":
            history.draw_history(page, self.bots, self.courses)
        elif kind == "head-to-head":
            records.draw_head_to_head(page, self.bots, chart_data.win_rates(self._results))
            if self._results.ranking.draws:
                page.note("A draw counts as half a win.")
        else:
            records.draw_points(page, self.bots, self.points, self._results.database.game.point_items)


def save_chart(results: Results, path: str | os.PathLike[str], kind: str = "overview") -> None:
    """Draw one of `KINDS` into a file, in the format that its suffix names."""
    path = Path(path)
    file_format = path.suffix.lower().removeprefix(".")
    if file_format not in METADATA:
        raise InputError(f"cannot tell a chart's format from '{path}': end its name in .png, .svg or .pdf")
    picture = Charts(results).render(kind, file_format)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(picture)
    except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot write the chart to {path}: {error.strerror}") from None
