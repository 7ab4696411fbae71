"""arena matches"""

from pathlib import Path

import click

from arena.cli.options import folder_argument

FAULT_KINDS = ("start", "crash", "timeout", "protocol", "illegal", "limit")


@click.command()
@folder_argument
@click.option("--bot", metavar="NAME", help="Only this bot's matches; with --faults, only its own forfeits.")
@click.option("--faults", is_flag=True, help="Only forfeited matches.")
@click.option("--kind", type=click.Choice(FAULT_KINDS), help="Only forfeits of this kind.")
def matches(folder: Path, bot: str | None, faults: bool, kind: str | None) -> None:
    """List stored matches, by bot or by fault."""
    from arena.report.matches import find_matches, print_matches
    from arena.report.progress import say
    from arena.store.reader import Database

    with Database.open(folder) as database:
        say(print_matches(database, find_matches(database, bot, faults_only=faults, kind=kind)))
