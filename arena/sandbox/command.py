"""What to start, what it may touch, and the Landlock rules that say so."""

from __future__ import annotations

import os

from msgspec import Struct

OPEN_FILES = 256
STACK_SIZE = 8 << 20
"""Each thread's. stack.c lets the main thread's grow further."""
BUILD_FILE_SIZE = 256 << 20


class Command(Struct, frozen=True):
    """A program to start, as a bot or as a build."""

    argv: tuple[str, ...]
    folder: str
    """Its files, which it may read. It works there, or in its own copy if it has a `scratch`."""
    environment: dict[str, str]
    """All that it gets: nothing is inherited."""
    readable: tuple[str, ...]
    """Files and folders that it may read and execute, with everything below them."""
    memory: int
    is_build: bool = False
    """A build may also write in its folder and start processes."""
    reserved: int = 0
    """What its runtime maps and leaves untouched. The rlimit allows for it; the referee's watch on memory does not."""
    scratch: str | None = None
    """Where each of its processes gets a private folder to write in. No bot may be able to read it."""
    package_problems: tuple[str, ...] = ()
    """The lines of its requirements.txt that were not installed, to be quoted if an import then fails."""
    fork_server: Command | None = None
    """A Python from which its processes may be forked, as long as nothing has been added to its environment."""


def open_ruleset(command: Command, writable: str | None) -> int:
    """A descriptor of the command's rules, for the supervisor to apply. The caller closes it."""
    from landlock import FSAccess, Ruleset  # imports only on Linux

    read_file = FSAccess.READ_FILE | FSAccess.EXECUTE
    read_folder = read_file | FSAccess.READ_DIR
    ruleset = Ruleset()
    for path in (command.folder, *command.readable):
        if os.path.exists(path):
            ruleset.allow(path, rules=read_folder if os.path.isdir(path) else read_file)
    ruleset.allow("/dev/null", rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
    if writable:
        ruleset.allow(writable)
    descriptor: int = ruleset._fd  # the library can apply rules only to the process that built them
    return descriptor
