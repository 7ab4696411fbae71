"""arena games"""

import click

from arena.cli.options import format_option, rule_option


@click.command()
@click.argument("game", required=False)
@click.option(
    "--matches", type=click.IntRange(min=1), default=20, metavar="N", help="Random matches in the test.  [default: 20]"
)
@rule_option
@format_option
def games(game: str | None, matches: int, option: tuple[str, ...], form: str) -> None:
    """List the games at hand, or test one.

    With a GAME, such as your own file or folder, show its presets and options, and check from random play that it
    keeps to the interface. If it does not, the exit status is 1.
    """
    from arena.game.conformance import check_hosted_game
    from arena.game.finding import find_game
    from arena.report.games import games_at_hand, print_games, print_games_json
    from arena.report.progress import say
    from arena.tournament.config import config_from_flags

    if option and not game:
        raise click.UsageError("--option is for testing one GAME")
    if option:
        found = [config_from_flags(game=game, option=option).game]
    else:
        found = [find_game(game)] if game else games_at_hand()
    (print_games_json if form == "json" else print_games)(found)
    if game:
        check_hosted_game(found[0], matches)
        say(f"{found[0].name} passes the test.")
