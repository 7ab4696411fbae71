"""Undoing, in a snapshot, what another system did to a bot's files. The version is taken before this."""

import codecs
import contextlib
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from arena.entrants.programs import LANGUAGE_OF, read_source
from arena.entrants.sizes import without_environments
from arena.entrants.snapshots import sizes_of


def repair(folder: Path) -> bool:
    """Mend names, line ends and byte order marks, and drop virtual environments. Returns whether anything changed."""
    changed = _remove_environments(folder)
    changed |= _repair_names(folder)
    for file in [path for path in folder.rglob("*") if path.is_file()]:
        with file.open("rb") as opened:
            first_line = opened.readline(256)
        is_script = first_line.removeprefix(codecs.BOM_UTF8).startswith(b"#!") or file.suffix.lower() == ".sh"
        if is_script or file.suffix.lower() == ".java":
            content = file.read_bytes()
            repaired = content.removeprefix(codecs.BOM_UTF8)  # javac and the kernel both trip on it
            if is_script and first_line.endswith(b"\r\n") and b"\0" not in content:  # a zipapp starts with #! too
                repaired = repaired.replace(b"\r\n", b"\n")
            if repaired != content:
                file.write_bytes(repaired)
                changed = True
    return _name_lone_java_file(folder) or changed


def encoding_advice(folder: Path, programs: Iterable[Path] = ()) -> str | None:
    """What to say if one of these programs then fails. Many such files work as they are, so this refuses nothing."""
    language_of = LANGUAGE_OF | {".h": "c", ".hpp": "c", ".sh": "shell"}
    languages = {language_of.get(program.suffix.lower()) for program in programs}
    for file in sorted(folder.rglob("*")):
        language = language_of.get(file.suffix.lower())
        if language and (not languages or languages & {language, None, "shell"}) and file.is_file():
            content = file.read_bytes()
            if b"\0" in content or content.decode(errors="replace").encode() != content:
                return f"{file.relative_to(folder)} is not UTF-8 text: save it as UTF-8"
    return None


def _remove_environments(folder: Path) -> bool:
    sizes = sizes_of(folder)
    foreign = sizes.keys() - without_environments(sizes).keys()
    for parts in foreign:
        folder.joinpath(*parts).unlink()
        with contextlib.suppress(OSError):  # its folder holds more
            os.removedirs(folder.joinpath(*parts[:-1]))
    folder.mkdir(exist_ok=True)  # it may have held nothing else
    return bool(foreign)


def _name_lone_java_file(folder: Path) -> bool:
    """Give a lone Java file a name that javac takes, where `take_snapshot` has not.

    A byte order mark may have hidden its public class, or it may declare none. Renaming those any earlier would change
    their stored versions.
    """
    files = list(folder.iterdir())
    if len(files) != 1 or files[0].suffix.lower() != ".java":
        return False
    file = files[0]
    public = re.search(r"^public +(?:final +)?class +(\w{1,200})\b", read_source(file), re.MULTILINE)
    classless_name = file.stem if file.stem.isidentifier() else "Main"
    name = public[1] if public else classless_name
    return file.rename(folder / f"{name}.java") != file


def _repair_names(folder: Path) -> bool:
    """Spell files' names as the bot's code does."""
    # macOS leaves its zips' names unmarked as UTF-8, and stores an accent apart from its letter.
    paths = sorted((path for path in folder.rglob("*") if not path.name.isascii()), reverse=True)
    if not paths:
        return False
    texts = (read_source(path) for path in folder.rglob("*"))
    spelled = {word for text in texts if "\0" not in text for word in re.findall(r"[^\x00-\x7f]+", text)}

    def is_spelled_out(name: str) -> bool:
        return spelled.issuperset(re.findall(r"[^\x00-\x7f]+", name))

    changed = False
    for path in paths:  # the deepest first
        name = path.name
        if not is_spelled_out(name):
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not is_spelled_out(name):
            name = unicodedata.normalize("NFC", name)
        if not path.with_name(name).exists():
            path.rename(path.with_name(name))
            changed = True
    return changed
