"""arena new"""

from pathlib import Path

import click

from arena.cli.options import game_option


@click.command()
@click.argument("name", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    type=click.Choice(["python", "javascript", "c", "java", "rust", "go"], case_sensitive=False),
    help="[default: that of the game's own starter, or python]",
)
@game_option
def new(name: Path, lang: str | None, game: str | None) -> None:
    """Write a starter bot to build on.

    It is NAME.py, NAME.js, NAME.c, NAME.rs, NAME.go or NAME/Bot.java, or the folder NAME if the game's own starter is
    one. It never replaces a file.
    """
    from arena.entrants.starters import next_steps, write_starter
    from arena.game.errors import watching_for_hangs
    from arena.game.finding import DEFAULT_GAME, find_game
    from arena.report.progress import say

    found = find_game(game or DEFAULT_GAME)
    with watching_for_hangs():
        written = write_starter(name, lang, found)
    say(next_steps(written, found, ["--game", game] if game else []))
