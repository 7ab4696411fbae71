"""What `arena import` and `arena grade` print when they end."""

import json
from collections import Counter
from collections.abc import Sequence
from statistics import median_high

from arena import SCHEMA
from arena.classes.class_folder import REPLACED
from arena.classes.grades import Grade
from arena.classes.importing import Import, Imported
from arena.classes.platforms import PLATFORMS
from arena.game.hosted import HostedGame
from arena.report.estimates import Estimate
from arena.report.terminal import say, show_table
from arena.text import count, figure, one_line

_STRAYS_SHOWN = 20


def print_import_json(done: Import) -> None:
    entries = [row._asdict() for row in done.entries]
    print(json.dumps({"schema": SCHEMA, **done._asdict(), "entries": entries}, indent=2), flush=True)


def print_import(done: Import) -> None:
    rows = done.entries
    _section("Changed", [_label(row) for row in rows if row.change == "changed"])
    _section("Not in this download, and left as they were", [_label(row) for row in rows if row.change == "absent"])
    _section("Known by another id now", [f"{_label(row)}, before {row.former_id}" for row in rows if row.former_id])
    _section(
        f"Now part of another entry, so their own is moved to {REPLACED}",
        [f"{_label(row)}: see {row.successor}" for row in rows if row.change == "merged"],
    )
    _section("Drafts, which were never submitted", [_label(row) for row in rows if row.draft])
    _section("Held back", [f"{_label(row)}: {row.held_back_by}" for row in rows if row.held_back_by])
    strays = [one_line(name) for name in done.strays[:_STRAYS_SHOWN]]
    if more := len(done.strays) - len(strays):
        strays.append(f"and {more:,} more")
    _section("Left out, because the name is no student's", strays)
    _section("Nothing playable", [f"{_label(row)}: {row.problem}" for row in rows if row.problem])
    rows = [row for row in rows if row.change != "merged"]
    changes: Counter[str] = Counter(row.change for row in rows)
    parts = [f"{changes[change]:,} {change}" for change in ("new", "changed", "unchanged")]
    rare = {"held back": "held back", "absent": "not in this download"}
    parts += [f"{changes[change]:,} {words}" for change, words in rare.items() if changes[change]]
    late = f" {sum(bool(row.late) for row in rows):,} late." if any(row.late is not None for row in rows) else ""
    if late and (unknown := sum(row.late is None and not row.problem for row in rows)):
        late += f" Whether {unknown:,} more were late is unknown."
    say(
        f"{count(len(rows), 'entry', 'entries')} from {PLATFORMS[done.platform]}: {', '.join(parts)}."
        f"{late} {sum(bool(row.problem) for row in rows):,} with nothing playable.",
        "bold",
    )


def print_grades(grades: Sequence[Grade], game: HostedGame) -> None:
    """Under each baseline stands what the game is ranked by: the entry's score against it, or its win rate."""
    form = _score_form(grades)

    def figures(grade: Grade) -> dict[str, str]:
        if game.side_count == 1:
            return {"Score": figure(grade.solo.score, form)}
        if game.is_ranked_by_score:
            return {name: figure(own.score, form) for name, own in grade.performances.items()}
        return {name: figure(own.win_rate, ".0%") for name, own in grade.performances.items()}

    has_marks = any(grade.mark is not None for grade in grades)
    has_places = any(grade.entry.standing and grade.entry.standing.place for grade in grades)

    def cells(grade: Grade) -> list[object]:
        standing = grade.entry.standing
        position = standing and (standing.place if has_places else standing.rank)
        mark = [figure(grade.mark, "z.2f")] if has_marks else []
        return [grade.entry.name, grade.status, position or "", *figures(grade).values(), grade.faults or "", *mark]

    headings = ["Bot", "Status", "Place" if has_places else "Rank", *figures(grades[0]), "Faults"]
    if has_marks:
        headings.append("Mark")
    show_table(headings, map(cells, grades), text=("Bot", "Status"))
    if game.side_count == 1:
        for name, each in grades[0].performances.items():
            say(f"The baseline {name} scores {figure(each.baseline_score, form)}.")
    elif game.is_ranked_by_score:
        say("Under each baseline is the entry's mean score against it.")
    elif game.side_count > 2:
        say("Under each baseline is the share of its copies that the entry finished ahead of.")
    if has_places:
        say("The gradebook has this result as `place`. Its `rank` goes by rating, and may differ.")
    say()
    groups = {tuple(sorted((grade.entry.name, *grade.identical_to))) for grade in grades if grade.identical_to}
    _section("Identical files", [" / ".join(group) for group in sorted(groups)])
    _section("Not rated", [f"{grade.entry.name}: {grade.reason}" for grade in grades if grade.reason])


def _score_form(grades: Sequence[Grade]) -> str:
    """The same decimals for every score, as many as their intervals call for."""
    decimals = [
        Estimate.of_score(own.score, own.score_low, own.score_high).decimals
        for grade in grades
        for own in grade.performances.values()
        if own.score is not None and own.score_low is not None and own.score_high is not None
    ]
    return f"z.{median_high(decimals or [2])}f"


def _label(row: Imported) -> str:
    return row.bot if row.student_id in ("", row.bot) else f"{row.bot} ({one_line(row.student_id)})"


def _section(title: str, lines: Sequence[str]) -> None:
    if lines:
        say(f"{title}:", "bold")
        for line in lines:
            say(f"  {line}")
        say()
