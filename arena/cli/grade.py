"""arena grade"""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import (
    Anchor,
    anchor_option,
    cluster_option,
    folder_argument,
    game_file_option,
    game_of,
    jobs_option,
    resumable,
    retry_option,
    setting,
    trust_option,
)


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
@click.option("--semicolons", is_flag=True, help="Write grades.csv for an Excel that uses decimal commas.")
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
    anchor: Anchor,
    game: str | None,
    **flags: Any,
) -> None:
    """Write a gradebook, and private feedback for each entrant.

    Each entry of the tournament in DIR plays the baselines, under the same rules and limits, so that its grade does
    not depend on who else entered. The same command resumes, and plays only what is new or has changed.
    """
    with resumable():
        from arena.classes.grading import GRADEBOOK, PAGES, grade_class
        from arena.classes.summary import print_grades
        from arena.report.progress import say
        from arena.results import Results
        from arena.server.participants import participants_of

        with Results(folder, anchor) as results:
            played = game_of(results.database, game)
            participants = participants_of(results.database.folder)
            grades = grade_class(
                results,
                played,
                (*against, *more),
                out,
                game_file=game,
                participants=participants,
                matches=matches,
                **flags,
            )
        print_grades(grades, played)
        say(f"Gradebook: {out / GRADEBOOK}\nA page to send to each student: {out / PAGES}")
