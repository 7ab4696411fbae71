"""Which files of a results folder are secret. The folder itself stays open, for the charts and the report in it."""

from pathlib import Path

from arena.files.permissions import matching, tighten
from arena.store.opening import FILE_NAME

LOCK = ".lock"
SECRETS = (FILE_NAME, f"{FILE_NAME}-*", "arena.log", "logs", "reviews", "game-*.py", "game-*.zip", LOCK)
"""As glob patterns."""


def tighten_results(folder: Path) -> None:
    """Close the secrets that an earlier release, or a copy, left readable."""
    tighten(matching(folder, SECRETS))


def tighten_before_publishing(folder: Path, published: Path) -> None:
    """Whoever is sent to a chart or a report inside a results folder must find nothing else to read there."""
    if published.resolve().is_relative_to(folder.resolve()) and (folder / FILE_NAME).exists():
        tighten_results(folder)
