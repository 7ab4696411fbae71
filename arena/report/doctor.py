"""What works on this machine, in words."""

import platform
import shutil
from importlib.util import find_spec

from arena import __version__, search
from arena.report.terminal import say
from arena.sandbox.selftest import PROTECTIONS, SelfTest

_TOOLCHAINS = {"JavaScript": ("node",), "C": ("cc",), "C++": ("c++",), "Java": ("javac", "java")}


def print_diagnosis(test: SelfTest) -> None:
    say(f"Scopa Arena {__version__}, Python {platform.python_version()}, {platform.system()} {platform.release()}")
    say("\nProtections, each tried just now. A bot:", "bold")
    for name, protection in PROTECTIONS.items():
        _show("working" if name in test.working else "NOT WORKING", protection)
    if test.problem:
        say(f"The sandbox is unavailable: {test.problem}.", "bold red")
        say("House bots still run. Other bots need --trust-bots, and can then do whatever you can.")

    say("\nLanguages for bots, besides Python", "bold")
    for language, tools in _TOOLCHAINS.items():
        missing = [tool for tool in tools if not shutil.which(tool)]
        _show("missing" if missing else "found", f"{language} ({', '.join(missing or tools)})")

    say("\nSpeed and scale", "bold")
    if search.COMPILED:
        _show("compiled", "the search core")
    else:
        _show("not compiled", "the search core: search bots are slow and weak; reinstall with a C compiler")
    _show("found" if find_spec("distributed") else "missing", "Dask, for --cluster (the extra 'dask')")


def _show(state: str, subject: str) -> None:
    say(f"  {state:13}{subject}", "" if state in ("working", "found", "compiled") else "yellow")
