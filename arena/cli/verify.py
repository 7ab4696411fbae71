"""arena verify"""

from pathlib import Path

import click

from arena.cli.options import folder_argument, game_file_option, game_of


@click.command()
@folder_argument
@game_file_option
def verify(folder: Path, game: str | None) -> None:
    """Replay every stored match against the rules and its seed.

    Names each match that fails, and then exits with status 1.
    """
    from arena.report.verify import print_verification
    from arena.store.reader import Database

    with Database.open(folder, allow_damage=True) as database:
        if not print_verification(database, game_of(database, game)):
            raise click.exceptions.Exit(1)
