"""arena run"""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import resumable, setting, tournament_options


@click.command()
@click.argument("arguments", nargs=-1, metavar="[TOURNAMENT.yaml | BOT...]")
@setting("matches", "n", "Matches per pairing.  [default: 20]")
@tournament_options
def run(arguments: tuple[str, ...], out: Path | None, cluster: str | None, trust_bots: bool, **flags: Any) -> None:
    """Play or resume a tournament.

    With no arguments, the quick house bots meet every submitted one. A bot is a house bot, a submitted bot, a file, a
    folder or an archive; its arguments go with it in quotes, as in "champion --think 20ms". Flags override the file.
    Other formats, mixed partners and more limits are set in the file.
    """
    with resumable():
        from arena.report.progress import progress_display, say
        from arena.tournament.config import config_for, with_flags
        from arena.tournament.run import run_tournament

        config = with_flags(config_for(arguments), **flags)
        folder = out or config.folder
        with progress_display() as progress:
            run_tournament(config, folder, trust_bots=trust_bots, cluster=cluster, progress=progress)

        from arena.report.charts import save_chart
        from arena.report.standings import print_standings
        from arena.results import Results

        with Results(folder) as results:
            print_standings(results)
            save_chart(results, folder / "ratings.png")
        say(f"Results: {folder}\nChart: {folder / 'ratings.png'}")
