"""arena plot"""

from pathlib import Path

import click

from arena.cli.options import Anchor, anchor_option, anonymous_option, folder_argument, open_results

CHART_KINDS = ("overview", "ratings", "history", "head-to-head", "points", "versions")


@click.command()
@folder_argument
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A .png, .svg or .pdf file. By default DIR/ratings.png, or DIR/KIND.png for the other kinds.",
)
@click.option(
    "--kind",
    type=click.Choice(CHART_KINDS),
    default="overview",
    show_default=True,
    help="The overview shows the ratings beside their history, and versions each bot's from version to version.",
)
@click.option("--title", metavar="TEXT", help='In place of its name. With "", the chart is only its plot.')
@click.option("--size", metavar="WxH", help="Such as 6x4in, 16x9cm or 1920x1080px. By default, what the chart needs.")
@click.option("--bot", "bots", multiple=True, metavar="NAME", help="Draw only this bot. It may be repeated.")
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="Draw the N best, and any --bot. By default all, or the best 24 of more than 80.",
)
@anchor_option
@anonymous_option
def plot(
    folder: Path,
    out: Path | None,
    kind: str,
    title: str | None,
    size: str | None,
    bots: tuple[str, ...],
    top: int | None,
    anchor: Anchor,
    anonymous: bool,
) -> None:
    """Draw the ratings, or another chart, as PNG, SVG or PDF."""
    from arena.report.charts import save_chart
    from arena.report.progress import say

    with open_results(folder, anchor, anonymous) as results:
        out = out or results.database.folder / f"{'ratings' if kind == 'overview' else kind}.png"
        save_chart(results, out, kind, title=title, size=size, bots=bots, top=top)
    say(f"Wrote {out}")
