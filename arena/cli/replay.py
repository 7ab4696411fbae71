"""arena replay"""

import sys
from pathlib import Path

import click

from arena.cli.options import folder_argument, game_file_option, game_of


@click.command()
@folder_argument
@click.argument("match")
@click.option("--seat", type=click.IntRange(min=0), metavar="N", help="Show only what this seat saw.")
@click.option("--deal", type=click.IntRange(min=1), metavar="N", default=1, help="Start at this deal of Scopa.")
@click.option("--play", "number", type=click.IntRange(min=1), metavar="N", default=1, help="Start at this play.")
@click.option("--review", is_flag=True, help="First judge this match's plays, to mark every mistake.")
@game_file_option
def replay(folder: Path, match: str, seat: int | None, deal: int, number: int, review: bool, game: str | None) -> None:
    """Step through a match, such as 17a. In a pipe, print it whole."""
    from arena.replay.screen import Screen, check_seat
    from arena.report.review import review_progress
    from arena.review.review import review_match
    from arena.store.reader import Database

    with Database.open(folder) as database:
        played = game_of(database, game)
        check_seat(seat, played)
        if review:
            with review_progress() as progress:
                review_match(database, played, database.match(match), seat, progress)
        screen = Screen(database, played, match, seat)
    frame = screen.replay.find(deal, number)
    if sys.stdin.isatty() and sys.stdout.isatty():
        screen.step_from(frame)
    else:
        screen.print_from(frame)
