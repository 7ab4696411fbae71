"""Flags that several commands share."""

import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.errors import HostError

if TYPE_CHECKING:
    from arena.game.hosted import HostedGame
    from arena.results import Results
    from arena.store.reader import Database

Anchor = tuple[str, float] | None


class Parsed(click.ParamType):  # type: ignore[type-arg]  # generic only in recent versions of click
    """A flag read by the same parser as its key in a tournament file, which is imported only when needed."""

    def __init__(self, name: str, key: str) -> None:
        self.name = name
        self._key = key

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from arena.tournament.values import SETTINGS

        try:
            return SETTINGS[self._key](value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(str(error), param, ctx)


def setting(key: str, kind: str, description: str) -> Callable[[Any], Any]:
    return click.option(f"--{key.replace('_', '-')}", type=Parsed(kind, key), help=description)


def _together(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


game_option = click.option(
    "--game",
    metavar="GAME",
    help="scopa (default), openspiel:NAME, kaggle:NAME, a game's file or folder, or an installed game.",
)
rule_option = click.option(
    "--option", metavar="NAME=VALUE", multiple=True, help="Set one of the game's options. May be repeated."
)
game_options = _together(
    game_option,
    click.option("--rules", metavar="PRESET", help="One of the game's presets, which `arena games` lists."),
    click.option("--target", metavar="N", help="Short for --option target=N. In Scopa, the points that win."),
    rule_option,
)
opening_option = setting("opening", "n", "Make the first plays at random.  [default: a few, if the game has no chance]")
game_file_option = click.option("--game", metavar="GAME", help="The game's file or folder, if it was played from one.")
entry_size_option = setting("entry_size", "size", "The most that an entry's files may hold.  [default: 100MB]")
limit_options = _together(
    setting(
        "move_time", "time", "CPU time for a move: 500ms, 2s, or a number of seconds.  [default: the game's, or 1s]"
    ),
    setting("time_bank", "time", "Reserve per match for moves that overrun.  [default: the game's, or 0]"),
    setting("start_time", "time", "Time to start and answer hello.  [default: the game's, or 10s]"),
    setting("memory", "size", "Memory for each bot process.  [default: the game's, or 512MB]"),
    entry_size_option,
    click.option("--packages/--no-packages", default=None, help="Install entries' requirements.txt.  [default: yes]"),
)
"""Each gives a keyword named like its field of `Limits`, which is None if the flag is left out."""
trust_option = click.option(
    "--trust-bots", is_flag=True, help="Run without the sandbox: the bots can do whatever you can."
)
jobs_option = setting("jobs", "n", "Matches at once.  [default: one per core]")
cluster_option = click.option("--cluster", metavar="ADDRESS", help="Play on the Dask scheduler at this address.")
retry_option = click.option(
    "--retry-benched", is_flag=True, help="Give benched bots another try, as after mending this machine."
)
seed_option = setting("seed", "text", "Repeat an experiment's deals.  [default: a secret one]")
tournament_options = _together(
    game_options,
    opening_option,
    seed_option,
    limit_options,
    jobs_option,
    click.option(
        "--out",
        metavar="DIR",
        type=click.Path(file_okay=False, path_type=Path),
        help="Results folder.  [default: results/NAME]",
    ),
    cluster_option,
    retry_option,
    trust_option,
)
folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
format_option = click.option(
    "--format", "form", type=click.Choice(["table", "json"]), default="table", show_default=True
)
table_format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv", "markdown", "latex"]),
    default="table",
    show_default=True,
)


def _parse_url(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text is None:
        return None
    if not re.fullmatch(
        r"https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::[0-9]{1,4}|:[1-6][0-9]{4})?/?", text.strip(), re.IGNORECASE
    ):
        raise click.BadParameter(f"{text!r} is not a site's address, such as https://arena.example.org, with no path")
    return text.strip().lower().removesuffix("/")


url_option = click.option("--url", metavar="URL", callback=_parse_url, help="The site's public address, for the links.")


def parse_pairs(_context: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """For a repeated flag of the form NAME=VALUE."""
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f"{text!r} is not of the form {option.metavar}")
    return {name.strip(): value.strip() for name, _, value in (text.partition("=") for text in texts)}


column_option = click.option(
    "--column",
    "columns",
    metavar="KIND=HEADING",
    multiple=True,
    callback=parse_pairs,
    help="When it asks: the class list's column for id, name, first, last, group, status or mark. May be repeated.",
)


def _parse_anchor(_context: click.Context, _option: click.Parameter, text: str | None) -> Anchor:
    if text is None:
        return None
    bot, _, elo = text.rpartition("=")
    if not bot.strip() or not re.fullmatch(r"[+-]?[0-9]{1,6}(\.[0-9]*)?", elo.strip()):
        raise click.BadParameter(f"{text!r} is not a bot and its rating, as in greedy=1500")
    return bot.strip(), float(elo)


anchor_option = click.option(
    "--anchor",
    metavar="BOT=ELO",
    callback=_parse_anchor,
    help="Give this bot this rating, and measure the others from it. By default the ratings' mean is 1500.",
)


anonymous_option = click.option(
    "--anonymous", is_flag=True, help="Show entrants under their aliases, and nothing that a bot wrote."
)


def open_results(folder: Path, anchor: Anchor, anonymous: bool) -> "Results":
    from arena.report.progress import say
    from arena.results import Results

    results = Results(folder, anchor, anonymous)
    for weak_point in results.weak_points():
        say(f"Warning: {weak_point}.")
    return results


def game_of(database: "Database", reference: str | None) -> "HostedGame":
    """A folder's game with its rules, for `game_file_option`."""
    from arena.game.finding import find_game

    return database.settings.game_with_rules(find_game(reference) if reference else None)


def require_posix() -> None:
    if sys.platform == "win32":
        raise HostError(
            "running bots needs Linux or macOS. On Windows, install WSL2 (`wsl --install`) and run this there. "
            "`arena new` and `arena submit --to` work without it"
        )


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"Finished matches are saved. To resume:\n  {shlex.join(['arena', *sys.argv[1:]])}")
        raise
