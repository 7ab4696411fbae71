"""Commands that start a bot and try it."""

import sys
from pathlib import Path
from typing import Any

import click

from arena.cli.options import limit_options, rules_option, trust_option


@click.command()
@click.argument("name", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    type=click.Choice(["python", "javascript", "c", "java", "rust", "go"], case_sensitive=False),
    help="[default: python]",
)
def new(name: Path, lang: str | None) -> None:
    """Write a starter bot to build on.

    It is NAME.py, NAME.js, NAME.c, NAME.rs, NAME.go or NAME/Bot.java, and never replaces a file.
    """
    from arena.cli.messages import say
    from arena.kit.starters import next_steps, write_starter

    say(next_steps(write_starter(name, lang)))


@click.command()
@click.argument("bot")
@rules_option
@limit_options
@trust_option
def check(bot: str, trust_bots: bool, **flags: Any) -> None:
    """Try a bot in short matches and awkward positions.

    Reports its times and memory against the limits, and whether it repeats itself. A failure shows the position,
    the reply and how to mend it, and exits with status 1.
    """
    from arena.entrants.sources import find_bot
    from arena.kit.check_report import print_checkup
    from arena.kit.checking import check_source
    from arena.tournament.config import Config, with_flags

    config = with_flags(Config(bots=()), **flags)
    checkup = check_source(find_bot(bot), config.rules, config.limits, trust_bots=trust_bots)
    print_checkup(checkup)
    sys.exit(1 if checkup.fault else 0)
