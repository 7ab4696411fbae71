"""arena duel"""

import sys
from pathlib import Path
from typing import Any

import click

from arena.cli.options import format_option, resumable, setting, tournament_options


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--margin",
    type=click.FloatRange(1, 400),
    default=20,
    metavar="ELO",
    help="Smallest difference that matters.  [default: 20]",
)
@setting("matches", "n", "Give up undecided after this many.  [default: 20000]")
@click.option(
    "--require",
    type=click.Choice(["stronger", "not-weaker"]),
    help="Exit with status 1 unless A is shown to be this, and never forfeits. For CI.",
)
@format_option
@tournament_options
def duel(
    first: str,
    second: str,
    margin: float,
    require: str | None,
    form: str,
    out: Path | None,
    cluster: str | None,
    trust_bots: bool,
    **flags: Any,
) -> None:
    """Find out whether bot A is stronger than bot B.

    Plays mirrored pairs until a sequential test knows, with a 5% chance of error. NAME@2 is version 2 of a
    submitted bot.
    """
    with resumable():
        from arena.report.duel import print_duel, print_duel_json
        from arena.report.progress import progress_display, say
        from arena.results.duel import review_duel
        from arena.tournament.duel import Duel, duel_config

        config = duel_config(first, second, trust_bots=trust_bots, **flags)
        folder = out or config.folder
        contest = Duel(margin)
        with progress_display(contest.describe) as progress:
            contest.play(config, folder, trust_bots=trust_bots, cluster=cluster, progress=progress)
        review = review_duel(contest, folder)
    (print_duel_json if form == "json" else print_duel)(review)
    say(f"Results: {folder}")
    if require and not review.meets(require):
        sys.exit(1)
