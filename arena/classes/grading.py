"""From a tournament's results to a gradebook and a feedback page for each entry."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from arena.classes.baselines import find_baselines, gauntlet_config, without_baselines
from arena.classes.class_list import ClassList
from arena.classes.entries import Entry, Participants, entries_of
from arena.classes.feedback import Feedback
from arena.classes.gradebook import Gradebook, as_csv
from arena.classes.grades import Grade, grades_of
from arena.classes.marks import Formula, Mark
from arena.classes.output import write_output
from arena.classes.upload import Upload, in_words
from arena.entrants.sources import is_imported
from arena.errors import InputError
from arena.files.atomic import DRAFTS
from arena.files.locks import locked
from arena.files.permissions import make_folder, matching, tighten
from arena.game.hosted import HostedGame
from arena.report.progress import progress_display
from arena.results import Results
from arena.store.reader import Database
from arena.text import first_few, folded, slug
from arena.tournament.run import run_tournament

GRADEBOOK = "grades.csv"
UPLOAD = "upload.csv"
PAGES = "feedback"
GAUNTLET = "baselines"
_LOCK = ".arena-grade.lock"
_UNFINISHED = "the tournament is unfinished, so its rank may change"
_SECRETS = (GRADEBOOK, UPLOAD, "grades (edited *).csv", "upload (edited *).csv", PAGES, ".arena-grade.*", DRAFTS)

log = logging.getLogger(__name__)


class Marking(NamedTuple):
    formula: str
    unplayable_mark: float | None
    """For a student without a playable entry."""
    class_list: ClassList | None


def grade_class(
    results: Results,
    game: HostedGame,
    against: Sequence[str],
    folder: Path,
    *,
    game_file: str | None = None,
    participants: Participants | None = None,
    marking: Marking | None = None,
    semicolons: bool = False,
    cluster: str | None = None,
    trust_bots: bool = False,
    **flags: Any,
) -> list[Grade]:
    """Play what `folder` lacks, and write its files. `flags` change the gauntlet, as `matches` and `jobs` do."""
    if is_imported(folder / GRADEBOOK) or any(map(is_imported, (folder.resolve(), *folder.resolve().parents))):
        raise InputError(f"{folder} lies among the entries, where it would be taken for one: choose another --out")
    baselines = find_baselines(against, game)
    entries = without_baselines(entries_of(results, participants), baselines)
    settings, book = results.database.settings, Gradebook(game, entries, list(baselines))
    formula = Formula(marking.formula, book.columns_of_numbers()) if marking else None
    upload = Upload(marking.class_list, entries, settings.name) if marking and marking.class_list else None
    config = gauntlet_config(settings, game, entries, baselines, folder / GAUNTLET, **flags)
    with ExitStack() as stack:
        with progress_display() as progress:
            run_tournament(
                config,
                folder / GAUNTLET,
                trust_bots=trust_bots,
                cluster=cluster,
                progress=progress,
                before_writing=partial(_take_folder, folder, stack),
            )
        with Database.open(folder / GAUNTLET) as gauntlet:
            grades = grades_of(entries, results.database, gauntlet, list(baselines), config.matches)
            feedback, pages = Feedback(results, gauntlet, game, game_file), _page_paths(entries)
            if results.completion.is_unfinished:
                grades = [grade._replace(notes=[*grade.notes, _UNFINISHED]) for grade in grades]
            if marking and formula:
                grades = [_marked(grade, formula, book, marking.unplayable_mark, upload) for grade in grades]
            rows = [book.row(grade, pages[grade.entry.name]) for grade in grades]
            if marking:
                rows = [row | {"mark": grade.mark} for row, grade in zip(rows, grades, strict=True)]
            tables = [(GRADEBOOK, as_csv(rows, semicolons=semicolons))]
            if marking and upload:
                tables.append((UPLOAD, upload.content(grades, marking.unplayable_mark)))
            feedback.look_for_mistakes(grades, config.jobs)
            drawn = ((pages[grade.entry.name], feedback.page(grade)) for grade in grades)
            write_output(folder, chain(tables, drawn))
    if results.completion.is_unfinished:
        log.warning("Warning: the tournament in %s is unfinished, so the ranks may change", results.database.folder)
    _warn(grades, marking)
    return grades


def _marked(
    grade: Grade, formula: Formula, book: Gradebook, unplayable_mark: float | None, upload: Upload | None
) -> Grade:
    """With its mark, or else with a note on why it has none."""
    if grade.is_playable:
        mark = formula.mark(book.row(grade, page=""))
    elif grade.is_untried:
        mark = Mark(None, "what was handed in has not been tried")
    elif upload and (reason := upload.why_no_mark(grade.entry.name)):
        mark = Mark(None, reason)
    else:
        mark = Mark(unplayable_mark)
    if mark.why_none:
        return grade._replace(notes=[*grade.notes, f"it has no mark, because {mark.why_none}"])
    return grade._replace(mark=mark.value)


def _take_folder(folder: Path, stack: ExitStack) -> None:
    """Lock it from the first match to the last page, so that both are of one grading."""
    refusal = f"{folder} is in use by another grading: wait for it, or choose another --out"
    try:
        make_folder(folder)
        stack.enter_context(locked(folder / _LOCK, refusal=refusal))
    except OSError as error:
        raise InputError(f"cannot write grades to {folder}: {error.strerror}") from None
    tighten(matching(folder, _SECRETS))


def _page_paths(entries: Sequence[Entry]) -> dict[str, str]:
    """Each entry's page, by its name. Where a file system could confuse two names, each has its alias too."""
    uses = Counter(folded(slug(entry.name)) for entry in entries)
    paths = {}
    for entry in entries:
        stem = slug(entry.name)
        if uses[folded(stem)] > 1:
            stem += f"-{entry.alias}"
        paths[entry.name] = f"{PAGES}/{stem}.html"
    return paths


def _warn(grades: Sequence[Grade], marking: Marking | None) -> None:
    for grade in grades:
        for note in grade.notes:
            if note != _UNFINISHED:
                log.warning("Warning: %s: %s", grade.entry.name, note)
    if not marking:
        return
    unplayable = [
        grade.entry.name
        for grade in grades
        if not grade.is_playable and not grade.is_untried and grade.mark == marking.unplayable_mark
    ]
    if unplayable:
        log.warning(
            "Without a playable entry, these get %s: %s", in_words(marking.unplayable_mark), first_few(unplayable, 20)
        )
