"""Paths that bots must not read, such as the results and other people's entries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from pathlib import Path


class PrivatePaths:
    """A set of resolved paths. Each is listed under every folder above it, so that a look-up is quick in any field."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._all: set[Path] = set()
        self._within: defaultdict[Path, set[Path]] = defaultdict(set)
        self.add(paths)

    def add(self, paths: Iterable[Path]) -> None:
        for path in {path.resolve() for path in paths} - self._all:
            self._all.add(path)
            for folder in (path, *path.parents):
                self._within[folder].add(path)

    def within(self, folder: Path) -> Set[Path]:
        """Those that are `folder` or lie in it."""
        return self._within.get(folder.resolve(), frozenset())

    def __iter__(self) -> Iterator[Path]:
        return iter(self._all)
