"""Turning a recipe's words into a command: its program on this host, its environment, and what it may read."""

import re
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from arena.entrants.forking import fork_server_for
from arena.entrants.programs import is_python, read_source
from arena.entrants.toolchains import Toolchains, is_toolchain
from arena.sandbox.command import Command
from arena.sandbox.installations import installation
from arena.sandbox.runtime import SYSTEM_PATH, base_environment, compile_stack_library, runtime_paths, user_packages

BUILD_MEMORY = 2 << 30
_NODE_CODE_RANGE = 512 << 20
"""Since version 22, Node.js maps this much as writable for compiled code, and touches little of it."""

_RUN_ENVIRONMENT = {
    "SCOPA_ARENA_BOT": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",  # so that a bot that iterates over a set of strings repeats itself
    "PYTHONDONTWRITEBYTECODE": "1",
    "OMP_NUM_THREADS": "1",  # the clock counts every thread, so idle pools only cost
    "OPENBLAS_NUM_THREADS": "1",
    "OPENSSL_CONF": "/dev/null",  # Node stops if it may not read the system's
}
_BUILD_ENVIRONMENT = {
    "OPENSSL_CONF": "/dev/null",
    "CARGO_NET_OFFLINE": "true",
    "CARGO_BUILD_JOBS": "4",  # one for each core of a large host would pass the limit on processes
    "GOMAXPROCS": "4",
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "GOFLAGS": "-buildvcs=false",
    "CGO_ENABLED": "0",
}
_ALSO_USES = {"cargo": ("rustc", "cc"), "rustc": ("cc",), "cmake": ("make", "cc", "c++"), "make": ("cc", "c++")}
_SCRIPTS = ("[Mm]akefile", "GNUmakefile", "*.sh")


class Commands:
    """Makes the commands that run and build bots. All may read `library`, and their private folders lie beside it."""

    def __init__(self, library: Path) -> None:
        self.toolchains = Toolchains()
        self._library = library
        self._installations: dict[tuple[Path, bool], list[Path]] = {}

    def run(self, words: Sequence[str], folder: Path, memory: int, bot: str, *, is_house: bool = False) -> Command:
        """A bot's command. Raises `BotError` if the words name no program, and `HostError` if the host lacks it."""
        argv = self._argv(words, memory, bot)
        tools = self._tools(words, folder, is_build=False)
        environment = self._environment(folder, tools.values()) | _RUN_ENVIRONMENT
        environment["PYTHONPATH"] = self._python_path()
        if "java" in tools and words[0] != "java":
            environment["JDK_JAVA_OPTIONS"] = " ".join(_jvm_flags(memory))
        if not is_house and self._stack_library:
            environment["LD_PRELOAD"] = str(self._stack_library)
        readable = (str(self._library), *self._readable(tools.values(), for_build=False))
        reserved = _NODE_CODE_RANGE if tools.keys() & {"node", "nodejs"} else 0
        command = Command(
            argv, str(folder), environment, readable, memory, reserved=reserved, scratch=str(self._library.parent)
        )
        return replace(command, fork_server=fork_server_for(command, self._library))

    def build(self, words: Sequence[str], folder: Path, temporary: Path, bot: str) -> Command:
        argv = self._argv(words, BUILD_MEMORY, bot)
        if words[0] in ("cargo", "rustc"):
            self.toolchains.need("cc", bot)  # Rust links with it
        tools = self._tools(words, folder, is_build=True).values()
        caches = {"TMPDIR": str(temporary), "CARGO_HOME": f"{temporary}/cargo", "GOCACHE": f"{temporary}/go"}
        environment = self._environment(folder, tools) | _BUILD_ENVIRONMENT | caches
        environment["PYTHONPATH"] = self._python_path()
        readable = (str(self._library), *self._readable(tools, for_build=True))
        return Command(argv, str(folder), environment, readable, BUILD_MEMORY, is_build=True)

    def _python_path(self) -> str:
        return ":".join((str(self._library), *user_packages()))

    @cached_property
    def _stack_library(self) -> Path | None:
        return compile_stack_library(self._library)

    def _argv(self, words: Sequence[str], memory: int, bot: str) -> tuple[str, ...]:
        program, *arguments = words
        if "/" in program:
            return tuple(words)
        if is_python(program):
            if program == "py" and arguments[:1] == ["-3"]:  # as on Windows
                del arguments[0]
            return (sys.executable, *arguments)
        if program in ("java", "javac"):
            prefix = "-J" if program == "javac" else ""
            arguments = [prefix + flag for flag in _jvm_flags(memory)] + arguments
        return (str(self.toolchains.need(program, bot)), *arguments)

    def _tools(self, words: Sequence[str], folder: Path, *, is_build: bool) -> dict[str, Path]:
        """The program, and the toolchains that its scripts name. A path earns no access: a bot could name any file."""
        is_shell = words[0] in ("sh", "bash")
        scripts = [path for pattern in _SCRIPTS for path in folder.glob(pattern)] if is_build else []
        if is_shell or (not is_build and words[0].endswith(".sh")):
            scripts += [folder / word for word in words[:2] if len(word) < 200 and not re.search(r"^/|\.\.", word)]
        text = " ".join([*(words[2:3] if is_shell else ()), *map(read_source, scripts)])
        names = [words[0], *filter(is_toolchain, dict.fromkeys(re.findall(r"[\w+-]+", text)))]
        if is_build and is_shell and words[1:2] == ("-c",):
            names += " ".join(words[2:]).split()[:1]
        names += [other for name in names for other in _ALSO_USES.get(name, ())]
        plain = (name for name in names if re.fullmatch(r"[\w.+-]{1,100}", name) and not is_python(name))
        return {name: tool for name in plain if (tool := self.toolchains.find(name))}

    def _environment(self, folder: Path, tools: Iterable[Path]) -> dict[str, str]:
        folders = dict.fromkeys(str(tool.parent) for tool in (Path(sys.executable), *tools))
        first = [each for each in folders if each not in SYSTEM_PATH]
        return base_environment(folder) | {"PATH": ":".join((*first, *SYSTEM_PATH))}

    def _readable(self, tools: Iterable[Path], *, for_build: bool) -> tuple[str, ...]:
        paths = list(runtime_paths())
        for tool in tools:
            if (tool, for_build) not in self._installations:
                self._installations[tool, for_build] = installation(tool, for_build=for_build)
            paths += map(str, self._installations[tool, for_build])
        return tuple(dict.fromkeys(paths))


def _jvm_flags(memory: int) -> list[str]:
    return [
        f"-Xmx{memory >> 21}m",  # half the limit; the JVM needs the rest
        "-Xms8m",
        "-XX:+UseSerialGC",
        "-XX:ActiveProcessorCount=1",
        "-XX:-UsePerfData",
        "-XX:+DisplayVMOutputToStderr",
        "-Djava.io.tmpdir=.",  # Java reads neither TMPDIR nor HOME
        "-Duser.home=.",
        "-Xlog:disable",  # its warnings go to stdout
    ]
