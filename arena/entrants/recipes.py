"""How to build and run one of a snapshot's files, by its language."""

import re
import shlex
import sys
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

from arena.entrants.manifest import Recipe
from arena.entrants.notebook_converter import EXPORTED
from arena.entrants.programs import SourceFile, is_python, own_paths, read_source, without_comments

RUNNERS = {
    "jupyter_stand_in.py": "arena_jupyter",
    "notebook_converter.py": "arena_notebook_converter",
    "notebook_runner.py": "arena_notebook",
    "package_runner.py": "arena_package",
}
"""Scripts of this package, and the names under which bots get them."""
_BACKUP = re.compile(r"(?i)(?:old|backups?|bak|archive|previous|unused|v\d+)(?:[ _-].*)?")
_BINARY = "bot.out"
CONVERT = ("python", "-P", "-m", "arena_notebook_converter")
_CELLS = ".cells.json"
_CPP = (".cpp", ".cc", ".cxx")
_HEADERS = (".h", ".hpp", ".hh", ".hxx")
_COMPILE_C = ("cc", "-O2", "-pthread", "-o", _BINARY)
_COMPILE_CPP = ("c++", "-O2", "-std=c++20", "-pthread", "-o", _BINARY)
_COMPILE_JAVA = ("javac", "-encoding", "UTF-8", "-d", ".")


def recipe_for(folder: Path, main: SourceFile, files: Sequence[SourceFile]) -> Recipe:
    """Runs `main`, built with the sources that it may need wherever they lie, but no test and no other program."""
    kin = [file for file in files if file.language == main.language]
    if main not in kin:  # it is named like a test
        kin.append(main)
    sources = [file for file in kin if file == main or not file.has_main]
    match main.language:
        case "python":
            return _python(folder, main)
        case "javascript":
            return Recipe(("node", _argument(main.path)))
        case "java":
            return _java(folder, main, kin)
        case "c":
            return _c(folder, main, sources)
        case "rust":
            return _rust(folder, main.path)
        case "go":
            return _go(folder, main.path, [file.path for file in sources])
    if main.path.suffix.lower() == ".jar":
        return Recipe(("java", "-jar", _argument(main.path)))
    return script_recipe(folder, main.path)


def converting_exports(folder: Path, recipe: Recipe) -> Recipe:
    """The recipe with a notebook's build added, if this is a Python bot with a script that was exported from one."""
    scripts = (folder / path for path in own_paths(folder) if path.suffix == ".py")
    if recipe.build or not is_python(recipe.run[0]) or not any(map(EXPORTED.search, map(read_source, scripts))):
        return recipe
    return Recipe(recipe.run, CONVERT, recipe.name)


def script_recipe(folder: Path, script: Path) -> Recipe:
    """Runs an executable, or a script by its #! line."""
    return Recipe((*interpreter_of(folder / script), f"./{script}"))


def interpreter_of(script: Path) -> list[str]:
    """The command on a script's #! line. Reading it here finds a missing one."""
    with script.open("rb") as file:
        first_line = file.readline(256)
    words = first_line[2:].decode(errors="replace").split() if first_line.startswith(b"#!") else []
    if words and Path(words[0]).name == "env":
        words = [word for word in words[1:] if word != "-S"]
    if words:
        return [Path(words[0]).name, *words[1:]]
    return ["sh"] if script.suffix.lower() == ".sh" else []


def without_forking(folder: Path, recipe: Recipe) -> Recipe | None:
    """A launcher script as a shell can run it in the sandbox, where it must become the bot instead of starting it."""
    place = 1 if recipe.run[0] in ("sh", "bash") and len(recipe.run) > 1 else 0
    name = recipe.run[place]
    script = folder / name
    if name.startswith("/") or ".." in script.parts or len(name) > 200 or not script.is_file():
        return None
    shell = recipe.run[0] if place else next(iter(interpreter_of(script)), "")
    # A subshell is a process too, and nearly every script uses one to find its own folder.
    own_folder = r"(?:\$\(|`)(?=.*dirname)(?=.*(?:\$\{?0|BASH_SOURCE)).*[)`]"
    lines = read_source(script).replace("\\\n", " ").split("\n")
    if shell not in ("sh", "bash") or sum(map(len, lines)) > 10_000:
        return None
    lines = [re.sub(own_folder, lambda _: f"$HOME/{Path(name).parent}", line) for line in lines]
    while lines and re.fullmatch(r"\s*(?:#.*|exit(?: .*)?)?", lines[-1]):
        lines.pop()
    if lines and not re.search(r"\bexec ", lines[-1]):
        lines[-1] = re.sub(r"^((?:.*(?:&&|;))?\s*(?:\w+=\S*\s+)*)", r"\1exec ", lines[-1])
    return Recipe((shell, "-c", "\n".join(lines), *recipe.run[place:]), recipe.build, recipe.name)


def _argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith(("-", "@")) else str(path)


def _python(folder: Path, main: SourceFile) -> Recipe:
    script = _argument(main.path)
    if main.path.suffix.lower() == ".ipynb":
        return Recipe(("python", "-P", "-m", "arena_notebook", _CELLS, script), (*CONVERT, script, _CELLS))
    if package := _top_package(folder, main):
        return Recipe(("python", "-P", "-m", "arena_package", str(main.path), package))
    if list(folder.iterdir()) == [folder / main.path]:
        return Recipe(("python", "-P", script))  # -P: a lone random.py or json.py must not import itself
    return Recipe(("python", script))


def _top_package(folder: Path, main: SourceFile) -> str:
    """What its code may call the entry's top folder, with commas between. Empty if `main` can be run by its path."""
    own = {path.stem for path in folder.iterdir()}
    imports = re.findall(r"^(?:from|import) (\w*)(?:\.| import )(\w*)", main.text, re.MULTILINE)
    names = [top for top, inner in imports if inner in own and top not in ("", *own, *sys.stdlib_module_names, "arena")]
    reachable = {path.stem for parent in main.path.parents[1:] for path in (folder / parent).iterdir()}
    if any(not top or top in reachable for top, _ in imports):
        names.append("bot_package")
    return ",".join(dict.fromkeys(names))


def _nearest(main: Path, paths: Iterable[Path]) -> list[Path]:
    """Of files with one name, such as a backup in old/, only the one that lies nearest to `main`."""
    by_distance = sorted(paths, key=lambda path: -len({*path.parents} ^ {*main.parents}))
    return sorted({path.name: path for path in by_distance}.values())


def _c(folder: Path, main: SourceFile, sources: list[SourceFile]) -> Recipe:
    included = {name for file in sources for name in re.findall(r'#\s*include\s*"(?:[^"\n]*/)?([^"/\n]+)"', file.text)}
    others = (file.path for file in sources if file.path.name not in included)
    paths = sorted({main.path, *(path for path in others if not any(map(_BACKUP.fullmatch, path.parts[:-1])))})
    headers = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.suffix.lower() in _HEADERS]
    folders = {parent for header in headers for parent in header.parents}
    is_flat = folders <= {Path()} and main.path.parent == Path()
    flags = [] if is_flat else [f"-idirafter./{each}" for each in sorted(folders)]
    in_c = [f"./{path}" for path in paths if path.suffix.lower() == ".c"]
    in_cpp = [f"./{path}" for path in paths if path.suffix.lower() in _CPP]
    if not in_cpp:
        return Recipe((f"./{_BINARY}",), (*_COMPILE_C, *flags, *in_c, "-lm"))
    texts = [*(file.text for file in sources), *(read_source(folder / header) for header in headers)]
    if not in_c or not any('extern "C"' in text for text in texts):  # then the names link only if all of it is C++
        as_cpp = ["-fpermissive", "-x", "c++", *in_c] if in_c else []
        return Recipe((f"./{_BINARY}",), (*_COMPILE_CPP, *flags, *in_cpp, *as_cpp))
    steps = [["cc", "-O2", "-pthread", *flags, "-x", "c", "-c", path, "-o", f"{path}.o"] for path in in_c]
    steps.append([*_COMPILE_CPP, *flags, *in_cpp, *(f"{path}.o" for path in in_c)])
    return Recipe((f"./{_BINARY}",), ("sh", "-c", " && ".join(map(shlex.join, steps))))


def _java(folder: Path, main: SourceFile, files: list[SourceFile]) -> Recipe:
    by_package: dict[str, list[Path]] = {}
    for file in files:
        if file.path.name != "module-info.java":
            by_package.setdefault(_java_package(file.text), []).append(file.path)
    paths = sorted(path for package in by_package.values() for path in _nearest(main.path, package))
    jars = [f"./{path.relative_to(folder)}" for path in sorted(folder.glob("lib*/*.jar"))]
    resources = [f"./{path.relative_to(folder)}" for path in sorted(folder.glob("**/src/main/resources"))]
    class_path = ("-cp", ":".join(jars)) if jars else ()
    build = (*_COMPILE_JAVA, *class_path, *(f"./{path}" for path in paths))
    return Recipe(("java", "-cp", ":".join((".", *resources, *jars)), _java_class(folder / main.path)), build)


def _java_package(text: str) -> str:
    package = re.search(r"^package +([\w.]+)", text, re.MULTILINE)
    return f"{package[1]}." if package else ""


def _java_class(source: Path) -> str:
    """The class named like the file or, since only a public one has to be, the last one opened before `main`."""
    text = read_source(source)
    before_main = text.partition("void main")[0]
    classes = re.findall(r"^(?:\w+ +){0,5}class +(\w+)", before_main, re.MULTILINE)
    code = without_comments(before_main)
    is_classless = code.count("{") == code.count("}")  # Java 25 names such a file's class after the file
    is_named_like_the_file = source.stem in classes or not classes or is_classless
    return _java_package(text) + (source.stem if is_named_like_the_file else classes[-1])


def _rust(folder: Path, main: Path) -> Recipe:
    root = next((parent for parent in main.parents if (folder / parent / "Cargo.toml").is_file()), None)
    if root is None:
        build = ("rustc", "-O", "--edition", "2021", "--crate-name", "bot", "-o", _BINARY, f"./{main}")
        return Recipe((f"./{_BINARY}",), build)
    try:
        cargo = tomllib.loads(read_source(folder / root / "Cargo.toml"))
        names = {root / each.get("path", "src/main.rs"): each["name"] for each in cargo.get("bin", ())}
        name = str(names.get(main, cargo["package"]["name"] if main.parent.name != "bin" else main.stem))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        name = main.stem  # cargo will say what is wrong with the file
    options = [f"--manifest-path=./{root / 'Cargo.toml'}", "--target-dir=target", f"--bin={name}"]
    if (folder / root / "vendor").is_dir():  # the .cargo/ that says so is hidden, and was left out
        settings = ('source.crates-io.replace-with="own"', f'source.own.directory="{root / "vendor"}"')
        options += [f"--config={setting}" for setting in settings]
    return Recipe((f"./target/release/{name}",), ("cargo", "build", "--release", "--offline", *options))


def _go(folder: Path, main: Path, paths: list[Path]) -> Recipe:
    root = next((parent for parent in main.parents if (folder / parent / "go.mod").is_file()), Path())
    beside = [f"./{path.relative_to(root)}" for path in paths if path.parent == main.parent]
    change = ("-C", f"./{root}") if root.parts else ()
    return Recipe((f"./{root / _BINARY}",), ("go", "build", *change, "-o", _BINARY, *beside))
