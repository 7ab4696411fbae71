"""Python packages that are installed in place, by `pip install -e` or a .pth file.

They lie in someone's project, beside files that bots must not read. So bots get a copy of each one that they import.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Collection
from importlib.metadata import packages_distributions
from pathlib import Path

from arena.entrants.programs import imported_names
from arena.entrants.snapshots import copy_own_files
from arena.errors import InputError
from arena.sandbox.runtime import exposing, runtime_paths

# In a process of its own, since this one's path also has PYTHONPATH and perhaps the present folder.
_FIND = """
import importlib.util, json, sys
specs = {name: importlib.util.find_spec(name) for name in json.load(sys.stdin)}
places = {name: [*(spec.submodule_search_locations or ()), spec.origin] for name, spec in specs.items() if spec}
print(json.dumps({name: paths[0] for name, paths in places.items()}))
"""


class EditablePackages:
    """Copies such packages into `library`, which is on every bot's path."""

    def __init__(self, library: Path) -> None:
        self._library = library
        self._seen = set[str]()

    def provide(self, folder: Path, private: Callable[[], Collection[Path]]) -> None:
        """Copy what the code in `folder` imports, and what that imports. `private` gives resolved paths."""
        names = imported_names(folder) - self._seen
        while names:
            self._seen |= names
            copies = [self._copy(name, path, private()) for name, path in _locations(names).items()]
            names = {name for copy in copies for name in imported_names(copy)} - self._seen

    def _copy(self, name: str, path: Path, private: Collection[Path]) -> Path:
        target = self._library / (name if path.is_dir() else path.name)
        try:
            _check_public(name, path, private)
            copy_own_files(path, target)
        except InputError as error:
            shutil.rmtree(target, ignore_errors=True)
            target = self._library / f"{name}.py"
            why = f"{name} is installed in place, but bots may not read it: {error}. Install it without -e"
            target.write_text(f"raise ImportError({why!a})\n")
        return target


def _locations(names: Collection[str]) -> dict[str, Path]:
    """Where those of the modules are that bots cannot read as it is."""
    command = [sys.executable, "-E", "-P", "-c", _FIND]
    done = subprocess.run(command, input=json.dumps(sorted(names)), capture_output=True, text=True, check=False)
    found = json.loads(done.stdout.splitlines()[-1]) if done.returncode == 0 else {}
    readable = tuple(Path(root).resolve() for root in runtime_paths())
    paths = {name: Path(path).resolve() for name, path in found.items() if path}
    return {name: path for name, path in paths.items() if path.exists() and not exposing(path, readable)}


def _check_public(name: str, path: Path, private: Collection[Path]) -> None:
    if any(
        hidden.is_relative_to(path) or (path.is_relative_to(hidden) and hidden != Path.home()) for hidden in private
    ):
        raise InputError("it holds results or an entry, or is part of one")
    if (path / "__init__.py").is_file() or name in packages_distributions():
        return
    # A .pth file makes every file and folder in a project importable, meant as a module or not.
    is_code = path.is_file() or any(path.glob("*.py"))
    if not is_code or any(hidden.is_relative_to(path.parent) for hidden in private):
        raise InputError("it is not a package, and lies loose among private files")
