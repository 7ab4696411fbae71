"""House bots: those that come with a game, and play it by name."""

from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parent.parent
BOTS_FOLDER = _PACKAGE / "bots" if (_PACKAGE / "bots").is_dir() else _PACKAGE.parent / "bots"
"""The arena's own bots and starters: inside the package in a wheel, and beside it in a checkout."""
HOUSE_NAME = r"\w[\w-]*"
"""Results store a house bot's name where they store another bot's path, so it must not look like one."""


class HouseBot(NamedTuple):
    path: Path
    number: int = 1
    """The N of NAME@N. Only the newest version of a house bot comes with its game."""
    pinned: tuple[str, str] | None = None
    """Any two strings that its version follows instead of its files, so that a new comment makes no new bot."""
    args: tuple[str, ...] = ()
    """So that one file can be several bots."""


RANDOM = HouseBot(BOTS_FOLDER / "any_random.py", pinned=("1", "1"))
"""It plays every game."""
