"""A tournament's charts, as PNG, SVG or PDF."""

from __future__ import annotations

import io
import logging
import os
import re
import threading
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from matplotlib import rc_context

from arena.errors import InputError
from arena.files.atomic import write_public
from arena.files.permissions import make_folder
from arena.report import chart_data, version_data
from arena.report.drawing import history, ratings, records, tuning, versions
from arena.report.drawing.fonts import fallback_fonts
from arena.report.drawing.page import STYLE, Page, Size
from arena.results import Results
from arena.results.bot_versions import has_rival_versions
from arena.store.folder import tighten_before_publishing
from arena.text import one_line, suggestion
from arena.tuning.parameters import Parameter
from arena.tuning.playing import Step

log = logging.getLogger(__name__)

KINDS = ("overview", "ratings", "history", "head-to-head", "points", "versions")
DOTS_PER_INCH = 130
PRINT_DOTS_PER_INCH = 300
_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "px": 128}  # a power of two keeps the pixels exact
_MAX_INCHES = 32
_DRAWING = threading.Lock()
# No dates, so that the same results give the same file.
METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Charts:
    """One tournament's charts, which share the data that they have in common."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self.bots = chart_data.rated_bots(results)

    @cached_property
    def history(self) -> chart_data.History:
        return chart_data.history(self._results)

    @cached_property
    def points(self) -> dict[str, Any]:
        return chart_data.point_sources(self._results)

    @property
    def kinds(self) -> list[str]:
        """Those of the report: all that the game has, but for the overview and the versions, which hold notes."""
        game = self._results.database.game
        has = {"head-to-head": game.side_count > 1, "points": bool(game.storage.point_items)}
        return [kind for kind in KINDS if kind not in ("overview", "versions") and has.get(kind, True)]

    def render(
        self,
        kind: str,
        file_format: str,
        title: str | None = None,
        size: str | None = None,
        names: Collection[str] = (),
        top: int | None = None,
    ) -> bytes:
        if kind not in KINDS:
            raise InputError(f"there is no chart called '{kind}': {suggestion(kind, KINDS)}")
        if kind == "points":
            self._results.database.game.require_table(kind)
        if kind == "head-to-head" and self._results.database.game.side_count == 1:
            raise InputError("a solo task has no chart of head to head, since its bots never meet")
        inches, dots_per_inch = (None, DOTS_PER_INCH) if size is None else _parse_size(size)
        title = one_line(self._results.name, 60) if title is None else one_line(title)
        subtitle = chart_data.subtitle(self._results, title)
        draw, text = self._drawing(kind, list(map(self._results.shown_name, names)), top)
        picture = io.BytesIO()
        with _style_for(title + subtitle + text, file_format):
            page = Page(title, subtitle, inches)
            draw(page)
            if inches:
                page = page.resized()
                draw(page)
            page.finish().savefig(picture, format=file_format, dpi=dots_per_inch, metadata=METADATA[file_format])
        return picture.getvalue()

    def _drawing(self, kind: str, names: Sequence[str], top: int | None) -> tuple[Callable[[Page], None], str]:
        """What draws the chart on a page, and the users' text in it."""
        if kind == "versions":
            chosen = version_data.chosen_versions(self._results, names, top)
            return lambda page: versions.draw_versions(page, chosen), chosen.text
        shown = chart_data.chosen_bots(self.bots, names, top)
        return lambda page: self._draw(page, kind, shown), "".join(bot.label for bot in shown)

    def _draw(self, page: Page, kind: str, shown: Sequence[chart_data.RatedBot]) -> None:
        if not shown:
            page.say("No bot is ranked yet, so there is nothing to draw.")
        elif kind == "overview":
            ratings.draw_overview(page, shown, self.bots, self.history)
        elif kind == "ratings":
            ratings.draw_ratings(page, shown, self.bots)
        elif kind == "history":
            history.draw_history(page, shown, self.bots, self.history)
        elif kind == "head-to-head":
            self._draw_head_to_head(page, shown)
        else:
            records.draw_points(page, shown, self.points, self._results.database.game.storage.point_items)
        if len(shown) < len(self.bots):
            best = "the best " if list(shown) == self.bots[: len(shown)] else ""
            page.note(f"This chart is of {best}{len(shown)} of the {len(self.bots):,} ranked bots.")
        if self._results.database.settings.format == "knockout" and self.bots:
            page.note("A knockout is decided by the round reached, which this order need not follow.")

    def _draw_head_to_head(self, page: Page, shown: Sequence[chart_data.RatedBot]) -> None:
        meetings = self._results.ranking.head_to_head()
        if scores := {row[:2]: row.score for row in meetings if row.score is not None}:
            records.draw_head_to_head(page, shown, scores, records.Measure.of_scores(scores.values()))
            return
        verb = "beat" if self._results.database.game.side_count == 2 else "finished ahead of"
        measure = records.Measure(f"Share of matches in which the row {verb} the column")
        records.draw_head_to_head(page, shown, {row[:2]: row.win_rate for row in meetings}, measure)
        if any(row.draws for row in meetings):
            page.note("A draw counts as half a win.")


@contextmanager
def _style_for(text: str, file_format: str) -> Iterator[None]:
    """Draw within this, with fonts for the `text`.

    Matplotlib's settings belong to the whole process, so one thread draws at a time.
    """
    with _DRAWING, fallback_fonts(text, needs_truetype=file_format == "pdf") as (families, missing):
        if missing and file_format != "svg":
            log.warning("No installed font has %s, so the chart shows boxes: install one, or draw SVG", missing[:10])
        with rc_context(STYLE | {"font.family": ["sans-serif", *families]}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            yield


def _parse_size(text: str) -> tuple[Size, int]:
    """The inches, and the dots per inch for PNG."""
    number = r"([0-9]{1,5}(?:\.[0-9]+)?)"
    pattern = rf"{number} ?[x\N{{MULTIPLICATION SIGN}},] ?{number} ?(in|cm|mm|px)?"
    if not (found := re.fullmatch(pattern, text.strip().lower())):
        raise InputError(f"'{one_line(text)}' is not a size such as 6x4in, 16x9cm or 1920x1080px")
    sides = float(found[1]), float(found[2])
    unit = found[3] or ("px" if min(sides) >= 100 else "in")
    width, height = (side / _PER_INCH[unit] for side in sides)
    if not 1 <= min(width, height) <= max(width, height) <= _MAX_INCHES:
        least = _PER_INCH[unit]
        raise InputError(f"each side of a chart must be from {least:g} to {_MAX_INCHES * least:g} {unit}")
    return (width, height), int(_PER_INCH["px"]) if unit == "px" else PRINT_DOTS_PER_INCH


def save_chart(
    results: Results,
    path: str | os.PathLike[str],
    kind: str = "overview",
    *,
    title: str | None = None,
    size: str | None = None,
    bots: Collection[str] = (),
    top: int | None = None,
) -> None:
    """Draw one of `KINDS` into a file, in the format that its suffix names. A `size` is like `16x9cm`.

    It names the `top` best and the `bots` that are given. Without those, it names all, or a large field's leaders.
    """
    path = Path(path)
    file_format = path.suffix.lower().removeprefix(".")
    if file_format not in METADATA:
        raise InputError(f"cannot tell a chart's format from '{path}': end its name in .png, .svg or .pdf")
    picture = Charts(results).render(kind, file_format, title, size, [bots] if isinstance(bots, str) else bots, top)
    try:
        tighten_before_publishing(results.database.folder, path)
        make_folder(path.parent)
        write_public(path.resolve(), picture)  # a link to the chart stays a link
    except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"cannot write the chart to {path}: {error.strerror}") from None


def save_first_charts(results: Results) -> list[Path]:
    """Those that a run leaves in its folder: the overview, and the versions if several of one bot took part."""
    charts = {"overview": results.database.folder / "ratings.png"}
    if has_rival_versions(results.database):
        charts["versions"] = results.database.folder / "versions.png"
    for kind, path in charts.items():
        save_chart(results, path, kind)
    return list(charts.values())


def save_paths(path: Path, title: str, game: str, parameters: Sequence[Parameter], steps: Sequence[Step]) -> None:
    """The chart of `arena tune`, as PNG."""
    picture, title = io.BytesIO(), one_line(title, 60)
    with _style_for("".join([title, game, *(parameter.name for parameter in parameters)]), "png"):
        page = Page(title, one_line(f"{game} · {steps[-1].matches:,} matches", 100))
        tuning.draw_paths(page, parameters, steps)
        page.finish().savefig(picture, format="png", dpi=DOTS_PER_INCH)
    write_public(path, picture.getvalue())
