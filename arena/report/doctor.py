"""What works on this machine, found by trying."""

import logging
import platform
from importlib.util import find_spec
from pathlib import Path

from arena import __version__
from arena.drives import remote_drive
from arena.entrants.check import check_program
from arena.entrants.library import is_compiled
from arena.entrants.sources import path_source
from arena.entrants.starters import starters_for
from arena.entrants.workspace import Workspace
from arena.errors import HostError, InputError
from arena.game.finding import find_game
from arena.referee.limits import Limits
from arena.report.terminal import say
from arena.sandbox.selftest import PROTECTIONS, SelfTest, can_hold_calls

_GAME = find_game().configured(None, {"target": "1"})
STARTERS = starters_for(_GAME)
_CMAKE = {
    "bot.yaml": "build: cmake -B build && cmake --build build\nrun: build/bot",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(bot C)\nadd_executable(bot bot.c)",
}
_CARGO = {
    "Cargo.toml": '[package]\nname = "bot"\nversion = "1.0.0"\nedition = "2021"',
    "src/lib.rs": "pub fn unused() {}",  # only for a library does rustc move files between folders
}
# Each toolchain's programs, and the files of a bot that needs it.
_TOOLCHAINS: dict[str, tuple[tuple[str, ...], dict[str, Path | str]]] = {
    "Python": ((), {"bot.py": STARTERS["python"]}),
    "JavaScript": (("node",), {"bot.js": STARTERS["javascript"]}),
    "C": (("cc",), {"bot.c": STARTERS["c"]}),
    "C++": (("c++",), {"bot.cpp": STARTERS["c"]}),
    "CMake": (("cmake", "make", "cc"), {"bot.c": STARTERS["c"], **_CMAKE}),
    "Java": (("javac", "java"), {"Bot.java": STARTERS["java"]}),
    "Rust": (("rustc", "cc"), {"bot.rs": STARTERS["rust"]}),
    "Cargo": (("cargo", "rustc", "cc"), {"src/main.rs": STARTERS["rust"], **_CARGO}),
    "Go": (("go",), {"bot.go": STARTERS["go"]}),
}
_EXTRAS = (
    ("server", "waitress", "a live ladder"),
    ("learn", "pettingzoo", "the learning environments"),
    ("openspiel", "pyspiel", "OpenSpiel's games"),
    ("kaggle", "kaggle_environments", "Kaggle's games"),
    ("dask", "distributed", "--cluster"),
)


def print_diagnosis(test: SelfTest) -> None:
    say(f"Scopa Arena {__version__}, Python {platform.python_version()}, {platform.system()} {platform.release()}")
    say("\nProtections, each tried just now. A bot:", "bold")
    for name, protection in PROTECTIONS.items():
        _show("working" if name in test.working else "NOT WORKING", protection)
    if test.problem:
        say(f"The sandbox is unavailable: {test.problem}.", "bold red")
        say("House bots still run. Other bots need --trust-bots, and can then do whatever you can.")

    say("\nLanguages for bots, each tried by building and playing a small one", "bold")
    builds = logging.getLogger("arena.entrants.build")
    builds.disabled = True
    try:
        with Workspace(confined=test.problem is None, cache_builds=False) as workspace:
            for language in _TOOLCHAINS:
                _show(*_try_toolchain(workspace, language))
    finally:
        builds.disabled = False

    say("\nOptional parts", "bold")
    if is_compiled():
        _show("compiled", "the search core")
    else:
        _show("not compiled", "the search core: search bots are slow and weak; reinstall with a C compiler")
    for extra, module, use in _EXTRAS:
        _show("found" if find_spec(module) else "missing", f"the extra '{extra}', for {use}")
    if not test.problem and not can_hold_calls():
        _show("limited", "this machine lets the arena answer no call of a bot's: each process copies all its files")
    if drive := remote_drive(Path.cwd()):
        _show("limited", f"this folder is on {drive}: results here cannot be read while their run goes on")


def _try_toolchain(workspace: Workspace, language: str) -> tuple[str, str]:
    tools, files = _TOOLCHAINS[language]
    found = {tool: workspace.commands.toolchains.find(tool) for tool in tools}
    if missing := [tool for tool, path in found.items() if not path]:
        return "missing", f"{language} ({', '.join(missing)})"
    subject = f"{language} ({found[tools[0]]})" if tools else language
    folder = workspace.root / "doctor" / language
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.read_bytes() if isinstance(content, Path) else content.encode())
    limits = Limits()
    try:
        program = workspace.prepare(workspace.enter(path_source(folder)), limits, _GAME.hello())
        fault = check_program(workspace.launcher, language, program, _GAME, limits).fault
    except (HostError, InputError) as error:
        return "FAILS", f"{subject}: {error}"
    return ("FAILS", f"{subject}: {fault.message}") if fault else ("plays", subject)


def _show(state: str, subject: str) -> None:
    say(f"  {state:13}{subject}", "" if state in ("working", "plays", "found", "compiled") else "yellow")
