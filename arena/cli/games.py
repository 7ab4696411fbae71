"""arena games"""

import math

import click

from arena.cli.options import format_option, rule_option

_USUAL_MATCHES = 20
_USUAL_SECONDS = 20


@click.command()
@click.argument("game", required=False)
@click.option(
    "--matches",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"Random matches in the test.  [default: {_USUAL_MATCHES}, or as many as begin in {_USUAL_SECONDS} s]",
)
@rule_option
@format_option
def games(game: str | None, matches: int | None, option: tuple[str, ...], form: str) -> None:
    """List the games at hand, or test one.

    With a GAME, such as your own file or folder, show its presets and options, and check from random play that it
    keeps to the interface. If it does not, the exit status is 1.
    """
    from arena.game.conformance import check_hosted_game
    from arena.game.finding import find_game
    from arena.report.games import games_at_hand, print_games, print_games_json
    from arena.report.progress import say
    from arena.text import count
    from arena.tournament.config import config_from_flags

    if option and not game:
        raise click.UsageError("--option is for testing one GAME")
    show = print_games_json if form == "json" else print_games
    if not game:
        show(*games_at_hand())
        return
    found = config_from_flags(game=game, option=option).game if option else find_game(game)
    show([found], {})
    wanted = matches or _USUAL_MATCHES
    played = check_hosted_game(found, wanted, math.inf if matches else _USUAL_SECONDS)
    cut_short = f", in the {count(played, 'match', 'matches')} that it had time for" if played < wanted else ""
    say(f"{found.name} passes the test{cut_short}.")
