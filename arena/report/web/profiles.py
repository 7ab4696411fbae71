"""What each bot's page shows."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from arena.report.chart_data import Course, Scale
from arena.report.faults import FAULTS, FaultWords
from arena.report.web.selection import Listing
from arena.results import Results
from arena.results.faults_and_times import Forfeit
from arena.results.privacy import Privacy

FAULTS_SHOWN = 5
"""How many different messages of each kind a page shows."""


class FaultExample(NamedTuple):
    message: str
    times: int
    match: str
    log: str


class FaultGroup(NamedTuple):
    words: FaultWords
    total: int
    examples: list[FaultExample]


class Sketch(NamedTuple):
    """A rating's history as SVG points, in a square of 100."""

    line: str
    band: str
    scale: Scale
    matches: int
    is_flat: bool


def page_path(name: str) -> str:
    """Readable, the same in every report, and distinct even where the file system ignores case and accents."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    stem = re.sub("[^a-z0-9]+", "-", letters)[:40].strip("-") or "bot"
    digest = sha256(name.encode()).hexdigest()[:10]
    return f"bots/{stem}.html" if stem == name else f"bots/{stem}--{digest}.html"


def sketch(course: Course) -> Sketch | None:
    if len(course) < 2:
        return None
    scale, last = Scale.around(course.values()), max(course)

    def points(values: Iterable[tuple[int, float]]) -> str:
        return " ".join(f"{100 * matches / last:.1f},{100 - scale.percent(value):.1f}" for matches, value in values)

    lows, highs = ([(matches, scale.ends(rating)[end]) for matches, rating in course.items()] for end in (0, 1))
    line = points((matches, rating.value) for matches, rating in course.items())
    return Sketch(line, points(lows + highs[::-1]), scale, last, is_flat=len(set(course.values())) == 1)


class Profiles:
    def __init__(self, results: Results, replays: Sequence[Listing], privacy: Privacy) -> None:
        self._database, self._replays, self._privacy = results.database, replays, privacy
        self._times, self._opponents, self._partners, self._faults = (
            _grouped(results.table(name).rows, "bot") for name in ("think_times", "head_to_head", "partners", "faults")
        )

    def of(self, bot: str) -> dict[str, Any]:
        kinds = map(self._fault_group, _grouped(self._faults[bot], "kind").values())
        return {
            "times": next(iter(self._times[bot]), None),
            "opponents": self._opponents[bot],
            "partners": self._partners[bot],
            "faults": sorted(kinds, key=lambda kind: -kind.total),
            "matches": [match for match in self._replays if bot in match.bots],
        }

    def _fault_group(self, forfeits: list[Forfeit]) -> FaultGroup:
        examples = []
        for message, alike in list(_grouped(forfeits, "message").items())[:FAULTS_SHOWN]:
            fault = next(each for each in self._database.match(alike[0].match).faults if each.seat == alike[0].seat)
            log = self._privacy.clean(fault.stderr) if self._privacy.shows_logs else ""
            examples.append(FaultExample(self._privacy.clean(message), len(alike), alike[0].match, log))
        return FaultGroup(FAULTS[forfeits[0].kind], len(forfeits), examples)


def _grouped(rows: Iterable[Any], column: str) -> defaultdict[str, list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, column)].append(row)
    return groups
