"""The part of the arena that bots may import, and their fork server."""

import compileall
import contextlib
import hashlib
import py_compile
import shutil
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import cache_from_source
from pathlib import Path

from arena.entrants.recipes import RUNNERS

_PACKAGE = Path(__file__).parent.parent
_PACKAGES = ("scopa", "sdk", "search", "env")
_MODULES = ("__init__", "errors", "game/__init__", "game/errors", "game/game", "game/outcome", "game/values")
"""Of `arena.game`, only what a game's own file imports: every run copies and compiles the library."""
_FORK_SERVER = ("sandbox/__init__", "sandbox/fork_server", "sandbox/supervisor")


def is_compiled() -> bool:
    """Whether bots get the search core as machine code."""
    return any((_PACKAGE / "search").glob(f"*{EXTENSION_SUFFIXES[0]}"))


def library_digest() -> str:
    digest = hashlib.sha256()
    for package in _PACKAGES:
        for path in sorted((_PACKAGE / package).iterdir()):
            if path.suffix in (".py", ".bin"):
                digest.update(path.read_bytes())
    for module in _MODULES:
        digest.update((_PACKAGE / f"{module}.py").read_bytes())
    return digest.hexdigest()


def converter_digest() -> str:
    """A hash of the notebook converter, so that a cached build is made again when that changes."""
    return hashlib.sha256((_PACKAGE / "entrants" / "notebook_converter.py").read_bytes()).hexdigest()


def copy_library(folder: Path) -> None:
    """Give bots their own copy of the library, so that they need no access to a checkout and what lies in it."""
    target = folder / "arena"
    for package in _PACKAGES:
        shutil.copytree(_PACKAGE / package, target / package)
    for module in (*_MODULES, *_FORK_SERVER):
        _copy_with_bytecode(_PACKAGE / f"{module}.py", target / f"{module}.py")
    for support in _PACKAGE.glob("_cython_support.*"):  # every compiled module imports it
        shutil.copy2(support, target)
    for script, module in RUNNERS.items():
        shutil.copyfile(_PACKAGE / "entrants" / script, folder / f"{module}.py")
    py_compile.compile(str(shutil.copyfile(_PACKAGE / "sandbox" / "sitecustomize.py", folder / "sitecustomize.py")))
    for path in (target, *target.rglob("*")):
        path.chmod(0o700)  # a read-only installation must not leave a folder that cannot be removed
    compileall.compile_dir(target, quiet=2)  # bots cannot write bytecode, and would compile it at every start


def _copy_with_bytecode(source: Path, target: Path) -> None:
    (target.parent / "__pycache__").mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)
    with contextlib.suppress(FileNotFoundError):
        shutil.copy2(cache_from_source(source), cache_from_source(target))
