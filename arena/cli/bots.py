"""arena bots"""

import click

from arena.cli.options import format_option, game_option


@click.command()
@game_option
@format_option
def bots(game: str | None, form: str) -> None:
    """List a game's house bots, and every submitted bot with its game."""
    from arena.report.bots import list_bots, print_bots, print_bots_json

    show = print_bots_json if form == "json" else print_bots
    show(list_bots(game))
