"""Finding a game by its name, its file or its folder."""

from __future__ import annotations

import hashlib
import inspect
import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from arena.errors import HostError, InputError
from arena.game.errors import GameError, guarded
from arena.game.folder import MAIN_FILE, GameFolder, pack
from arena.game.game import Game, SimultaneousGame
from arena.game.hosted import HostedGame, Parts
from arena.game.importing import import_file, import_folder
from arena.game.records import GameRecord
from arena.game.traits import OPTIONAL_METHODS, has_method
from arena.game.values import make_settings_plain
from arena.text import one_line, suggestion

DEFAULT_GAME = "scopa"
ENTRY_POINTS = "arena.games"
_OWN_DISTRIBUTION = "scopa-arena"
_GAMES_LIMITS = {**dict.fromkeys(("move_time", "time_bank", "start_time"), (int, float)), "memory": (int,)}

log = logging.getLogger(__name__)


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
        return _installed_game(reference)
    try:
        if path.is_dir():
            return _game_in_folder(pack(path), path.absolute())
        if path.suffix.lower() == ".zip":
            return _game_in_folder(path.read_bytes(), path.absolute())
        return _game_in_file(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"cannot read the game {error.filename or path}: {error.strerror}") from None


def game_path(reference: str, base: Path = Path()) -> Path | None:
    """Where a game's file or folder is, or None for a name. A folder named like an installed game needs ./NAME."""
    path = base / os.path.expanduser(reference.replace("\\", "/"))  # noqa: PTH111 - Path's raises on an unknown ~user
    if reference.lower().endswith((".py", ".zip")):
        return path
    name = reference.partition(":")[0]
    if not name or name.lower() in _own_games() or name in installed_games():
        return None
    return path if "/" in reference or os.path.isdir(path) else None  # noqa: PTH112 - Path's raises on a long name


def _installed_game(reference: str) -> HostedGame:
    """The game of an entry point. It never reads a path, so the name may come from a stranger's results."""
    name, colon, variant = reference.partition(":")
    own = _own_games().get(name.lower())
    entry = own or installed_games().get(name)
    kind: Any = entry and guarded(reference, entry.load)
    if is_family(kind):
        game: HostedGame = kind().load(variant)
        return game
    if entry is None or colon:
        names = [f"{each}:NAME" if is_family(entry.load()) else each for each, entry in _own_games().items()]
        hint = suggestion(reference, [*names, *installed_games().keys() - _own_games().keys()])
        raise InputError(f"there is no game or folder called '{one_line(reference)}', and a file ends in .py; {hint}")
    version = "" if own else f"{entry.dist.name} {entry.dist.version}"
    return hosted(kind, entry.value, version).with_rules(name=entry.name)


def is_family(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, GameFamily)


def installed_games() -> dict[str, Any]:
    """The entry point of each game and family."""
    return {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)} | _own_games()


@cache
def _own_games() -> dict[str, Any]:
    """Those that come with the arena. No other package can take their names."""
    return {entry.name: entry for entry in distribution(_OWN_DISTRIBUTION).entry_points.select(group=ENTRY_POINTS)}


def _game_in_file(source: bytes, file: str) -> HostedGame:
    version = hashlib.sha256(source).hexdigest()[:12]
    return hosted(_game_class(import_file(source, file, version), file), file, version, source)


@cache  # so that a process unpacks it only once
def _game_in_folder(packed: bytes, original: Path) -> HostedGame:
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


def hosted(
    kind: object, origin: str, version: str = "", source: bytes | None = None, parts: Parts | None = None
) -> HostedGame:
    """The `HostedGame` of a game or its class. Raises `GameError` if its attributes make no sense."""
    rules = kind if isinstance(kind, Game) else _instance_of(kind, origin)
    guarded(rules.name, make_settings_plain, rules)
    if rules.ranked_by not in (None, "place", "score"):
        raise GameError(f'`ranked_by` of {rules.name} must be "place" or "score", not {rules.ranked_by!r}')
    game = guarded(rules.name, HostedGame, rules, version, source, 0, parts)
    guarded(game.name, lambda: msgspec.convert(msgspec.to_builtins(game.record()), GameRecord))
    if game.side_count == 1 and not game.is_ranked_by_score:
        raise GameError(f"{game.name} has one side, so it can only be ranked by score")
    if not all(isinstance(value, str | int | float) for value in game.options.values()):
        raise GameError(f"each option of {game.name} must be an int, a float, a bool or a str")
    for limit, value in rules.default_limits.items():
        if limit not in _GAMES_LIMITS or not isinstance(value, _GAMES_LIMITS[limit]) or value < 0:
            raise GameError(
                f"`default_limits` of {game.name} may give move_time, time_bank and start_time in seconds, and memory "
                f"in bytes, not {limit!r}: {value!r}"
            )
    for preset, options in game.presets.items():
        if unknown := options.keys() - game.options.keys() - game.option_values().keys():
            option = min(unknown)
            raise GameError(f"the preset '{preset}' of {game.name} sets '{option}', which is not among its `options`")
    return game


def _instance_of(kind: object, origin: str) -> Game:
    if not (isinstance(kind, type) and issubclass(kind, Game)):
        raise GameError(f"{origin} is not a subclass of arena.game.Game")
    for name, value in vars(Game).items():
        if not name.startswith("_") and callable(getattr(kind, name)) != callable(value):
            raise GameError(f"the arena uses the name `{name}` itself: rename the one in {kind.__name__}")
    for name, arguments in OPTIONAL_METHODS.items():
        if callable(getattr(kind, name, None)) and not has_method(kind, name):
            wanted = ", ".join(("self", *arguments))
            log.warning("The arena will not call %s of %s, because it is not %s(%s)", name, kind.name, name, wanted)
    try:
        inspect.signature(kind).bind()
    except TypeError:
        raise GameError(f"the __init__ of {kind.__name__} gets no arguments: put its settings in `options`") from None
    return guarded(kind.name, kind)


def stored_game(record: GameRecord, options: Mapping[str, Any], opening: int) -> HostedGame:
    """A folder's game as far as reading needs it. Only the arena's own code runs, whatever the folder names."""
    if record.name in _own_games() and not record.version:
        return _installed_game(record.name).with_options(options).with_opening(opening)
    rules = SimultaneousGame() if record.is_simultaneous else Game()
    for name in ("name", "title", "sides", "has_chance", "max_lead", "min_score", "stakes_vary", "ranked_by"):
        setattr(rules, name, getattr(record, name))
    rules.options = options
    parts = Parts(folder=record.copy_in("") if record.is_folder else None)
    return HostedGame(rules, record.version, b"" if record.is_file else None, opening, parts)


def load_stored_game(
    record: GameRecord, options: Mapping[str, Any], opening: int, given: HostedGame | None
) -> HostedGame:
    """A folder's game with its rules: the one `given`, or else the installed one of its name."""
    if given is None and (record.is_file or record.name.lower().endswith(".py")):
        raise InputError(
            f"these results are of {record.name}, which was given as a {record.form}: "
            f"add --game {record.form.upper()}. "
            f"They keep a copy, {record.copy_in('').name}, which is a program: use it if you trust them"
        )
    game = given or _installed_game(record.name)
    difference = game_difference(record, game.record())
    if game.name != record.name:
        raise InputError(f"these results are of another game: {difference}")
    if difference:  # a mended picture or a newer package must not lock the replays away
        log.warning("The game has changed since these matches were played: %s", difference)
    return game.with_options(options).with_opening(opening)


def game_difference(stored: GameRecord, wanted: GameRecord) -> str | None:
    if stored.name != wanted.name:
        return f"game is {stored.name}, not {wanted.name}"
    if stored.version != wanted.version:
        what = f"{stored.form} has the hash" if stored.is_file else "version is"
        return f"the game {stored.name}'s {what} {stored.version or 'built in'}, not {wanted.version or 'built in'}"
    return None


class SentGame(msgspec.Struct, frozen=True):
    """A game as it goes to another machine. A file or folder goes along, and anything else must be installed there."""

    record: GameRecord
    options: dict[str, Any]
    opening: int
    source: bytes | None
    is_repeatable: bool
    folder: str | None

    @classmethod
    def of(cls, game: HostedGame) -> SentGame:
        folder = str(game.parts.folder) if game.parts.folder else None
        return cls(game.record(), dict(game.options), game.opening, game.source, game.rules.is_repeatable, folder)

    def load(self) -> HostedGame:
        if self.source is None:
            game = _installed_game(self.record.name)
        elif self.folder is None:
            game = _game_in_file(self.source, self.record.name)
        else:
            game = _game_in_folder(self.source, Path(self.folder))
        if difference := game_difference(game.record(), self.record):
            raise HostError(f"it has another game: {difference}")
        return game.with_options(self.options).with_opening(self.opening).with_rules(is_repeatable=self.is_repeatable)
