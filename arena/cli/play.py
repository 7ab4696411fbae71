"""arena play"""

from typing import Any

import click

from arena.cli.options import limit_options, rules_option, seed_option, trust_option


@click.command()
@click.option("--partner", metavar="BOT", default="expert", show_default=True)
@click.option("--against", metavar="BOT", default="expert", show_default=True)
@rules_option
@seed_option
@limit_options
@trust_option
def play(partner: str, against: str, trust_bots: bool, **flags: Any) -> None:
    """Take a seat yourself, with a bot partner against two bots."""
    from arena.entrants.sources import find_bot
    from arena.replay.play import play_with_bots
    from arena.tournament.config import Config, with_flags

    config = with_flags(Config(bots=()), **flags)
    play_with_bots(
        find_bot(partner), find_bot(against), config.rules, config.limits, config.seed, trust_bots=trust_bots
    )
