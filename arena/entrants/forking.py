"""Which Python bots can be forked from a running Python, and behave as if they had been started themselves."""

import os
import sys
from pathlib import Path

from arena.entrants.programs import read_source
from arena.sandbox.command import Command

_OPTIONS = ("-P", "-u")
_LIBRARIES = ("arena.sdk", "arena.search")
"""A server imports those that its bots name, so that no other bot has them in its memory."""
_MODULE_SUFFIXES = (".py", ".pyc", ".so")
_ARCHIVE_SUFFIXES = (".zip", ".whl", ".egg", ".pyz")
_LEAST_MEMORY = 256 << 20
"""A forked bot is charged for the server's own modules, which are about a hundredth of this."""
_NO_LIMIT = 1 << 60
_SERVE = "from arena.sandbox.fork_server import main; main()"
_ROOM_FOR_A_TITLE = " " * 500


def fork_server_for(command: Command, library: Path) -> Command | None:
    """The server for a command whose environment holds nothing but the arena's own settings.

    Many bots share one, so it is told nothing of this bot: not its folder, its script or its arguments.
    """
    python, *arguments = command.argv
    options = [arguments.pop(0)] if arguments and arguments[0] in _OPTIONS else []
    if python != sys.executable or not arguments or command.memory < _LEAST_MEMORY:
        return None
    if not "".join(arguments).isprintable():  # a real command line may be unable to hold them
        return None
    folder = Path(command.folder)
    paths = list(folder.rglob("*"))
    if not _is_script(arguments[0], folder, library) or any(map(_may_hide_a_module, paths)):
        return None
    sources = (read_source(path) for path in paths if path.suffix == ".py")
    libraries = sorted({name for source in sources for name in _LIBRARIES if name in source})
    return Command(
        (python, *options, "-c", _SERVE, *libraries, _ROOM_FOR_A_TITLE),
        str(library),
        command.environment | {"HOME": str(library)},
        (*command.readable, "/proc"),
        _NO_LIMIT,
    )


def _is_script(argument: str, folder: Path, library: Path) -> bool:
    """Whether Python would run it as a file of source code, and may read it."""
    path = folder / argument
    if argument.startswith("-") or path.suffix != ".py" or not os.path.isfile(path):  # noqa: PTH113 - Path's raises
        return False
    return any(path.resolve().is_relative_to(root) for root in (folder, library))


def _may_hide_a_module(path: Path) -> bool:
    """Whether a bot might import this in place of something that a server has. Any folder may be put on its path."""
    if path.suffix not in _MODULE_SUFFIXES:
        return path.suffix in _ARCHIVE_SUFFIXES or path.name == ".local"  # where `pip install --user` puts packages
    stem = path.name.partition(".")[0]
    name = path.parent.name if stem == "__init__" else stem
    return name == "arena" or name in sys.stdlib_module_names
