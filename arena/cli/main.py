"""The entry point: finds the command, and turns errors into messages and exit statuses."""

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from arena import __version__
from arena.errors import HostError, InputError
from arena.text import printable

# Each command's module, by section of the help. Modules import their heavy work only when their command runs.
SECTIONS = {
    "Write a bot": {"new": "authoring", "check": "authoring", "duel": "duelling", "play": "watching"},
    "Run a tournament": {"submit": "entering", "bots": "entering", "run": "playing", "doctor": "playing"},
    "Read the results": {
        "standings": "reading",
        "stats": "reading",
        "plot": "publishing",
        "report": "publishing",
        "export": "reading",
        "verify": "reading",
    },
    "Look into a match": {"matches": "watching", "replay": "watching", "rerun": "watching"},
}
MODULES = {command: module for section in SECTIONS.values() for command, module in section.items()}


class Arena(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        command: click.Command = getattr(importlib.import_module(f"arena.cli.{MODULES[cmd_name]}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            commands = [(name, self.get_command(ctx, name)) for name in section]
            with formatter.section(title):
                formatter.write_dl([(f"{name:9}", cmd.get_short_help_str(66)) for name, cmd in commands if cmd])

    def invoke(self, ctx: click.Context) -> Any:
        if sys.platform == "win32":
            _fail("Scopa Arena needs Linux or macOS. On Windows, install WSL2 (`wsl --install`) and run it there", 1)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # as stderr does with what its encoding lacks
        try:
            from arena.cli.messages import show_notes

            show_notes()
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
    """Sandboxed bot tournaments and Elo ratings for Scopa d'Assi."""
    atexit.register(gc.freeze)  # collecting matplotlib's objects on the way out would take 0.2 s
