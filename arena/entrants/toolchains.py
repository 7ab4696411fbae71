"""Finding the compilers and interpreters of this host."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from arena.errors import HostError
from arena.referee.faults import BotError
from arena.sandbox.runtime import SYSTEM_PATH
from arena.text import one_line

PROVIDED_BY = {
    "node": "Node.js",
    "java": "Java",
    "javac": "a Java JDK",
    "cc": "a C compiler",
    "c++": "a C++ compiler",
    "rustc": "Rust",
    "cargo": "Rust",
    "go": "Go",
    "cmake": "CMake",
    "make": "make",
}
"""The toolchains that the arena knows how to use."""
_OTHER_TOOLCHAINS = """
    bash bun cabal clang clang++ clisp clojure crystal dart deno dmd dotnet elixir erl escript fpc g++ gcc gfortran ghc
    gradle groovy guile julia kotlin kotlinc lua luajit mcs meson mono mvn nim ninja nodejs npm npx ocaml ocamlopt
    octave perl php pypy python racket Rscript ruby runghc runhaskell sbcl scala scalac sh stack swift swiftc swipl
    tclsh tsc tsx uv yarn zig zsh
"""
_KNOWN = {*PROVIDED_BY, *_OTHER_TOOLCHAINS.split()}
# A version manager's shim needs the user's settings and starts another process, and the sandbox allows neither.
# So these are run once outside it, to say where the real program is.
_SAYS_WHERE = {
    "node": (("node", "-p", "process.execPath"), "{}"),
    "java": (("java", "-XshowSettings:properties", "-version"), "{}/bin/java"),
    "javac": (("javac", "-J-XshowSettings:properties", "-version"), "{}/bin/javac"),
    "rustc": (("rustc", "--print", "sysroot"), "{}/bin/rustc"),
    "cargo": (("rustc", "--print", "sysroot"), "{}/bin/cargo"),
    "go": (("go", "env", "GOROOT"), "{}/bin/go"),
}
_MANAGERS = ("asdf", "mise", "volta", "rbenv", "pyenv", "plenv", "nodenv")


class Toolchains:
    """Finds programs by name. It does not remember a miss, since a program may be installed while a server runs."""

    def __init__(self) -> None:
        self._found: dict[str, Path | None] = {}

    def find(self, name: str) -> Path | None:
        """The real program behind a command's name."""
        if not self._found.get(name):
            self._found[name] = next(filter(None, _locations(name)), None)
        return self._found[name]

    def need(self, name: str, bot: str) -> Path:
        """Like `find`, but raises: `HostError` for a toolchain that the host lacks, `BotError` for any other name."""
        if found := self.find(name):
            return found
        if is_toolchain(name):
            raise HostError(
                f"{bot} needs `{name}`, which this machine lacks: install {PROVIDED_BY.get(name, 'it')}, "
                "or leave the bot out"
            )
        nearest = get_close_matches(name.lower(), _KNOWN, n=1)
        hint = f"; did you mean `{nearest[0]}`?" if nearest else ""
        raise BotError(
            "start", f"`{one_line(name, 60)}` is neither one of its files nor a program on this machine{hint}"
        )


def is_toolchain(name: str) -> bool:
    """Whether it is a known compiler or interpreter, with or without a version, as in gcc-13 or lua5.4."""
    return re.sub(r"(?:-\d+|\d+(?=\.))(?:\.\d+)*$|(?<=python)2$|(?<=pypy)3$", "", name[:40]) in _KNOWN


def _locations(name: str) -> Iterator[Path | None]:
    for path in (None, ":".join(SYSTEM_PATH)):
        if found := shutil.which(name, path=path):
            yield _behind_shim(name, Path(found).absolute())


def _behind_shim(name: str, found: Path) -> Path | None:
    real = found.resolve()
    is_shim = found.parent.name == "shims" or real.name in ("rustup", "volta-shim", "mise")
    with real.open("rb") as file:
        is_script = file.read(2) == b"#!"
    may_be_a_shim = is_shim or is_script or name in ("rustc", "cargo")  # rustup's may be hard links
    if name in _SAYS_WHERE and may_be_a_shim:
        (program, *arguments), pattern = _SAYS_WHERE[name]
        if where := _ask(found.with_name(program), arguments, pattern):
            return where
    if not is_shim:
        return found
    managers = (manager for manager in _MANAGERS if manager in f"{found} {real}".lower())
    return next(filter(None, (_ask(Path(manager), ["which", name], "{}") for manager in managers)), None)


def _ask(program: Path, arguments: list[str], pattern: str) -> Path | None:
    try:
        # Not in the present folder, which may be a stranger's, with a file that tells the manager what to run.
        done = subprocess.run([program, *arguments], cwd="/", input=b"", capture_output=True, timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return None
    answer = re.search(r"^(?:\s*java\.home = )?(/.*)$", os.fsdecode(done.stdout + done.stderr), re.MULTILINE)
    where = Path(pattern.format(answer[1])) if answer and done.returncode == 0 else None
    return where if where and where.is_file() else None
