"""arena review"""

import json
from pathlib import Path
from typing import Any

import click

from arena.cli.options import folder_argument, format_option, game_file_option, setting


@click.command()
@folder_argument
@click.option("--bot", metavar="NAME", required=True, help="Whose plays to review.")
@click.option(
    "--deals",
    type=click.IntRange(min=1),
    default=100,
    metavar="N",
    help="How many to look at, or matches in a game without deals.  [default: 100]",
)
@click.option("--top", type=click.IntRange(min=0), default=5, metavar="N", help="Plays to print.  [default: 5]")
@click.option("--version", metavar="HASH", help="An earlier version of the bot, by the start of its hash.")
@setting("jobs", "n", "Deals at once.  [default: one per core]")
@game_file_option
@format_option
def review(folder: Path, bot: str, top: int, form: str, **flags: Any) -> None:
    """Find a bot's costliest plays.

    The game's judge values each decision from that seat's view alone, so bad luck is no mistake. In Scopa the judge
    is the champion. Replays and reports of DIR then mark the mistakes.
    """
    from arena import api
    from arena.report.review import print_review

    try:
        found = api.review(folder, bot, **flags)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("The verdicts so far are kept, and the same command goes on from them.")
        raise
    if form == "json":
        print(json.dumps(found, indent=2, allow_nan=False))
    else:
        print_review(found.record, top)
