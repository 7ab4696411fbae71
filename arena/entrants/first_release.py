"""How release 1.0 chose a bot's file, and how it worded a refusal. None of this may change.

A bot that played then must run the same file, and a refused entry is stored under a hash of the refusal's words.
"""

from pathlib import Path

_SOURCE_SUFFIXES = (".py", ".js", ".mjs", ".c", ".cpp", ".cc", ".java")
EXECUTABLE_MAGIC = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def conventional_file(folder: Path) -> Path | None:
    """The file that the names alone point to: bot.* or main.*, the only program, or one bot.py further down."""
    programs = _top_programs(folder)
    for name in (f"{stem}{suffix}" for suffix in _SOURCE_SUFFIXES for stem in ("bot", "main")):
        for program in programs:
            if program.name.lower() == name:
                return program
    programs = programs or [
        path for path in folder.rglob("*") if path.name.lower() in ("bot.py", "main.py") and path.is_file()
    ]
    return programs[0] if len(programs) == 1 else None


def possible_refusals(folder: Path, label: str) -> list[str]:
    """What that release may have said of an entry that it refused, given as much of it as can be unpacked."""
    names = ", ".join(program.name for program in _top_programs(folder)[:4])
    source = min((path for path in folder.rglob("*") if path.suffix.lower() in _SOURCE_SUFFIXES), default=folder)
    return [
        f"{label} holds several programs ({names}) and no bot.py, main.py or bot.yaml to say which to run",
        f"{label} has no program at its top, only in subfolders ({source.relative_to(folder)}): "
        "move it up, or add a bot.yaml that says what to run",
        f"{label} is not a bot: expected a .py, .js, .c, .cpp or .java file, an executable, "
        "or a folder or zip archive with a bot.py, main.py or bot.yaml",
        f"{label} passes the limit of 5,000 files in folders 20 deep",
        f"{label} is larger than the limit of 100 MB",
    ]


def is_program(file: Path) -> bool:
    with file.open("rb") as start:
        return file.suffix.lower() in _SOURCE_SUFFIXES or start.read(4).startswith(EXECUTABLE_MAGIC)


def _top_programs(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and is_program(path))
