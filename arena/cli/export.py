"""arena export"""

from pathlib import Path

import click

from arena.cli.options import anonymous_option, folder_argument, open_results


@click.command()
@folder_argument
@click.option("--format", "form", type=click.Choice(["json", "csv"]), help="JSON lines (the default), or a tidy table.")
@click.option(
    "--table",
    type=click.Choice(["matches", "deals", "plays", "notes"]),
    help="The CSV table: a row per match (the default), per deal and team in Scopa, per play, or per field of a note.",
)
@anonymous_option
def export(folder: Path, form: str | None, table: str | None, anonymous: bool) -> None:
    """Print every stored match, as JSON lines or CSV."""
    from arena.report.data_formats import print_csv, print_json_lines

    if table and form == "json":
        raise click.UsageError("--table is for --format csv; each JSON line holds a whole match")
    with open_results(folder, None, anonymous) as results:
        if table or form == "csv":
            print_csv(results, table or "matches")
        else:
            print_json_lines(results)
