"""arena grade"""

import re
from pathlib import Path
from typing import Any

import click

from arena.cli.options import (
    Anchor,
    anchor_option,
    cluster_option,
    column_option,
    folder_argument,
    game_file_option,
    game_of,
    jobs_option,
    resumable,
    retry_option,
    setting,
    trust_option,
)


def _parse_mark(_context: click.Context, _option: click.Parameter, text: str) -> float | None:
    if text.strip().lower() in ("", "none"):
        return None
    if not re.fullmatch(r"-?[0-9]{1,9}([.,][0-9]{1,2})?", text.strip()):
        raise click.BadParameter(f"{text!r} is neither a number with up to two decimals nor 'none'")
    return float(text.replace(",", "."))


@click.command()
@folder_argument
@click.argument("more", nargs=-1, metavar="--against BOT...")
@click.option("--against", metavar="BOT", multiple=True, required=True, help="A baseline. May be repeated.")
@click.option(
    "--out",
    metavar="FOLDER",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="For grades.csv, the feedback pages and the baselines' matches.",
)
@setting("matches", "n", "Matches against each baseline.  [default: 100]")
@click.option("--mark", metavar="FORMULA", help="Add a mark from the gradebook's columns: '10 * greedy_win_rate'.")
@click.option(
    "--unplayable-mark",
    metavar="MARK",
    default="0",
    callback=_parse_mark,
    help="What a student without a playable entry gets, or `none`.  [default: 0]",
)
@click.option(
    "--class-list",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="The gradebook's export, or Moodle's grading worksheet, to write as upload.csv with the marks filled in.",
)
@column_option
@click.option("--semicolons", is_flag=True, help="Write grades.csv for an Excel that uses decimal commas.")
@click.option(
    "--packages/--no-packages", default=None, help="Install entries' requirements.txt.  [default: as in the tournament]"
)
@anchor_option
@game_file_option
@jobs_option
@cluster_option
@retry_option
@trust_option
def grade(
    folder: Path,
    more: tuple[str, ...],
    against: tuple[str, ...],
    out: Path,
    matches: int | None,
    mark: str | None,
    unplayable_mark: float | None,
    class_list: Path | None,
    columns: dict[str, str],
    anchor: Anchor,
    game: str | None,
    **flags: Any,
) -> None:
    """Write a gradebook, and private feedback for each entrant.

    Each entry of the tournament in DIR plays the baselines, under the same rules and limits, so that its grade does
    not depend on who else entered. The same command resumes, and plays only what is new or has changed.
    """
    if class_list and mark is None:
        raise click.UsageError("--class-list is filled in with the marks, so it needs --mark")
    with resumable():
        from arena.classes.class_list import read_class_list
        from arena.classes.grading import GRADEBOOK, PAGES, UPLOAD, Marking, grade_class
        from arena.classes.summary import print_grades
        from arena.report.progress import say
        from arena.results import Results
        from arena.server.grading import participants_of, ranks_for_grades

        table = read_class_list(class_list, columns) if class_list else None
        ranks = ranks_for_grades(folder)
        with Results(ranks.folder, anchor) as results:
            played = game_of(results.database, game)
            participants = participants_of(results)
            grades = grade_class(
                results,
                played,
                (*against, *more),
                out,
                game_file=game,
                participants=participants,
                marking=None if mark is None else Marking(mark, unplayable_mark, table),
                matches=matches,
                **flags,
            )
        print_grades(grades, played)
        say(f"The ranks are from {ranks.source}.")
        say(f"Gradebook: {out / GRADEBOOK}\nA page to send to each student: {out / PAGES}")
        if class_list:
            say(f"The class list with the marks, to upload: {out / UPLOAD}")
