"""Turning a recipe's words into a command: which program that is on this host, and what it needs to read."""

import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from arena.errors import HostError
from arena.sandbox.command import Command
from arena.sandbox.runtime import SYSTEM_PATH, base_environment, runtime_paths, user_packages

BUILD_MEMORY = 2 << 30

_PROVIDED_BY = {"node": "Node.js", "java": "Java", "javac": "a Java JDK", "cc": "a C compiler", "c++": "a C++ compiler"}
_SHELL_WORDS = {"cd", "export", "set", "if", "for", "while", "exec", "exit", "unset", "trap"}
_ENVIRONMENT = {
    "SCOPA_ARENA_BOT": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",  # so that a bot that iterates over a set of strings repeats itself
    "PYTHONDONTWRITEBYTECODE": "1",
    "OMP_NUM_THREADS": "1",  # the clock counts every thread, so idle pools only cost
    "OPENBLAS_NUM_THREADS": "1",
    "OPENSSL_CONF": "/dev/null",  # Node stops if it may not read the system's
}


def run_command(words: Sequence[str], folder: Path, library: Path, memory: int, bot: str) -> Command:
    argv, readable = _resolve(words, memory, bot)
    python_path = ":".join((str(library), *user_packages()))
    environment = base_environment(folder) | _ENVIRONMENT | {"PYTHONPATH": python_path}
    return Command(argv, str(folder), environment, (*runtime_paths(), str(library), *readable), memory)


def build_command(words: Sequence[str], folder: Path, temporary: Path, bot: str) -> Command:
    argv, readable = _resolve(words, BUILD_MEMORY, bot)
    tools = [Path(argv[0])]
    if tuple(words[:2]) == ("sh", "-c") and len(words) > 2:
        first = words[2].split()[0]
        if re.fullmatch(r"[\w+-]+", first) and first not in _SHELL_WORDS:
            tools.append(_find_tool(first, bot))
            readable += _installation(tools[-1])
    environment = base_environment(folder) | {"TMPDIR": str(temporary), "OPENSSL_CONF": "/dev/null"}
    environment["PATH"] = ":".join((str(tools[-1].parent), environment["PATH"]))
    return Command(argv, str(folder), environment, (*runtime_paths(), *readable), BUILD_MEMORY, is_build=True)


def _resolve(words: Sequence[str], memory: int, bot: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The argv, and what its program reads. A path earns no access: a bot could name any file."""
    program, *arguments = words
    if "/" in program:
        return tuple(words), ()
    if re.fullmatch(r"py|python(3(\.\d+)?)?", program):
        return (sys.executable, *arguments), ()
    tool = _find_tool(program, bot)
    if program in ("java", "javac"):
        prefix = "-J" if program == "javac" else ""
        arguments[:0] = [prefix + flag for flag in _jvm_flags(memory)]
    return (str(tool), *arguments), _installation(tool)


def _jvm_flags(memory: int) -> list[str]:
    return [
        f"-Xmx{memory >> 21}m",  # half the limit; the JVM needs the rest
        "-Xms8m",
        "-XX:+UseSerialGC",
        "-XX:ActiveProcessorCount=1",
        "-XX:-UsePerfData",
        "-XX:+DisplayVMOutputToStderr",
        "-Xlog:disable",  # its warnings go to stdout
    ]


def _find_tool(name: str, bot: str) -> Path:
    found = [Path(path) for path in (shutil.which(name), shutil.which(name, path=":".join(SYSTEM_PATH))) if path]
    if not found:
        raise HostError(
            f"{bot} needs `{name}`, which this machine lacks: install {_PROVIDED_BY.get(name, 'it')}, "
            "or leave the bot out"
        )
    # A version manager's shim starts the real program as another process, which the sandbox forbids.
    return next((path for path in found if path.parent.name != "shims"), found[0]).absolute()


def _installation(tool: Path) -> tuple[str, ...]:
    real = tool.resolve()
    home = real.parent.parent
    paths = [real, *(home / part for part in ("lib", "libexec", "include"))]
    if (home / "lib" / "jvm.cfg").exists():  # Debian and Fedora link a JDK's settings into /etc
        paths += [home, *Path("/etc").glob("java*"), Path("/etc/crypto-policies")]
    return tuple(map(str, paths))
