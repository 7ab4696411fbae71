"""The two failures that end a command with a message instead of a traceback."""

import shlex
import sys


class InputError(Exception):
    """The user's file, flag or folder is wrong. Exit status 2."""


class HostError(Exception):
    """The machine failed or lacks something; never a bot's loss. Exit status 1."""


def needs_extra(feature: str, extra: str) -> str:
    """The command names this Python, where the arena is installed, so it works from any folder and fetches no arena."""
    command = shlex.join([sys.executable, "-m", "pip", "install", f"scopa-arena[{extra}]"])
    return f"{feature} needs the extra '{extra}'. To install it, run: {command}"
