"""Stands in for what only Jupyter and Colab can do. Bots get a copy, so it imports nothing of the arena's.

`notebook_converter.py` has a bot call this module where its code called `get_ipython()`. The code after `%time` runs,
and all else is skipped.
"""

import importlib
import importlib.util
import sys
import types
from typing import Any


def run_line_magic(name: str, line: str) -> Any:
    if name != "time":
        return []
    caller = sys._getframe(1)
    try:
        code = compile(line, "%time", "eval")
    except SyntaxError:
        code = compile(line, "%time", "exec")
    return eval(code, caller.f_globals, caller.f_locals)


def skip(*_: object, **__: object) -> list[str]:
    return []


run_cell_magic = system = getoutput = magic = skip


def display(*values: object, **_: object) -> None:
    print(*values, file=sys.stderr)


def provide_colab() -> None:
    """Let `google.colab` be imported. Mounting a drive, downloading a file and the like then do nothing."""
    if importlib.util.find_spec("google") is None:
        sys.modules["google"] = types.ModuleType("google")
    for name in (
        "colab",
        "colab.auth",
        "colab.drive",
        "colab.files",
        "colab.output",
        "colab.patches",
        "colab.userdata",
    ):
        parent, _, last = f"google.{name}".rpartition(".")
        module = sys.modules[f"google.{name}"] = _Idle(f"google.{name}")
        setattr(importlib.import_module(parent), last, module)


def quieten_display() -> None:
    """Send what `IPython.display` shows to the log. Outside Jupyter, it would print among the bot's replies."""
    vars(importlib.import_module("IPython.display")).update(display=display, clear_output=skip, update_display=skip)


class _Idle(types.ModuleType):
    """Whatever is taken from it can be called, and gives nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Idle(f"{self.__name__}.{name}")

    def __call__(self, *_: object, **__: object) -> dict[str, bytes]:
        return {}
