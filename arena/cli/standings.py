"""arena standings"""

from pathlib import Path

import click

from arena.cli.options import Anchor, anchor_option, folder_argument, table_format_option


@click.command()
@folder_argument
@table_format_option
@anchor_option
def standings(folder: Path, form: str, anchor: Anchor) -> None:
    """Show the Elo ratings, with their 95% intervals."""
    from arena.report.data_formats import print_csv, print_json
    from arena.report.standings import print_standings
    from arena.results import Results

    with Results(folder, anchor) as results:
        if form == "json":
            print_json(results, {"bots": "standings"})
        elif form == "csv":
            print_csv(results, "standings")
        else:
            print_standings(results)
