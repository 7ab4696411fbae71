"""arena check"""

import sys
from typing import Any

import click

from arena.cli.options import game_options, limit_options, trust_option


@click.command()
@click.argument("bot")
@game_options
@limit_options
@trust_option
def check(bot: str, game: str | None, trust_bots: bool, **flags: Any) -> None:
    """Try a bot in short matches and difficult positions.

    Reports its times and memory against the limits, and whether it repeats itself. A failure shows the position,
    the reply and how to mend it, and exits with status 1.
    """
    from arena.entrants.check import check_source
    from arena.entrants.remembered import game_of_named
    from arena.entrants.sources import find_bot
    from arena.report.check import print_check
    from arena.tournament.config import config_from_flags

    config = config_from_flags(game=game or game_of_named([bot]), **flags)
    result = check_source(find_bot(bot, game=config.game), config.game, config.limits, trust_bots=trust_bots)
    print_check(result)
    sys.exit(1 if result.fault else 0)
