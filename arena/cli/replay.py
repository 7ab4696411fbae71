"""arena replay"""

import sys
from pathlib import Path

import click

from arena.cli.options import folder_argument


@click.command()
@folder_argument
@click.argument("match")
@click.option("--seat", type=click.IntRange(0, 3), metavar="0-3", help="Show only the cards that this seat saw.")
@click.option("--deal", type=click.IntRange(min=1), metavar="N", default=1, help="Start at this deal.")
@click.option("--play", "number", type=click.IntRange(1, 40), metavar="N", default=1, help="Start at this play of it.")
def replay(folder: Path, match: str, seat: int | None, deal: int, number: int) -> None:
    """Step through a match, such as 17a. In a pipe, print it whole."""
    from arena.games.scopa.replay import Replay
    from arena.replay.keyboard import step_through
    from arena.store.reader import Database

    with Database.open(folder) as database:
        story = Replay(database.match(match), database.settings.rules, folder)
    if sys.stdin.isatty() and sys.stdout.isatty():
        step_through(story, seat, story.find(deal, number))
    else:
        story.print(seat, story.find(deal, number))
