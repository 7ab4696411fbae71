"""The commands that read a results folder."""

from __future__ import annotations

from pathlib import Path

import click

from arena.cli.options import Anchor, anchor_option, folder_argument

STATS_TABLES = ("standings", "points", "head-to-head", "think-times", "fault-counts", "faults", "history")


_format_option = click.option(
    "--format", "form", type=click.Choice(["table", "json", "csv"]), default="table", show_default=True
)


@click.command()
@folder_argument
@_format_option
@anchor_option
def standings(folder: Path, form: str, anchor: Anchor) -> None:
    """Show the Elo ratings, with their 95% intervals."""
    from arena.report.data_formats import print_csv, print_json
    from arena.report.tables import print_standings
    from arena.results import Results

    with Results(folder, anchor) as results:
        if form == "json":
            print_json(results, {"bots": "standings"})
        elif form == "csv":
            print_csv(results, "standings")
        else:
            print_standings(results)


@click.command()
@folder_argument
@_format_option
@click.option("--table", type=click.Choice(STATS_TABLES), help="Show only this table. For CSV the default is points.")
@anchor_option
def stats(folder: Path, form: str, table: str | None, anchor: Anchor) -> None:
    """Show sources of points, head to head, think times and faults."""
    from arena.report.data_formats import print_csv, print_json
    from arena.report.stats_tables import OVERVIEW, print_stats
    from arena.results import Results

    only = table and table.replace("-", "_")
    with Results(folder, anchor) as results:
        if form == "json":
            print_json(results, {name: name for name in ([only] if only else OVERVIEW)})
        elif form == "csv":
            print_csv(results, only or "points")
        else:
            print_stats(results, only)


@click.command()
@folder_argument
@click.option("--format", "form", type=click.Choice(["json", "csv"]), help="JSON lines (the default), or a tidy table.")
@click.option(
    "--table",
    type=click.Choice(["matches", "deals", "plays"]),
    help="The CSV table: a row per match (the default), per deal and team, or per card played.",
)
def export(folder: Path, form: str | None, table: str | None) -> None:
    """Print every stored match, as JSON lines or CSV."""
    from arena.report.data_formats import print_csv, print_json_lines
    from arena.results import Results

    if table and form == "json":
        raise click.UsageError("--table is for --format csv; each JSON line holds a whole match")
    with Results(folder) as results:
        if table or form == "csv":
            print_csv(results, table or "matches")
        else:
            print_json_lines(results)


@click.command()
@folder_argument
def verify(folder: Path) -> None:
    """Replay every stored match against the rules and its seed.

    Names each match that fails, and then exits with status 1.
    """
    from arena.report.verification import print_verification
    from arena.store.reader import Database

    with Database.open(folder, allow_damage=True) as database:
        if not print_verification(database):
            raise click.exceptions.Exit(1)
