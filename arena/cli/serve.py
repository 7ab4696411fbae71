"""arena serve"""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from arena.cli.options import cluster_option, game_options, jobs_option, limit_options, opening_option, url_option
from arena.errors import HostError, needs_extra


@click.command()
@click.argument("file", required=False, metavar="[CONTEST.yaml]", type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for everything that the server keeps.  [default: results/NAME]",
)
@click.option(
    "--host", metavar="ADDRESS", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in."
)
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one."
)
@url_option
@click.option(
    "--proxy", metavar="ADDRESS", help="The reverse proxy's address, name or network. It is believed about who visits."
)
@game_options
@opening_option
@limit_options
@jobs_option
@cluster_option
def serve(
    file: Path | None,
    out: Path | None,
    host: str,
    port: int,
    url: str | None,
    proxy: str | None,
    cluster: str | None,
    **flags: Any,
) -> None:
    """Host a web site where people upload bots to a live ladder.

    With no file, the quick house bots are the ladder's first, and people join by invitation. The first start prints
    the organiser's link. The same command resumes.
    """
    try:
        from arena.server.serve import serve as serve_contest
    except ModuleNotFoundError:
        raise HostError(needs_extra("the server", "server")) from None
    from arena.files.atomic import write_private
    from arena.files.permissions import tighten_stdout
    from arena.report.progress import say
    from arena.server.contest import load_contest
    from arena.server.folder import ORGANISER_LINK

    contest = load_contest(file, **flags)
    folder = out or Path("results", file.stem if file else "ladder")

    def announce(address: str, organiser: str, link: str | None) -> None:
        say(f"{contest.name} is at {address}, and keeps everything in {folder}. Ctrl-C stops it.")
        if link and _prints_to_journal():
            write_private(folder / ORGANISER_LINK, f"{link}\n".encode())
            say(f"The organiser's link is in {folder / ORGANISER_LINK}. Delete that file once you have the link.")
        elif link:
            say("Keep the organiser's link, which is shown only this once:")
            tighten_stdout()
            click.echo(link)
        else:
            say(f"For a new organiser's link: {shlex.join(['arena', 'invite', str(folder), organiser, '--replace'])}")

    serve_contest(contest, folder, announce, host=host, port=port, url=url, proxy=proxy, cluster=cluster)


def _prints_to_journal() -> bool:
    """Others may read systemd's journal. A pipe or a file of the user's own still gets the link, for their script."""
    try:
        stdout = os.fstat(sys.stdout.fileno())
    except OSError:
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{stdout.st_dev}:{stdout.st_ino}"
