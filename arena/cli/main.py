"""The entry point: finds the command, and turns errors into messages and exit statuses."""

import atexit
import gc
import importlib
import io
import keyword
import os
import sys
from typing import Any

import click

from arena import __version__
from arena.cli.options import require_posix
from arena.errors import HostError, InputError
from arena.text import printable

# Each command has a module of its name, which imports the heavy work only when the command runs.
SECTIONS = {
    "Run a tournament": ("submit", "run", "plot", "standings", "report"),
    "Write a bot": ("new", "check", "duel", "review", "tune", "play"),
    "Read more of the results": ("stats", "export", "verify"),
    "Look into a match": ("matches", "replay", "rerun"),
    "Run a class": ("import", "grade"),
    "Host a live ladder": ("serve", "invite"),
    "See what is here": ("bots", "games", "doctor"),
}
COMMANDS = [command for section in SECTIONS.values() for command in section]


class Arena(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = f"{cmd_name}_" if keyword.iskeyword(cmd_name) else cmd_name
        command: click.Command = getattr(importlib.import_module(f"arena.cli.{name}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            commands = [(name, self.get_command(ctx, name)) for name in section]
            with formatter.section(title):
                formatter.write_dl([(f"{name:9}", cmd.get_short_help_str(66)) for name, cmd in commands if cmd])

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does with what its encoding lacks
        try:
            from arena.report.progress import showing_notes

            with showing_notes():
                return super().invoke(ctx)
        except InputError as error:
            _fail(str(error), 2)
        except BrokenPipeError:  # as in `arena export | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(0)
        except (HostError, OSError) as error:
            _fail(str(error), 1)
        except KeyboardInterrupt as interrupt:
            click.echo(printable(" ".join(["\nInterrupted.", *getattr(interrupt, "__notes__", [])])), err=True)
            sys.exit(130)


def _fail(message: str, status: int) -> None:
    click.echo(f"Error: {printable(message)}", err=True)
    sys.exit(status)


@click.group(cls=Arena, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="Scopa Arena")
def main() -> None:
    """Sandboxed bot tournaments and Elo ratings, for Scopa d'Assi or any other game.

    \b
      arena submit mybot.py          Enter a bot.
      arena run --out results/cup    Play a round robin.
      arena plot results/cup         Draw the ratings.
    """
    if click.get_current_context().invoked_subcommand not in ("new", "submit"):
        require_posix()
    # Beside running bots, threads that spin while they wait make a fit several times slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # collecting matplotlib's objects on the way out would take 0.2 s
