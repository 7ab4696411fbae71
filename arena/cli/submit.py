"""arena submit"""

import sys
from typing import Any

import click

from arena.cli.options import game_options, limit_options, setting, trust_option


@click.command()
@click.argument("references", nargs=-1, required=True, metavar="BOT...")
@setting("name", "name", "Enter it under this name.  [default: its file's or folder's]")
@click.option("--replace", is_flag=True, help="Take over the name of a bot that came from elsewhere.")
@game_options
@limit_options
@trust_option
def submit(references: tuple[str, ...], name: str | None, replace: bool, trust_bots: bool, **flags: Any) -> None:
    """Check bots and copy them into bots/submitted/.

    A bot is a file, a folder or an archive. Submitting it again makes a new version and keeps the earlier ones,
    as NAME@1 and so on. The exit status is 1 if a bot fails its check, or else 2 if one is refused.
    """
    from arena.entrants.submit import submit_all
    from arena.report.submit import exit_status, print_submissions
    from arena.tournament.config import config_from_flags

    config = config_from_flags(**flags)
    submissions = submit_all(
        references, config.game, config.limits, name=name, take_over=replace, trust_bots=trust_bots
    )
    sys.exit(exit_status(print_submissions(submissions)))
