"""arena run"""

from typing import Any

import click

from arena.cli.options import resumable, setting, tournament_options


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TOURNAMENT.yaml | BOT...]")
@setting("matches", "n", "Matches per pairing.  [default: 20]")
@setting("name", "name", "The title of its tables and charts.  [default: its file's, or what was played]")
@tournament_options
def run(arguments: tuple[str, ...], **flags: Any) -> None:
    """Play or resume a tournament.

    With no arguments, the submitted bots play their game, with its quick house bots. A bot is a house bot, a submitted
    bot, a file, a folder or an archive; its arguments go with it in quotes, as in "champion --think 20ms". Flags
    override the file. Other formats, mixed partners and more limits are set in the file.
    """
    with resumable():
        from arena import api
        from arena.report.progress import say
        from arena.report.standings import print_standings

        with api.play_tournament(arguments, progress=True, will_draw=True, **flags) as results:
            print_standings(results)
            from arena.report.charts import save_first_charts  # after the standings: matplotlib is slow to import

            folder = results.database.folder
            charts = save_first_charts(results)
        say("\n".join([f"Results: {folder}", *(f"Chart: {chart}" for chart in charts)]))
