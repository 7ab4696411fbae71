"""arena new"""

from pathlib import Path

import click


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
    from arena.entrants.starters import next_steps, write_starter
    from arena.report.progress import say

    say(next_steps(write_starter(name, lang)))
