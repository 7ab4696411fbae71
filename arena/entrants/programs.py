"""Which of a snapshot's files look like the bot's program, judged by their text. Nothing is run here."""

from __future__ import annotations

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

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
_EXECUTABLE_MAGIC = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_BUILD_PRODUCTS = {".class", ".o", ".so", ".dylib", ".node"}
_OTHER_PEOPLES = {"node_modules", "vendor", "site-packages", "CMakeFiles"}
_TEST = re.compile(r"(?i:(?:.*[_.-])?(?:tests?|spec)|tests?[_.-].*|conftest|__tests__)|.*[a-z]Tests?|Test[A-Z].*")
_MAX_TEXT = 4 << 20

_STARTS = {
    "python": re.compile(r"^(?:if|for|while|with|try)\b|^[\w.]+\(", re.MULTILINE),
    "javascript": re.compile(r"require\.main|import\.meta"),
    "c": re.compile(r"^(?:[ \t]*(?:\w+[ \t]+){0,2}(?:int|void|auto|signed|int32_t)[ \t]+)?main\s*\(", re.MULTILINE),
    "java": re.compile(r"\bvoid\s+main\s*\("),
    "rust": re.compile(r"\bfn\s+main\s*\("),
    "go": re.compile(r"^func\s+main\s*\(", re.MULTILINE),
}
_SAYS_READY = re.compile(r"""["']ready\\*["']|\b[rR]eady\s*[:=]\s*[tT]rue""")
_RUNS_THE_SDK = re.compile(r"(?<![\w.])(?<!def )run\(|\bsdk\.run\(|\brun as ")
_STARTS_PROCESSES = re.compile(r"\bPopen\b|\bchild_process\b|\bProcessBuilder\b")
_IMPORT = re.compile(
    r"""(?m)(?:\bfrom +(?=[\w.]+ +import)|import(?:_module|__)\(["'])(\w+)|(?:^|[;:])[ \t]*import +([\w., ]+)"""
)
_COMMENT_OR_TEXT = re.compile(r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"?|'\\?.'""")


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
    could_answer: bool
    """Whether it or a file that it uses answers `hello`."""
    uses: frozenset[Path]
    """The bot's other files that it imports or is linked with."""


def read_source(file: Path) -> str:
    """A file's code, as far as it can be read. A notebook's is that of its code cells."""
    if not file.is_file():
        return ""
    if file.suffix.lower() == ".ipynb":
        try:
            cells = json.loads(file.read_bytes())["cells"]
            return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")[:_MAX_TEXT]
        except (ValueError, LookupError, TypeError, RecursionError):
            return ""
    with file.open("rb") as opened:
        return opened.read(_MAX_TEXT).decode("utf-8-sig", errors="replace")


def imported_names(path: Path) -> set[str]:
    """The modules that a Python file or folder imports, other than its own, Python's and the arena."""
    files = [file for file in (path, *path.rglob("*")) if file.suffix.lower() in (".py", ".ipynb")]
    lines = (whole or several for file in files for whole, several in _IMPORT.findall(read_source(file)))
    names = {re.split(r"[. ]", each.strip())[0] for line in lines for each in line.split(",")}
    own = {file.stem for file in path.iterdir()} if path.is_dir() and len(files) > 1 else set()
    foreign = names - own - sys.stdlib_module_names - {"arena"}
    return {name for name in foreign if name.isidentifier() and not name.startswith("__")}


def is_program(file: Path) -> bool:
    """Whether it is source code or an executable. A notebook may be only a report, so it does not count."""
    suffix = file.suffix.lower()
    if suffix in SOURCE_SUFFIXES:
        return suffix != ".ipynb"
    with file.open("rb") as opened:
        return opened.read(4).startswith(_EXECUTABLE_MAGIC)


def is_python(program: str) -> bool:
    return bool(re.fullmatch(r"(?i)(py|python(3(\.?\d+)?)?)(\.exe)?", program))


def conventional_file(folder: Path) -> SourceFile | None:
    """The file at the top of the folder that the names alone point to: bot.* or main.*, or the only program."""
    programs = [path for path in sorted(folder.iterdir()) if path.is_file() and is_program(path)]
    by_name = {path.name.lower(): path for path in programs}
    names = [f"{stem}{suffix}" for suffix in SOURCE_SUFFIXES for stem in ("bot", "main")]
    named = [by_name[name] for name in names if name in by_name]
    if named:
        return _examine(folder, Path(named[0].name))
    if len(programs) != 1:
        return None
    # Beside a Python script, a notebook is taken to be its draft. Beside any other program it may be the bot.
    if programs[0].suffix.lower() != ".py" and any(says_ready(read_source(path)) for path in folder.glob("*.ipynb")):
        return None
    return _examine(folder, Path(programs[0].name))


def own_paths(folder: Path) -> list[Path]:
    """Its files, from `folder`, without the libraries that came with them."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if _OTHER_PEOPLES.isdisjoint(path.parts)]


def survey(folder: Path) -> list[SourceFile]:
    """The files that hold the bot's own code. Tests are left out, unless there is nothing else."""
    files = [file for path in own_paths(folder) if (file := _examine(folder, path))]
    own = [file for file in files if not _is_test(file)]
    telling = [file for file in files if file.says_ready] or [file for file in files if file.has_main]
    return files if all(map(_is_test, telling)) else own


def ranked_programs(files: list[SourceFile], most: int) -> list[list[Program]]:
    """Up to `most` lists of up to `most` files that may be the bot's program. Those in one list look equally likely."""
    imports = _imports(files)
    importers: defaultdict[Path, set[Path]] = defaultdict(set)
    for path, imported in imports.items():
        for each in imported:
            importers[each].add(path)
    helpers = {
        language: frozenset(file.path for file in files if file.language == language and not file.has_main)
        for language in LANGUAGE_OF.values()
    }
    saying_ready = {file.path for file in files if file.says_ready}
    answering = _reached(saying_ready, importers) | {
        file.path
        for file in files
        if file.language and file.path not in imports and not saying_ready.isdisjoint(helpers[file.language])
    }
    starting = [file for file in files if file.has_main or (file.path in imports and not importers[file.path])]
    ranks = defaultdict(list)
    for file in _likeliest(starting, answering):
        is_named = file.path.stem.lower() in ("bot", "main")
        ranks[file.language is None, not is_named, len(file.path.parts), not file.says_ready].append(file)

    def program(file: SourceFile) -> Program:
        uses = _reached({file.path}, imports) if file.path in imports else helpers.get(file.language or "", set())
        return Program(file, file.path in answering, frozenset(uses - {file.path}))

    return [list(map(program, ranks[rank][:most])) for rank in sorted(ranks)[:most]]


def _likeliest(files: list[SourceFile], answering: set[Path]) -> list[SourceFile]:
    """Those that could answer `hello`, or else those with a main, or else all."""
    if could_answer := [file for file in files if file.path in answering]:
        return could_answer
    return [file for file in files if file.has_main] or files


def without_comments(code: str) -> str:
    """The code without its comments and strings, for the languages that write both as C does."""
    return _COMMENT_OR_TEXT.sub(" ", code)


def _examine(folder: Path, path: Path) -> SourceFile | None:
    suffix = path.suffix.lower()
    if language := LANGUAGE_OF.get(suffix):
        text = read_source(folder / path)
        code = text if language in ("python", "javascript") else without_comments(text)
        start = _STARTS[language].search(code)
        before = code[: start.start()] if start and language == "c" else ""
        is_self_test = before.count("#if") - before.count("#ifndef") > before.count("#endif")
        has_main = suffix == ".ipynb" or (bool(start) and not is_self_test)
        return SourceFile(path, language, text, has_main, says_ready(text))
    if suffix == ".jar":
        return SourceFile(path, None, "", has_main=True, says_ready=False)
    if suffix in _BUILD_PRODUCTS or not is_program(folder / path):
        return None
    return SourceFile(path, None, "", has_main=True, says_ready=says_ready(read_source(folder / path)))


def says_ready(text: str) -> bool:
    """Whether this code looks as if it answers `hello`."""
    if _STARTS_PROCESSES.search(text):
        return False  # the author's own referee: a bot cannot start a process
    return bool(_SAYS_READY.search(text) or ("arena" in text and "sdk" in text and _RUNS_THE_SDK.search(text)))


def _is_test(file: SourceFile) -> bool:
    is_java_helper = file.language == "java" and not file.has_main  # such as SignificanceTest
    names = file.path.parts[:-1] if is_java_helper else (*file.path.parts[:-1], file.path.stem)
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
        lines = (line for line in file.text.splitlines() if "import" in line or "require" in line or "} from" in line)
        words = set(re.findall(r"[\w-]+", " ".join(lines)))
        imports[file.path] = {path for word in words for path in by_name.get((file.language, word), ())} - {file.path}
    return imports


def _reached(start: set[Path], links: Mapping[Path, set[Path]]) -> set[Path]:
    reached, waiting = set(start), list(start)
    while waiting:
        new = links[waiting.pop()] - reached
        reached |= new
        waiting += new
    return reached
