"""arena play"""

from typing import Any

import click

from arena.cli.options import game_options, limit_options, seed_option, trust_option


@click.command()
@click.option("--partner", metavar="BOT", help="[default: expert in Scopa, and otherwise the game's last house bot]")
@click.option("--against", metavar="BOT", help="[default: the same]")
@click.option("--seat", type=click.IntRange(min=0), metavar="N", help="Your seat.  [default: the last]")
@game_options
@seed_option
@limit_options
@trust_option
def play(
    partner: str | None, against: str | None, seat: int | None, game: str | None, trust_bots: bool, **flags: Any
) -> None:
    """Take a seat yourself, with bots in the others."""
    from arena.entrants.remembered import game_of_named
    from arena.replay.play import play_with_bots
    from arena.tournament.config import config_from_flags

    config = config_from_flags(game=game or game_of_named([partner, against]), **flags)
    play_with_bots(config, partner, against, seat, trust_bots=trust_bots)
