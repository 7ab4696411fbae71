"""arena report"""

from pathlib import Path

import click

from arena.cli.options import (
    Anchor,
    anchor_option,
    anonymous_option,
    folder_argument,
    game_file_option,
    game_of,
    open_results,
)
from arena.text import count
from arena.units import show_size


@click.command()
@folder_argument
@click.option("--out", metavar="FOLDER", type=click.Path(path_type=Path), help="By default DIR/report.")
@click.option(
    "--replays",
    metavar="N",
    type=click.IntRange(min=0),
    show_default="600, or fewer in a slow game",
    help="Publish at most this many matches, shared fairly among the bots. Each takes about 20 KB.",
)
@click.option(
    "--include",
    type=click.Choice(["seed", "paths", "logs"]),
    multiple=True,
    help="Also publish the secret seed, this machine's paths, or the bots' logs and notes. May be repeated.",
)
@anchor_option
@game_file_option
@anonymous_option
def report(
    folder: Path,
    out: Path | None,
    replays: int | None,
    include: tuple[str, ...],
    anchor: Anchor,
    anonymous: bool,
    game: str | None,
) -> None:
    """Write a web site with the leaderboard, charts and replays."""
    from arena.report.progress import say
    from arena.report.web.site import write_report
    from arena.store.folder import tighten_before_publishing

    with open_results(folder, anchor, anonymous) as results:
        played = game_of(results.database, game) if replays != 0 or game else None
        if replays is None:
            replays = played.parts.replays if played else 0
        out = out or results.database.folder / "report"
        tighten_before_publishing(results.database.folder, out)
        written = write_report(results, out, replays, include, played)
    contents = f"replays of {written.replays:,} of {count(written.matches, 'match', 'matches')}"
    say(f"Wrote {show_size(written.size)}, with {contents}. Open {written.front_page}")
