"""arena submit"""

import os
import sys
from typing import Any

import click

from arena.cli.options import game_options, limit_options, require_posix, setting, trust_option


@click.command()
@click.argument("references", nargs=-1, required=True, metavar="BOT...")
@setting("name", "name", "Enter it under this name.  [default: its file's or folder's]")
@click.option("--note", metavar="TEXT", help="Keep this with the version, such as what you changed.")
@click.option("--replace", is_flag=True, help="Take over the name of a bot that came from elsewhere.")
@click.option("--to", metavar="URL", help="Upload it to this site instead. The token is ARENA_TOKEN, or is asked for.")
@game_options
@limit_options
@trust_option
def submit(
    references: tuple[str, ...],
    name: str | None,
    note: str | None,
    replace: bool,
    to: str | None,
    trust_bots: bool,
    **flags: Any,
) -> None:
    """Check bots and copy them into bots/submitted/, or upload one.

    A bot is a file, a folder or an archive, and its arguments go with it in quotes. Submitting it again makes a new
    version and keeps the earlier ones, as NAME@1 and so on. The exit status is 1 if a bot fails its check, or else 2
    if one is refused.
    """
    if to is not None:
        has_flags = any(flag not in (None, ()) for flag in flags.values())
        if len(references) > 1 or name or note or replace or trust_bots or has_flags:
            raise click.UsageError("--to takes one bot and no other flag: the site knows its name, game and limits")
        sys.exit(_upload(references[0], to))
    require_posix()
    from arena.entrants.remembered import game_of_named
    from arena.entrants.submit import submit_all
    from arena.report.submit import exit_status, print_outcomes
    from arena.tournament.config import config_from_flags

    game = flags.pop("game") or game_of_named(references)
    config = config_from_flags(game=game, **flags)
    outcomes = submit_all(
        references,
        config.game,
        config.limits,
        game_reference=game,
        name=name,
        note=note,
        take_over=replace,
        trust_bots=trust_bots,
    )
    sys.exit(exit_status(print_outcomes(outcomes)))


def _upload(reference: str, url: str) -> int:
    from arena.entrants.upload import LadderClient, own_bot, packed
    from arena.report.progress import say
    from arena.text import printable

    bot = own_bot(reference)
    url, _, in_link = url.strip().partition("/signin#")
    token = in_link or os.environ.get("ARENA_TOKEN") or click.prompt("Your token or link", hide_input=True, err=True)
    ladder = LadderClient(url, token)
    name, content = packed(bot, ladder.entry_size())
    number = ladder.upload(name, content)
    say(f"{name} is stored as upload {number}, and is being checked: {ladder.url}/submissions/{number}")
    verdict = ladder.wait_for_check(number)
    click.echo(printable(verdict.log))
    if verdict.status == "playing":
        say(f"It now plays on the ladder. Its rating is at {ladder.url}/me")
        return 0
    say(printable(f"It does not play ({verdict.status}). {verdict.detail}"))
    return 1
