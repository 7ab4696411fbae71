"""arena tune"""

import json
from typing import Any

import click

from arena.cli.options import format_option, resumable, setting, tournament_options


@click.command()
@click.argument("bot")
@click.option(
    "--param",
    "params",
    metavar="NAME=LOW:HIGH",
    multiple=True,
    required=True,
    help="The bot gets --NAME and a value. Add :int for whole numbers, or :log. May be repeated.",
)
@click.option("--against", metavar="BOT", multiple=True, help="A rival. May be repeated.  [default: the bot itself]")
@setting("matches", "n", "The budget of the search.  [default: 4000]")
@format_option
@tournament_options
def tune(bot: str, params: tuple[str, ...], form: str, **flags: Any) -> None:
    """Find the best values of a bot's numeric arguments.

    It ends with a duel of those values against the bot as it was given, on fresh deals.
    """
    with resumable():
        from arena import api
        from arena.report.progress import say
        from arena.report.tune import print_tuned

        tuned = api.tune(bot, params, **flags)
    if form == "json":
        print(json.dumps(tuned, indent=2, allow_nan=False), flush=True)
    else:
        print_tuned(tuned)
    say(f"Results: {tuned['folder']}\nChart: {tuned['chart']}")
