"""Making `Scopa-v0` known to Gymnasium without importing it, which would slow the start of every learned bot.

`gymnasium.make("arena.env:Scopa-v0")` counts on the import of `arena.env` to register it. That import does nothing
if it has already happened, so where `arena.env` comes first, registering has to wait for Gymnasium's own import.
"""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def register_with_gymnasium() -> None:
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _AfterImport())


def _register(gymnasium: ModuleType) -> None:
    if "Scopa-v0" not in gymnasium.registry:
        gymnasium.register("Scopa-v0", "arena.env.gymnasium_env:ScopaEnv")


class _AfterImport:
    """Finds Gymnasium as Python would, and loads it with its usual loader and one step more."""

    def __init__(self) -> None:
        self._is_searching = False
        self._loader: Any = None

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != "gymnasium" or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec: Any = find_spec(name)
        finally:
            self._is_searching = False
        if spec is None or spec.loader is None:
            return None
        self._loader, spec.loader = spec.loader, self
        found: ModuleSpec = spec
        return found

    def create_module(self, spec: ModuleSpec) -> None:
        """None asks for an ordinary module."""

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _register(module)
