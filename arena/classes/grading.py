"""From a tournament's results to a gradebook and a feedback page for each entry."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from arena.classes.baselines import find_baselines, gauntlet_config, without_baselines
from arena.classes.entries import Entry, Participants, entries_of
from arena.classes.feedback import Feedback
from arena.classes.gradebook import gradebook
from arena.classes.grades import Grade, grades_of
from arena.classes.output import write_output
from arena.entrants.imported import is_imported
from arena.errors import InputError
from arena.files.atomic import DRAFTS
from arena.files.locks import locked
from arena.files.permissions import make_folder, matching, tighten
from arena.game.hosted import HostedGame
from arena.report.progress import progress_display
from arena.results import Results
from arena.store.reader import Database
from arena.text import folded, slug
from arena.tournament.run import run_tournament

GRADEBOOK = "grades.csv"
PAGES = "feedback"
GAUNTLET = "baselines"
_LOCK = ".arena-grade.lock"
_SECRETS = (GRADEBOOK, "grades (edited *).csv", PAGES, ".arena-grade.*", DRAFTS)

log = logging.getLogger(__name__)


def grade_class(
    results: Results,
    game: HostedGame,
    against: Sequence[str],
    folder: Path,
    *,
    game_file: str | None = None,
    participants: Participants | None = None,
    semicolons: bool = False,
    cluster: str | None = None,
    trust_bots: bool = False,
    **flags: Any,
) -> list[Grade]:
    """Play what `folder` lacks, and write its files. `flags` are `matches`, `jobs` and `retry_benched`."""
    if is_imported(folder / GRADEBOOK) or any(map(is_imported, (folder.resolve(), *folder.resolve().parents))):
        raise InputError(f"{folder} lies among the entries, where it would be taken for one: choose another --out")
    baselines = find_baselines(against, game)
    entries = without_baselines(entries_of(results, participants), baselines)
    config = gauntlet_config(results.database.settings, game, entries, baselines, **flags)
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
            book = gradebook(grades, pages, game, semicolons=semicolons)
            write_output(folder, chain([(GRADEBOOK, book)], ((pages[g.entry.name], feedback.page(g)) for g in grades)))
    if results.completion.is_unfinished:
        log.warning("Warning: the tournament in %s is unfinished, so the ranks may change", results.database.folder)
    _warn(grades)
    return grades


def _take_folder(folder: Path, stack: ExitStack) -> None:
    """From the first match to the last page, so that both are of one grading."""
    refusal = f"{folder} is in use by another grading: wait for it, or choose another --out"
    try:
        make_folder(folder)
        stack.enter_context(locked(folder / _LOCK, refusal=refusal))
    except OSError as error:
        raise InputError(f"cannot write grades to {folder}: {error.strerror}") from None
    tighten(matching(folder, _SECRETS))


def _page_paths(entries: Sequence[Entry]) -> dict[str, str]:
    """Where a file system could confuse two names, each has its alias too."""
    uses = Counter(folded(slug(entry.name)) for entry in entries)
    return {
        entry.name: f"{PAGES}/{slug(entry.name)}{f'-{entry.alias}' if uses[folded(slug(entry.name))] > 1 else ''}.html"
        for entry in entries
    }


def _warn(grades: Sequence[Grade]) -> None:
    for grade in grades:
        for note in grade.notes:
            log.warning("Warning: %s: %s", grade.entry.name, note)
