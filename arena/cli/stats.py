"""arena stats"""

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

STATS_TABLES = (
    "standings",
    "points",
    "head-to-head",
    "partners",
    "think-times",
    "fault-counts",
    "faults",
    "history",
    "aliases",
)


@click.command()
@folder_argument
@table_format_option
@click.option(
    "--table",
    type=click.Choice(STATS_TABLES),
    help="Show only this table. For CSV the default is points, or head-to-head in a game without them.",
)
@anchor_option
@anonymous_option
def stats(folder: Path, form: str, table: str | None, anchor: Anchor, anonymous: bool) -> None:
    """Show sources of points, head to head, think times and faults."""
    from arena.report.data_formats import print_csv, print_json
    from arena.report.markup import PRINTERS
    from arena.report.stats import overview, print_stats

    only = table and table.replace("-", "_")
    with open_results(folder, anchor, anonymous) as results:
        if form == "json":
            print_json(results, {name: name for name in ([only] if only else overview(results))})
        elif form == "csv":
            print_csv(results, only or overview(results)[1])
        else:
            print_stats(results, only, PRINTERS[form])
