"""Which of a snapshot's files look like the bot's program, judged by their text. Nothing is run here."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from arena.entrants.first_release import EXECUTABLE_MAGIC

LANGUAGE_OF = {
    ".py": "python",
    ".ipynb": "python",
    **dict.fromkeys((".js", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".c", ".cpp", ".cc", ".cxx"), "c"),
    ".java": "java",
    ".rs": "rust",
    ".go": "go",
}
SOURCE_SUFFIXES = tuple(LANGUAGE_OF)
_BUILD_PRODUCTS = {".class", ".o", ".so", ".dylib", ".node"}
_OTHER_PEOPLES = {"node_modules", "vendor", "site-packages", "CMakeFiles"}
_TEST = re.compile(r"(?i:(?:.*[_.-])?(?:tests?|spec)|tests?[_.-].*|conftest|__tests__)|.*[a-z]Tests?|Test[A-Z].*")
_MOST_TEXT = 4 << 20

_STARTS = {
    "python": re.compile(r"^(?:if|for|while|with|try)\b|^[\w.]+\(", re.MULTILINE),
    "javascript": re.compile(r"require\.main|import\.meta"),
    "c": re.compile(r"^(?:[\w ]{0,20} )?main\s*\(", re.MULTILINE),
    "java": re.compile(r"\bvoid\s+main\s*\("),
    "rust": re.compile(r"\bfn\s+main\s*\("),
    "go": re.compile(r"^func\s+main\s*\(", re.MULTILINE),
}
_IMPORT = re.compile(r"^.*\b(?:import|require|from)\b.*$", re.MULTILINE)
_SAYS_READY = re.compile(r"""["']ready\\*["']|\b[rR]eady\s*[:=]\s*[tT]rue""")
_RUNS_THE_SDK = re.compile(r"(?<![\w.])(?<!def )run\(|\bsdk\.run\(")
_STARTS_PROCESSES = re.compile(r"\bPopen\b|\bchild_process\b|\bProcessBuilder\b")
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)")


class SourceFile(NamedTuple):
    path: Path
    """From the bot's folder."""
    language: str | None
    """None for an executable, a script or a jar."""
    text: str
    has_main: bool
    says_ready: bool
    """Whether its own text answers `hello`, as every bot must somewhere."""


class Program(NamedTuple):
    file: SourceFile
    uses: frozenset[Path]
    """The bot's other files that it imports or is linked with."""


def read_source(file: Path) -> str:
    """A file's code, as far as it can be read. A notebook's is that of its code cells."""
    if not file.is_file():
        return ""
    if file.suffix.lower() == ".ipynb":
        try:
            cells = json.loads(file.read_bytes())["cells"]
            return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")[:_MOST_TEXT]
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
    with file.open("rb") as opened:
        return opened.read(_MOST_TEXT).decode("utf-8-sig", errors="replace")


def survey(folder: Path) -> list[SourceFile]:
    """The files that hold the bot's own code. Tests are left out, unless there is nothing else."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    files = [file for path in paths if _OTHER_PEOPLES.isdisjoint(path.parts) and (file := _examine(folder, path))]
    own = [file for file in files if not _is_test(file)]
    return own if any(file.has_main or file.says_ready for file in own) else files


def ranked_programs(files: list[SourceFile]) -> list[list[Program]]:
    """The files that may be the bot's program, likeliest first. Those in one list look equally likely."""
    imports = _imports(files)
    imported = set().union(*imports.values())
    answering = {file.path for file in files if file.says_ready}
    helpers = {
        language: frozenset(file.path for file in files if file.language == language and not file.has_main)
        for language in LANGUAGE_OF.values()
    }
    programs = []
    for file in files:
        if file.path in imports:
            if file.has_main or file.path not in imported:
                programs.append(Program(file, _reached(file.path, imports)))
        elif file.has_main:
            programs.append(Program(file, helpers.get(file.language or "", frozenset())))
    bots = [each for each in programs if each.file.says_ready or not answering.isdisjoint(each.uses)]
    ranks = defaultdict(list)
    for program in bots or [each for each in programs if each.file.has_main] or programs:
        file = program.file
        is_named = file.path.stem.lower() in ("bot", "main")
        ranks[file.language is None, not is_named, len(file.path.parts), not file.says_ready].append(program)
    return [ranks[rank] for rank in sorted(ranks)]


def without_comments(code: str) -> str:
    """For the languages that write them as C does."""
    return _COMMENT.sub(" ", code)


def _examine(folder: Path, path: Path) -> SourceFile | None:
    suffix = path.suffix.lower()
    if language := LANGUAGE_OF.get(suffix):
        text = read_source(folder / path)
        code = text if language == "python" else without_comments(text)
        has_main = suffix == ".ipynb" or bool(_STARTS[language].search(code))
        return SourceFile(path, language, text, has_main, _says_ready(text))
    if suffix == ".jar":
        return SourceFile(path, None, "", has_main=True, says_ready=False)
    with (folder / path).open("rb") as file:
        if suffix in _BUILD_PRODUCTS or not file.read(4).startswith(EXECUTABLE_MAGIC):
            return None
    return SourceFile(path, None, "", has_main=True, says_ready=_says_ready(read_source(folder / path)))


def _says_ready(text: str) -> bool:
    if _STARTS_PROCESSES.search(text):
        return False  # the author's own referee: a bot cannot start a process
    return bool(_SAYS_READY.search(text) or ("arena" in text and "sdk" in text and _RUNS_THE_SDK.search(text)))


def _is_test(file: SourceFile) -> bool:
    names = (*file.path.parts[:-1], file.path.stem)
    return any(map(_TEST.fullmatch, names)) or "import org.junit" in file.text


def _imports(files: Iterable[SourceFile]) -> dict[Path, set[Path]]:
    """What each Python or JavaScript file may import: the files that a word on one of its import lines names."""
    scripts = [file for file in files if file.language in ("python", "javascript")]
    by_name = defaultdict(set)
    for file in scripts:
        name = file.path.parent.name if file.path.stem in ("__init__", "index") else file.path.stem
        by_name[file.language, name].add(file.path)
    imports = {}
    for file in scripts:
        words = set(re.findall(r"[\w-]+", " ".join(_IMPORT.findall(file.text))))
        imports[file.path] = {path for word in words for path in by_name.get((file.language, word), ())} - {file.path}
    return imports


def _reached(start: Path, imports: dict[Path, set[Path]]) -> frozenset[Path]:
    reached, waiting = {start}, [start]
    while waiting:
        new = imports[waiting.pop()] - reached
        reached |= new
        waiting += new
    return frozenset(reached - {start})
