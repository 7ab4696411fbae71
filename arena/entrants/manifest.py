"""bot.yaml, in which an author says how to build and run a bot."""

import re
import shlex
from pathlib import Path

from msgspec import Struct

from arena.yamlfile import Value, read_yaml

MANIFEST = "bot.yaml"
_WINDOWS_PATH = re.compile(r"(?<![\w.\\-])([\w.-]+)(?:\\[\w.*-]+)+")


class Recipe(Struct, frozen=True):
    """Commands as an author would type them in the bot's folder."""

    run: tuple[str, ...]
    build: tuple[str, ...] = ()
    name: str | None = None


def is_manifest(file: Path) -> bool:
    """Whether it is bot.yaml, under any of the names that people and Notepad save that as."""
    return file.name.lower().removesuffix(".txt") in (MANIFEST, "bot.yml")


def read_manifest(file: Path, label: str) -> Recipe:
    manifest = read_yaml(file, f"{label}/{file.name}")
    fields = manifest.fields(("run", "build", "name"))
    if "run" not in fields:
        raise manifest.error("it needs `run:`, the command that starts the bot")
    run = command_words(fields["run"], file.parent)
    if not run:
        raise fields["run"].error("the command is missing")
    if {"&&", "||", "|", ";", ">", "<"}.intersection(run):
        raise fields["run"].error("this is one program and its arguments, with no shell; other steps go in `build:`")
    build: tuple[str, ...] = ()
    if step := fields.get("build"):
        build = command_words(step, file.parent) if step.is_list else ("sh", "-c", _slashes(step.text(), file.parent))
    return Recipe(run, build, fields["name"].text() if "name" in fields else None)


def command_words(value: Value, folder: Path | None = None) -> tuple[str, ...]:
    """A list of words, or one text that is split as a shell would. Paths into `folder` may have backslashes."""
    if value.is_list:
        words = tuple(_slashes(item.text(), folder) for item in value.items())
    else:
        words = tuple(value.parsed(lambda text: shlex.split(_slashes(text, folder))))
    if sum(map(len, words)) > 10_000 or any("\0" in word for word in words):
        raise value.error("a command holds at most 10,000 characters, and no NUL")
    return words


def _slashes(command: str, folder: Path | None) -> str:
    """The command with slashes in its Windows paths. A backslash that follows no folder's name is an escape."""
    if folder is None or "\\" not in command:
        return command
    folders = {".", "build", "target", "out", "bin"}  # a build may be about to make these
    folders.update(word for path in folder.iterdir() if path.is_dir() for word in path.name.split())
    return _WINDOWS_PATH.sub(lambda path: path[0].replace("\\", "/") if path[1] in folders else path[0], command)
