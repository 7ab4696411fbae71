"""What a report keeps to itself unless the organiser asks: the seed, the host's paths and the bots' logs."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from arena.results.privacy import PathHider
from arena.store.reader import Database
from arena.text import printable


class Privacy:
    def __init__(self, database: Database, include: Collection[str]) -> None:
        self.seed = database.settings.seed if "seed" in include else None
        self.shows_paths = "paths" in include
        self.shows_logs = "logs" in include
        self._paths = PathHider(database.bots.values(), database.folder.absolute(), Path.home())

    def clean(self, text: str) -> str:
        """A message or log as it may be published: of each path, only the file's name is left."""
        return printable(text if self.shows_paths else self._paths.hide(text))
