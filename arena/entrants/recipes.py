"""How to build and run the files of a snapshot."""

import re
import shlex
from pathlib import Path

from msgspec import Struct

from arena.errors import InputError
from arena.yamlfile import Value, read_yaml

SOURCE_SUFFIXES = (".py", ".js", ".mjs", ".c", ".cpp", ".cc", ".java")
MANIFEST = "bot.yaml"
_EXECUTABLE_MAGIC = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_BINARY = "bot.out"


class Recipe(Struct, frozen=True):
    """Commands as an author would type them in the bot's folder."""

    run: tuple[str, ...]
    build: tuple[str, ...] = ()
    name: str | None = None


def recipe_for(folder: Path, label: str) -> Recipe:
    """Raises `InputError`, naming `label`, if the files are not a bot."""
    if (folder / MANIFEST).is_file():
        return _from_manifest(read_yaml(folder / MANIFEST, f"{label}/{MANIFEST}"))
    main = _main_file(folder, label)
    script = str(main.relative_to(folder))
    script = f"./{script}" if script.startswith(("-", "@")) else script
    match main.suffix.lower():
        case ".py" if list(folder.iterdir()) == [main]:
            return Recipe(("python", "-P", script))  # -P: a lone random.py or json.py must not import itself
        case ".py":
            return Recipe(("python", script))
        case ".js" | ".mjs":
            return Recipe(("node", script))
        case ".c":
            return Recipe((f"./{_BINARY}",), ("cc", "-O2", "-pthread", "-o", _BINARY, *_all(folder, ".c"), "-lm"))
        case ".cpp" | ".cc":
            sources = _all(folder, ".cpp", ".cc")
            return Recipe((f"./{_BINARY}",), ("c++", "-O2", "-std=c++20", "-pthread", "-o", _BINARY, *sources))
        case ".java":
            build = ("javac", "-encoding", "UTF-8", "-d", ".", *_all(folder, ".java"))
            return Recipe(("java", "-cp", ".", _java_class(main)), build)
    return Recipe((*_interpreter(main), f"./{main.name}"))


def is_program(file: Path) -> bool:
    """Whether a file could be a bot by itself."""
    with file.open("rb") as start:
        return file.suffix.lower() in SOURCE_SUFFIXES or start.read(4).startswith(_EXECUTABLE_MAGIC)


def _main_file(folder: Path, label: str) -> Path:
    programs = sorted(path for path in folder.iterdir() if path.is_file() and is_program(path))
    for name in (f"{stem}{suffix}" for suffix in SOURCE_SUFFIXES for stem in ("bot", "main")):
        for program in programs:
            if program.name.lower() == name:
                return program
    if len(programs) == 1:
        return programs[0]
    if programs:
        names = ", ".join(program.name for program in programs[:4])
        raise InputError(
            f"{label} holds several programs ({names}) and no bot.py, main.py or {MANIFEST} to say which to run"
        )
    deeper = [path for path in folder.rglob("*") if path.name.lower() in ("bot.py", "main.py") and path.is_file()]
    if len(deeper) == 1:
        return deeper[0]
    if sources := [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SOURCE_SUFFIXES]:
        raise InputError(
            f"{label} has no program at its top, only in subfolders ({sources[0].relative_to(folder)}): "
            f"move it up, or add a {MANIFEST} that says what to run"
        )
    raise InputError(
        f"{label} is not a bot: expected a .py, .js, .c, .cpp or .java file, an executable, "
        f"or a folder or zip archive with a bot.py, main.py or {MANIFEST}"
    )


def _all(folder: Path, *suffixes: str) -> list[str]:
    return [f"./{path.name}" for path in sorted(folder.iterdir()) if path.suffix.lower() in suffixes]


def _java_class(source: Path) -> str:
    """The class named like the file or, since only a public one has to be, the last one opened before `main`."""
    text = source.read_text(errors="replace")
    classes = re.findall(r"^(?:\w+ +)*class +(\w+)", text.partition("void main")[0], re.MULTILINE)
    name = source.stem if source.stem in classes or not classes else classes[-1]
    package = re.search(r"^package +([\w.]+)", text, re.MULTILINE)
    return f"{package[1]}.{name}" if package else name


def _interpreter(script: Path) -> list[str]:
    """The command on a script's #! line. Reading it here finds a missing one, and forgives a Windows line end."""
    with script.open("rb") as file:
        first_line = file.readline(256)
    words = first_line[2:].decode(errors="replace").split() if first_line.startswith(b"#!") else []
    if words and Path(words[0]).name == "env":
        words = [word for word in words[1:] if word != "-S"]
    return [Path(words[0]).name, *words[1:]] if words else []


def _from_manifest(manifest: Value) -> Recipe:
    fields = manifest.fields(("run", "build", "name"))
    if "run" not in fields:
        raise manifest.error("it needs `run:`, the command that starts the bot")
    run = command_words(fields["run"])
    if not run:
        raise fields["run"].error("the command is missing")
    if {"&&", "||", "|", ";", ">", "<"}.intersection(run):
        raise fields["run"].error("this is one program and its arguments, with no shell; other steps go in `build:`")
    build: tuple[str, ...] = ()
    if step := fields.get("build"):
        build = command_words(step) if step.is_list else ("sh", "-c", step.text())
    return Recipe(run, build, fields["name"].text() if "name" in fields else None)


def command_words(value: Value) -> tuple[str, ...]:
    """A list of words, or one text that is split as a shell would."""
    words = tuple([item.text() for item in value.items()] if value.is_list else value.parsed(shlex.split))
    if sum(map(len, words)) > 10_000 or any("\0" in word for word in words):
        raise value.error("a command holds at most 10,000 characters, and no NUL")
    return words
