"""kaggle-environments itself, which is an optional extra."""

import importlib
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from arena.adapters.kaggle.runner import PACKAGE, defer_package
from arena.errors import HostError, needs_extra


def is_installed() -> bool:
    return find_spec(PACKAGE) is not None


def library_version() -> str:
    return f"kaggle-environments {version(PACKAGE)}"


def library(module: str) -> Any:
    """One of the package's modules, such as `core`."""
    defer_package()
    try:
        importlib.import_module(PACKAGE)
        return importlib.import_module(f"{PACKAGE}.{module}")
    except ModuleNotFoundError as error:
        raise HostError(f"{error}, and {needs_extra('a game of Kaggle', 'kaggle')}") from None
