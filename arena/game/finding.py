"""Finding a game by its name or its file."""

from __future__ import annotations

import hashlib
import importlib
import inspect
import logging
import sys
import types
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import HostError, InputError
from arena.game.errors import GameError, guarded
from arena.game.game import Game
from arena.game.records import GameRecord
from arena.game.rules import GameRules
from arena.game.values import make_settings_plain
from arena.text import one_line, suggestion

DEFAULT_GAME = "scopa"
ENTRY_POINTS = "arena.games"
_MAX_SEATS = 8
_FOR_AUTHORS = {*dir(GameRules), "title", "own_export_fields"} - {"new_match"}

log = logging.getLogger(__name__)


def find_game(reference: str = DEFAULT_GAME, base: Path = Path()) -> Game:
    """`scopa`, `openspiel:NAME`, the path of a Python file from `base`, or an installed game's name."""
    if reference.lower().endswith(".py"):
        path = base / Path(reference.replace("\\", "/")).expanduser()
        try:
            return game_in_source(path.read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"cannot read the game {path}: {error.strerror}") from None
    family, colon, variant = reference.partition(":")
    if family.lower() == "openspiel" or (family.lower() == DEFAULT_GAME and not colon):
        game: Game = importlib.import_module(f"arena.adapters.{family.lower()}").load(variant)
        return game
    installed = installed_games()
    if reference not in installed:
        hint = suggestion(reference, [DEFAULT_GAME, "openspiel:NAME", *installed])
        raise InputError(f"there is no game called '{one_line(reference)}', and a game's file ends in .py; {hint}")
    entry = installed[reference]
    game = instance_of(guarded(reference, entry.load), entry.value)
    game.name, game.version = reference, f"{entry.dist.name} {entry.dist.version}"
    return game


def openspiel_games() -> list[Game]:
    adapter = importlib.import_module("arena.adapters.openspiel")
    return [adapter.load(name) for name in adapter.playable_names()]


def installed_games() -> dict[str, Any]:
    from importlib.metadata import entry_points  # slow to import

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINTS)}


def game_in_source(source: bytes, file: str) -> Game:
    """The game that a file's text defines."""
    version = hashlib.sha256(source).hexdigest()[:12]
    module = types.ModuleType(f"arena_game_{version}")
    module.__file__ = file
    sys.modules[module.__name__] = module  # dataclasses look their module up there
    vars(module)["print"] = _print_to_stderr
    try:
        text = source.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8") from None
    try:
        guarded(file, lambda: exec(compile(text, file, "exec"), vars(module)))
    except GameError as error:
        missing = error.__cause__.name if isinstance(error.__cause__, ModuleNotFoundError) else None
        if missing and any(Path(file).parent.glob(f"{missing}*")):
            raise GameError(
                f"{error}\nA game given as a file is that file alone. For several, make a package"
            ) from None
        raise
    games = {each for each in vars(module).values() if isinstance(each, type) and each.__module__ == module.__name__}
    games = {each for each in games if issubclass(each, Game) and games.isdisjoint(each.__subclasses__())}
    if len(games) != 1:
        raise InputError(f"{file} must define one subclass of arena.game.Game, and defines {len(games)}")
    game = instance_of(games.pop(), file)
    game.version, game.source = version, source
    return game


def _print_to_stderr(*values: object, **options: Any) -> None:
    """A game's debugging output must not mix with the data on stdout."""
    options.setdefault("file", sys.stderr)
    print(*values, **options)


def instance_of(kind: object, origin: str) -> Game:
    """Raises `GameError` unless `kind` is a game's class with attributes that make sense."""
    if not (isinstance(kind, type) and issubclass(kind, Game)):
        raise GameError(f"{origin} is not a subclass of arena.game.Game")
    if taken := _taken_names(kind):
        raise GameError(f"the arena uses the name `{taken[0]}` itself: rename the one in {kind.__name__}")
    try:
        inspect.signature(kind).bind()
    except TypeError:
        raise GameError(f"the __init__ of {kind.__name__} gets no arguments: put its settings in `options`") from None
    game = guarded(kind.name, kind)
    guarded(kind.name, make_settings_plain, game)
    if not isinstance(game.sides, tuple | list) or set(game.sides) != {0, 1} or len(game.sides) > _MAX_SEATS:
        raise GameError(f"`sides` of {game.name} must give side 0 or 1 for each of 2 to {_MAX_SEATS} seats")
    guarded(game.name, lambda: msgspec.convert(msgspec.to_builtins(game.record()), GameRecord))
    if not all(isinstance(value, str | int | float) for value in game.options.values()):
        raise GameError(f"each option of {game.name} must be an int, a float, a bool or a str")
    for preset, options in game.presets.items():
        for option in sorted(options.keys() - game.options.keys() - game.option_values().keys()):
            raise GameError(f"the preset '{preset}' of {game.name} sets '{option}', which is not among its `options`")
    return game


def _taken_names(kind: type[Game]) -> list[str]:
    """An author's helper method must not replace one of the arena's by accident."""
    own = {name: value for base in kind.__mro__ if base not in Game.__mro__ for name, value in vars(base).items()}
    allowed = dir(Game) if kind.replaces_defaults else _FOR_AUTHORS
    shared = (name for name in own if hasattr(Game, name) and not name.startswith("__"))
    return [name for name in shared if name not in allowed or callable(own[name]) != callable(getattr(Game, name))]


def stored_game(record: GameRecord, options: Mapping[str, Any], opening: int) -> Game:
    """A folder's game as far as reading needs it. Only the arena's own code runs, whatever the folder names."""
    if record.name == DEFAULT_GAME and not record.version:
        return find_game().with_options(options).with_opening(opening)
    game = Game().with_options(options).with_opening(opening)
    game.name, game.version, game.title, game.sides = record.name, record.version, record.title, record.sides
    game.has_chance, game.max_lead, game.stakes_vary = record.has_chance, record.max_lead, record.stakes_vary
    game.source = b"" if record.is_file else None
    return game


def load_stored_game(record: GameRecord, options: Mapping[str, Any], opening: int, given: Game | None) -> Game:
    """A folder's game with its rules: the one `given`, or else the installed one of its name."""
    if given is None and (record.is_file or record.name.lower().endswith(".py")):
        raise InputError(
            f"these results are of {record.name}, which was given as a file: add --game FILE. "
            f"The folder keeps a copy, {record.copy_in('').name}, which is a program: use it if you trust the folder"
        )
    game = given or find_game(record.name)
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
        what = "file has the hash" if stored.is_file else "version is"
        return f"the game {stored.name}'s {what} {stored.version or 'built in'}, not {wanted.version or 'built in'}"
    return None


class SentGame(msgspec.Struct, frozen=True):
    """A game as it goes to another machine. A file goes along, and anything else must be installed there."""

    record: GameRecord
    options: dict[str, Any]
    opening: int
    source: bytes | None

    @classmethod
    def of(cls, game: Game) -> SentGame:
        return cls(game.record(), dict(game.options), game.opening, game.source)

    def load(self) -> Game:
        game = find_game(self.record.name) if self.source is None else game_in_source(self.source, self.record.name)
        if difference := game_difference(game.record(), self.record):
            raise HostError(f"it has another game: {difference}")
        return game.with_options(self.options).with_opening(self.opening)
