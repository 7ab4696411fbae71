"""arena standings"""

from pathlib import Path

import click

from arena.cli.options import (
    Anchor,
    anchor_option,
    anonymous_option,
    folder_argument,
    open_results,
    table_format_option,
)


@click.command()
@folder_argument
@table_format_option
@anchor_option
@anonymous_option
def standings(folder: Path, form: str, anchor: Anchor, anonymous: bool) -> None:
    """Show the Elo ratings, with their 95% intervals."""
    from arena.report.data_formats import print_csv, print_json
    from arena.report.markup import PRINTERS
    from arena.report.standings import print_standings

    with open_results(folder, anchor, anonymous) as results:
        if form == "json":
            print_json(results, {"bots": "standings"})
        elif form == "csv":
            print_csv(results, "standings")
        else:
            print_standings(results, PRINTERS[form])
