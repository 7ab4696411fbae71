"""Finding a game by its name, its file or its folder."""

from __future__ import annotations

import hashlib
import os
from abc import ABC, abstractmethod
from functools import cache
from importlib.metadata import distribution, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.errors import InputError
from arena.game.errors import guarded
from arena.game.folder import MAIN_FILE, GameFolder, pack
from arena.game.game import Game
from arena.game.hosted import HostedGame, Parts
from arena.game.hosting import hosted
from arena.game.importing import import_file, import_folder
from arena.text import one_line, suggestion

DEFAULT_GAME = "scopa"
ENTRY_POINTS = "arena.games"
_OWN_DISTRIBUTION = "scopa-arena"


class GameFamily(ABC):
    """An entry point for many games, each named as in `openspiel:chess`."""

    title = ""
    """Whose games they are, for people."""

    @abstractmethod
    def load(self, name: str) -> HostedGame: ...

    @abstractmethod
    def names(self) -> list[str]:
        """Those that need no parameters. There are none if the library behind them is missing."""


def find_game(reference: str = DEFAULT_GAME, base: Path = Path()) -> HostedGame:
    """An installed game's name, `FAMILY:NAME`, or the path from `base` of a Python file, a folder or a folder's zip."""
    path = game_path(reference, base)
    if path is None:
        return installed_game(reference)
    try:
        if path.is_dir():
            return game_in_folder(pack(path), path.absolute())
        if path.suffix.lower() == ".zip":
            return game_in_folder(path.read_bytes(), path.absolute())
        return game_in_file(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read the game {error.filename or path}: {error.strerror}") from None


def game_path(reference: str, base: Path = Path()) -> Path | None:
    """Where a game's file or folder is, or None for a name. A folder named like an installed game needs ./NAME."""
    path = base / os.path.expanduser(reference.replace("\\", "/"))  # noqa: PTH111 - Path's raises on an unknown ~user
    if reference.lower().endswith((".py", ".zip")):
        return path
    name = reference.partition(":")[0]
    if not name or name.lower() in own_games() or name in installed_games():
        return None
    return path if "/" in reference or os.path.isdir(path) else None  # noqa: PTH112 - Path's raises on a long name


def installed_game(reference: str) -> HostedGame:
    """The game of an entry point. It never reads a path, so the name may come from a stranger's results."""
    name, colon, variant = reference.partition(":")
    own = own_games().get(name.lower())
    entry = own or installed_games().get(name)
    kind: Any = entry and guarded(reference, entry.load)
    if is_family(kind):
        game: HostedGame = kind().load(variant)
        return game
    if entry is None or colon:
        names = [f"{each}:NAME" if is_family(entry.load()) else each for each, entry in own_games().items()]
        hint = suggestion(reference, [*names, *installed_games().keys() - own_games().keys()])
        raise InputError(f"there is no game or folder called '{one_line(reference)}', and a file ends in .py; {hint}")
    version = "" if own else f"{entry.dist.name} {entry.dist.version}"
    return hosted(kind, entry.value, version).with_rules(name=entry.name)


def is_family(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, GameFamily)


def installed_games() -> dict[str, Any]:
    """The entry point of each game and family."""
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)} | own_games()


@cache
def own_games() -> dict[str, Any]:
    """Those that come with the arena. No other package can take their names."""
    return {entry.name: entry for entry in distribution(_OWN_DISTRIBUTION).entry_points.select(group=ENTRY_POINTS)}


def game_in_file(source: bytes, file: str) -> HostedGame:
    version = hashlib.sha256(source).hexdigest()[:12]
    return hosted(_game_class(import_file(source, file, version), file), file, version, source)


@cache  # so that a process unpacks it only once
def game_in_folder(packed: bytes, original: Path) -> HostedGame:
    folder = GameFolder(packed, str(original))
    kind = _game_class(import_folder(folder, original), str(original / MAIN_FILE))
    parts: Parts = getattr(kind, "arena_parts", Parts())
    own_bots = folder.house_bots()
    parts = parts._replace(
        house_bots={**parts.house_bots, **own_bots},
        quick_house_bots=tuple(dict.fromkeys((*parts.quick_house_bots, *own_bots))),
        starter=folder.starter(),
        rules_page=folder.rules_page(),
        folder=original,
    )
    return hosted(kind, str(original), folder.version(), packed, parts)


def _game_class(module: ModuleType, file: str) -> type[Game]:
    """The game that a module defines, or else imports from a file beside it. Its base classes do not count."""
    known = {each for each in vars(module).values() if isinstance(each, type) and issubclass(each, Game)}
    games = {each for each in known if each.__module__ == module.__name__}
    games = games or {each for each in known if each.__module__.startswith(f"{module.__package__}.")}
    games = {each for each in games if games.isdisjoint(each.__subclasses__())}
    if len(games) != 1:
        raise InputError(f"{file} must define one subclass of arena.game.Game, and defines {len(games)}")
    return games.pop()
