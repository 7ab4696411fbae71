"""arena duel"""

import json
import sys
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
def duel(first: str, second: str, require: str | None, form: str, **flags: Any) -> None:
    """Find out whether bot A is stronger than bot B.

    Plays mirrored pairs until a sequential test knows, with a 5% chance of error. NAME@2 is version 2 of a
    submitted bot.
    """
    with resumable():
        from arena import api
        from arena.report.duel import print_duel
        from arena.report.progress import say
        from arena.store.reader import Database

        verdict = api.duel(first, second, **flags)
    if form == "json":
        print(json.dumps(verdict, indent=2, allow_nan=False), flush=True)
    else:
        with Database.open(verdict.folder) as database:
            print_duel(verdict.record, database.game)
    say(f"Results: {verdict.folder}")
    if require and not verdict.meets(require):
        sys.exit(1)
