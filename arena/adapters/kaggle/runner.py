"""Speaks the protocol for a Kaggle submission. Bots get a copy, so it imports nothing of the arena's.

Usage: runner.py FILE [ARGUMENT...]
"""

import gc
import importlib
import importlib.util
import io
import json
import os
import random
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

PACKAGE = "kaggle_environments"
_FOLDER_ON_KAGGLE = re.compile(rb"/kaggle_simulations(?:/agent)?")
_LIGHT_MODULES = ("errors", "helpers", "utils")


def defer_package() -> None:
    """Let one game's modules be imported alone. The package's `__init__` loads every game, and JAX if it is there.

    It still runs as soon as anything of it is asked for, such as `make`.
    """
    spec = None if PACKAGE in sys.modules else importlib.util.find_spec(PACKAGE)
    if spec is None:
        return
    package = sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)

    def attribute(name: str) -> Any:
        if name in _LIGHT_MODULES:
            return importlib.import_module(f"{PACKAGE}.{name}")
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version(PACKAGE)
        if name.startswith("_") and name != "__all__":  # as tools ask of every module
            raise AttributeError(name)
        assert spec.loader
        del vars(package)["__getattr__"]
        spec.loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = attribute


class Struct(dict[str, Any]):
    """Its fields are attributes too. Importing Kaggle's own would add a tenth of a second to each start."""

    def __init__(self, entries: Any = (), /, **more: Any) -> None:
        super().__init__(entries, **more)
        self.pop("items", None)
        vars(self).update(self)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = vars(self)[name] = value


class Submission:
    """As on Kaggle, it is loaded anew for each match, in the time of its first move."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._agent: Callable[..., Any] | None = None
        self._code = _SubmissionLoader.source_to_code(file.read_bytes(), str(file))
        sys.path.append(str(file.parent))
        sys.path_hooks.insert(0, self._finder)
        if any(b"numpy" in source.read_bytes() for source in file.parent.rglob("*.py")):
            importlib.import_module("numpy")  # now, so that it can be seeded before the agent draws from it

    def _finder(self, folder: str) -> FileFinder:
        if not Path(folder).absolute().is_relative_to(self._file.parent):
            raise ImportError
        return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (_SubmissionLoader, [".py"]))

    def begin_match(self, seed: int) -> None:
        self._agent = None
        _forget_modules()
        gc.collect()  # or the models of several matches could be held at once
        random.seed(seed)
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(seed)

    def act(self, turn: Struct) -> Any:
        agent = self._agent = self._agent or self._last_callable()
        observation, configuration = turn["view"]["observation"], turn["view"]["configuration"]
        observation.remainingOverageTime = _seconds(turn["bank_ms"])
        configuration.actTimeout = _seconds(turn["time_ms"])
        configuration["__raw_path__"] = str(self._file)
        wanted = agent.__code__.co_argcount if hasattr(agent, "__code__") else 2
        return agent(*(observation, configuration)[:wanted])

    def _last_callable(self) -> Callable[..., Any]:
        names: dict[str, Any] = {}
        exec(self._code, names)
        callables: list[Callable[..., Any]] = [value for value in names.values() if callable(value)]
        if not callables:
            sys.exit(f"{self._file.name} defines no function. Its last one must take the observation")
        return callables[-1]


class _SubmissionLoader(SourceFileLoader):
    @staticmethod
    @cache
    def source_to_code(data: bytes, path: str) -> CodeType:  # type: ignore[override]
        """Submissions name the folder that they have on Kaggle, to find their data or to see where they are."""
        folder = os.fsencode(Path(sys.argv[0]).parent)
        return compile(_FOLDER_ON_KAGGLE.sub(lambda _: folder, data), path, "exec", dont_inherit=True)


def _forget_modules() -> None:
    """The submission's own, but for compiled ones, and the game's, whose built-in agents keep state in globals."""
    loaders = {name: getattr(module, "__loader__", None) for name, module in list(sys.modules.items())}
    own = {name.partition(".")[0] for name, loader in loaders.items() if isinstance(loader, _SubmissionLoader)}
    for name, loader in loaders.items():
        is_own = name.partition(".")[0] in own and not isinstance(loader, ExtensionFileLoader)
        if is_own or name.startswith(f"{PACKAGE}.envs."):
            del sys.modules[name]


def _seconds(milliseconds: int) -> float:
    return milliseconds / 1000 if milliseconds % 1000 else milliseconds // 1000


def _reply(action: Any) -> str:
    """Kaggle refuses an action that is a NumPy integer, so that is sent as a text, which the game then names."""
    if not isinstance(action, dict | list | tuple | str | int | float | None):
        action = repr(action)
    return json.dumps({"action": action}, default=lambda each: each.tolist() if hasattr(each, "tolist") else repr(each))


def main() -> None:
    messages, sys.stdin = sys.stdin, io.StringIO()
    replies = os.fdopen(os.dup(1), "w", buffering=1, closefd=False)  # or a crash would seem to be a closed stdout
    os.dup2(2, 1)  # whatever the agent prints goes to its log
    defer_package()
    file = Path(sys.argv[1]).absolute()
    sys.argv[:2] = [str(file)]
    submission = Submission(file)
    gc.freeze()  # what is loaded by now stays, and need not be looked at after each match
    for line in messages:
        message = json.loads(line, object_pairs_hook=Struct)
        if message["type"] == "hello":
            replies.write('{"ready":true}\n')
        elif message["type"] == "match_start":
            submission.begin_match(message["seed"])
        elif message["type"] == "turn":
            replies.write(_reply(submission.act(message)) + "\n")


if __name__ == "__main__":
    main()
