"""OpenSpiel itself, which is an optional extra."""

import contextlib
import importlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from arena.errors import HostError, needs_extra


def library() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise HostError(needs_extra("a game of OpenSpiel", "openspiel")) from None
    return pyspiel


def register_python_games() -> None:
    """Those that are written in Python. They take a while to import, so the others do without them."""
    library()
    importlib.import_module("open_spiel.python.games")


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """OpenSpiel's C++ prints each error to stderr as well as raising it."""
    sys.stderr.flush()
    saved = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
