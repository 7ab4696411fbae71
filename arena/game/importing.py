"""Running a game's own Python, so that the modules of two games never meet under one name."""

import builtins
import hashlib
import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from arena.errors import InputError
from arena.game.errors import GameError, guarded
from arena.game.folder import MAIN_FILE, GameFolder


def import_file(source: bytes, file: str, version: str) -> ModuleType:
    module = ModuleType(f"arena_game_{version}")
    module.__file__ = file
    sys.modules[module.__name__] = module  # dataclasses look their module up there
    vars(module)["print"] = _print_to_stderr
    try:
        text = source.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8") from None
    try:
        guarded(file, lambda: exec(compile(text, file, "exec"), vars(module)))
    except GameError as error:
        missing = error.__cause__.name if isinstance(error.__cause__, ModuleNotFoundError) else None
        if missing and any(Path(file).parent.glob(f"{missing}*")):
            advice = f"For several, call this one {MAIN_FILE} and give its folder"
            raise GameError(f"{error}\nA game given as a file is that file alone. {advice}") from None
        raise
    return module


def import_folder(folder: GameFolder, original: Path) -> ModuleType:
    """Its game.py. The folder becomes a package with a name of its own, in which `import board` means its board.py.

    Tracebacks name the files in `original`, where their author edits them.
    """
    package = f"arena_game_{hashlib.sha256(bytes(folder.root)).hexdigest()[:12]}"
    modules = [name for name in folder.rules_files if name.name.endswith((".py", *EXTENSION_SUFFIXES))]
    own_names = {name.parts[0].partition(".")[0] for name in modules}

    def own_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
    ) -> ModuleType:
        first = name.partition(".")[0]
        if level or first not in own_names or name.startswith("arena."):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{package}.{first}"]

    class Loader(SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType:
            shown = original / Path(self.path).relative_to(folder.root)
            return compile(self.get_data(self.path), shown, "exec", dont_inherit=True)

        def exec_module(self, module: ModuleType) -> None:
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": own_import, "print": _print_to_stderr}
            super().exec_module(module)

    for path in {str(folder.root / parent) for name in modules for parent in name.parents}:
        sys.path_importer_cache[path] = FileFinder(path, (ExtensionFileLoader, EXTENSION_SUFFIXES), (Loader, [".py"]))
    spec = ModuleSpec(package, None)
    spec.submodule_search_locations = [str(folder.root)]
    sys.modules[package] = module_from_spec(spec)
    return guarded(str(original), importlib.import_module, f"{package}.{Path(MAIN_FILE).stem}")


def _print_to_stderr(*values: object, **options: Any) -> None:
    """A game's `print`, which keeps its debugging output out of the data on stdout."""
    options.setdefault("file", sys.stderr)
    print(*values, **options)
