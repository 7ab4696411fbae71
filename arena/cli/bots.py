"""arena bots"""

import click

from arena.cli.options import format_option


@click.command()
@format_option
def bots(form: str) -> None:
    """List the house bots and the submitted ones."""
    from arena.report.bots import list_bots, print_bots, print_bots_json

    (print_bots_json if form == "json" else print_bots)(list_bots())
