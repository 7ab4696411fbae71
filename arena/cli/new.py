"""arena new"""

from pathlib import Path

import click

from arena.cli.options import game_option


@click.command()
@click.argument("name", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    type=click.Choice(["python", "javascript", "c", "java", "rust", "go"], case_sensitive=False),
    help="[default: python]",
)
@game_option
def new(name: Path, lang: str | None, game: str | None) -> None:
    """Write a starter bot to build on.

    It is NAME.py, NAME.js, NAME.c, NAME.rs, NAME.go or NAME/Bot.java, and never replaces a file.
    """
    from arena.entrants.starters import next_steps, write_starter
    from arena.game.finding import DEFAULT_GAME, find_game
    from arena.report.progress import say

    found = find_game(game or DEFAULT_GAME)
    say(next_steps(write_starter(name, lang, found), found, ["--game", game] if game else []))
