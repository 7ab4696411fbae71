"""The causes of a bot's death that show in its entry: a file under another name, a Git LFS pointer, a package."""

import os
import re
import stat
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path, PurePosixPath

from arena.sandbox.command import Command
from arena.text import folded, one_line

_NO_MODULE = re.compile(r"No module named '([\w.]+)'")
_FAILED_IMPORT = re.compile(r"ModuleNotFoundError|ImportError|PackageNotFoundError|Missing optional dependency")
_NO_FILE = re.compile(r"(?i)No such file|NoSuchFile|ENOENT|Cannot find module")
_NOT_FOUND = re.compile(r"(?i)not ?found|n[o']t exist")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LONGEST_POINTER = 1024
_MOST_FILES = 10_000
_MOST_PROBLEMS = 3


def cause_in_entry(log: str, command: Command, *, installs_packages: bool) -> str | None:
    """A sentence to add to the last words of a bot that ended with an error."""
    files = _files_in(command.folder)
    lines = log.strip().splitlines()
    # An error that was caught earlier says nothing about this one.
    starts = [number for number, line in enumerate(lines) if line.startswith("Traceback (most recent")]
    errors = [line for line in lines[max(starts, default=0) :] if not line.startswith(" ")]
    if _FAILED_IMPORT.search(text := "\n".join(errors)):
        return _failed_import(text, files, command.package_problems, installs_packages)
    not_found = [line for line in errors if _NO_FILE.search(line) or _NOT_FOUND.search(line)]
    folders = sorted({folder for file in files for folder in file.parents[:-1]})
    if not_found and (meant := _file_meant(not_found[-1], [*files, *folders])):
        return meant
    if _NO_FILE.search(text):
        return "An entry leaves out hidden files and empty folders. If a bot has several files, give their folder"
    if pointer := next((file for file in files if _is_lfs_pointer(Path(command.folder, file))), None):
        return (
            f"{one_line(str(pointer), 100)} is only a Git LFS pointer, and not the file itself: run `git lfs pull`, "
            "and hand in that folder"
        )
    return None


def _failed_import(error: str, files: list[PurePosixPath], problems: tuple[str, ...], installs: bool) -> str | None:
    module = found[1] if (found := _NO_MODULE.search(error)) else ""
    name = module.rpartition(".")[2].lower()
    own = next((file for file in files if name and file.name.lower() == f"{name}.py"), None)
    advice = [f"The entry has {one_line(str(own), 100)}: import it from there, in that case"] if own else []
    if problems:
        likeliest = sorted(problems, key=lambda problem: -_likeness(module, problem))
        return ". ".join([*advice, *likeliest[:_MOST_PROBLEMS]])
    if advice or not module:
        return advice[0] if advice else None
    if not installs:
        return "The organiser has turned installing off, so a bot has only its own files and this machine's packages"
    return "List a package in a requirements.txt beside the bot. If the bot has several files, give their folder"


def _likeness(module: str, problem: str) -> float:
    """A module is seldom called exactly as its package is."""
    package = re.search(r"`([\w.-]*)", problem)
    return SequenceMatcher(None, module.partition(".")[0].lower(), package[1].lower() if package else "").ratio()


def _file_meant(error: str, files: list[PurePosixPath]) -> str | None:
    """Of the entry's files and folders whose name ends a path in the error, the one with most of that path."""
    # In "data\new.txt" Python reads \n as a line break, and shows it just as it was typed.
    text = re.sub(r"\\+", "/", folded(error).replace("\\x08", "/b").replace("\\x07", "/a").replace("\\x0c", "/f"))

    def parts_named(file: PurePosixPath) -> int:
        endings = ("/".join(file.parts[start:]) for start in range(len(file.parts)))
        return sum(bool(re.search(rf"(?<![\w.-]){re.escape(folded(each))}(?![\w/-]|\.\w)", text)) for each in endings)

    def is_named(file: PurePosixPath) -> bool:
        # A name without a suffix could be any word of the error, so it must end a quotation.
        return folded(file.name if file.suffix else f"{file.name}'") in text and parts_named(file) > 0

    named = list(filter(is_named, files))
    if not named:
        return None
    return (
        f"The entry has {one_line(str(max(named, key=parts_named)), 100)}: write just that. A path starts from the "
        "entry's top folder, has / between its parts, and must match in case"
    )


def _files_in(folder: str) -> list[PurePosixPath]:
    files: list[PurePosixPath] = []
    for parent, _, names in os.walk(folder):
        files += [PurePosixPath(parent, name).relative_to(folder) for name in names]
        if len(files) > _MOST_FILES:
            break
    return sorted(files)


def _is_lfs_pointer(file: Path) -> bool:
    with suppress(OSError):
        status = file.lstat()  # a build may have left a link or a pipe
        if stat.S_ISREG(status.st_mode) and status.st_size < _LONGEST_POINTER:
            return file.read_bytes().startswith(_LFS_POINTER)
    return False
