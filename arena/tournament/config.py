"""A tournament as the user asks for it: the file, the flags and the defaults."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.entrants.manifest import command_words
from arena.entrants.remembered import game_of_named, game_of_submitted
from arena.entrants.roster import expanded_by_shell, without_strays
from arena.entrants.sources import Source, find_bots, other_game_of, path_source, quick_house_bots
from arena.entrants.submissions import submitted_bots
from arena.errors import InputError
from arena.game.errors import watching_for_hangs
from arena.game.finding import DEFAULT_GAME, find_game
from arena.game.hosted import HostedGame
from arena.game.reloading import game_difference
from arena.referee.limits import Limits
from arena.store.records import Settings
from arena.text import one_line, slug
from arena.tournament import values
from arena.tournament.granting import GRANT_KEYS, read_at_once, read_grant
from arena.tournament.schedulers.catalogue import FORMATS
from arena.units import parse_choice
from arena.yamlfile import Value, read_yaml, value_of

USUAL_MATCHES = 20
MAX_BOTS = 10_000
MAX_MIXED_BOTS = 2000
"""Mixed partners seat each two bots together, and that whole schedule is held in memory."""
_MAX_FILE_SIZE = 2 << 20
_PLAIN_KEYS = ("name", "matches", "seed", "jobs", "rounds", "opening")
FILE_KEYS = (*_PLAIN_KEYS, "format", "partners", "limits", "challengers", "bots", "game", "rules", "packages")
BOT_KEYS = ("bot", "name", "args", *GRANT_KEYS)

log = logging.getLogger(__name__)


class Config(Struct, frozen=True, kw_only=True):
    """All that is needed to play a tournament. docs/tournament-file.md describes the fields that a file can set."""

    bots: tuple[Source, ...]
    name: str | None = None
    file: Path | None = None
    format: str = "round-robin"
    partners: str = "same"
    matches: int = USUAL_MATCHES
    game: HostedGame = msgspec.field(default_factory=find_game)
    opening: int | None = None
    """None leaves it to the game."""
    limits: Limits = Limits()
    chosen_limits: tuple[str, ...] | None = None
    """Those that the user set. The others follow the game, unless this is None."""
    seed: str | None = None
    jobs: int | None = None
    challengers: tuple[str, ...] = ()
    one_challenger_at_a_time: bool = False
    """For a gauntlet with more challengers than a worker keeps running, which would start each for every rotation."""
    rounds: int | None = None
    retry_benched: bool = False
    final_of: Settings | None = None
    """The ladder whose final this is."""
    duel_folder: str | None = None
    """The name of its folder, if it is a duel."""

    @property
    def title(self) -> str | None:
        """The name that the user gave it, or else its file's."""
        return self.name or (self.file.stem if self.file else None)

    @property
    def game_identity(self) -> list[object]:
        """What tells this game from another in a folder's name. For Scopa it is just the options, as it always was."""
        game = self.game
        which = [] if game.name == DEFAULT_GAME and not game.version else [game.name, game.version]
        return [*game.options.values(), *which, *([game.opening] if game.opening else [])]

    @property
    def folder(self) -> Path:
        """The default results folder. It is named after the title, or else after the bots and the game."""
        identity = json.dumps([sorted((bot.origin, bot.args) for bot in self.bots), self.game_identity])
        names = sorted(slug(bot.default_name)[:12] for bot in self.bots)
        field = "-".join(names) if len(names) <= 3 else f"{len(names)}-bots"
        made_up = f"{field}-{hashlib.sha256(identity.encode()).hexdigest()[:6]}"
        return Path("results", slug(self.duel_folder or self.title or made_up))


def config_for(arguments: Sequence[str | Mapping[str, Any]], **flags: Any) -> Config:
    """Read `arena run`'s arguments: a tournament file, some bots, or nothing for the quick and submitted ones.

    A program may give a bot as a dictionary, with the keys of an item of a file's `bots`.
    """
    texts = [each for each in arguments if isinstance(each, str)]
    expanded = expanded_by_shell(texts)
    files = [each for each in texts if each.lower().endswith((".yaml", ".yml")) and each not in expanded]
    if files and len(arguments) > 1:
        raise InputError(f"give either one tournament file or bots, not both: list the bots in {files[0]}")
    if files:
        return with_flags(load_config(Path(files[0]), flags.get("game")), **flags)
    named = [each if isinstance(each, str) else str(each.get("bot", "")) for each in arguments]
    reference = flags.pop("game", None) or (game_of_named(named) if arguments else game_of_submitted())
    config = config_from_flags(game=reference, **flags)
    if arguments:
        bots = [bot for each in arguments for bot in _argument(each, expanded, config.game)]
    else:
        submitted = [path_source(path, from_pattern=True) for path in submitted_bots().values()]
        bots = [*quick_house_bots(config.game), *_without_other_games(submitted, config.game)]
    return replace(config, bots=tuple(without_strays(bots)))


def _argument(argument: str | Mapping[str, Any], expanded: Collection[str], game: HostedGame) -> list[Source]:
    if not isinstance(argument, str):
        return _bot_entry(value_of(values.with_units(argument), "bots"), Path(), game)
    bots = _matching(argument, Path(), game)
    return [replace(bot, from_pattern=True) for bot in bots] if argument in expanded else bots


def config_from_flags(**flags: Any) -> Config:
    """A configuration from the flags alone, with no bots yet."""
    game = find_game(str(flags.pop("game", None) or DEFAULT_GAME))
    return with_flags(Config(bots=(), game=game, chosen_limits=()), **flags)


def with_flags(config: Config, **flags: Any) -> Config:
    """Override the fields and limits whose flag was given."""
    given = values.parse_flags(flags)
    limits = {name: given.pop(name) for name in (*values.LIMITS, "packages") if name in given}
    reference, preset, target, option = (given.pop(name, None) for name in ("game", "rules", "target", "option"))
    game = _chosen_game(config.game, reference, preset, target, option, given.get("opening", config.opening))
    if config.chosen_limits is not None:
        given["chosen_limits"] = chosen = (*config.chosen_limits, *limits)
        limits |= {name: value for name, value in game.rules.default_limits.items() if name not in chosen}
    config = replace(config, **given, game=game, limits=replace(config.limits, **limits))
    return replace(config, matches=whole_rotations(config.matches, game, is_chosen=config.matches != USUAL_MATCHES))


def whole_rotations(matches: int, game: HostedGame, *, is_chosen: bool = True) -> int:
    rounded = matches + -matches % game.side_count
    if rounded != matches and is_chosen:
        log.warning(
            "Every bot takes each of %d sides, so matches: %d is rounded up to %d", game.side_count, matches, rounded
        )
    return rounded


def _chosen_game(
    game: HostedGame, reference: Any, preset: Any, target: Any, option: Any, opening: int | None
) -> HostedGame:
    """The game as the flags change it. A file's `rules` are for its own game, and go if a flag names another."""
    if reference is not None:
        named = find_game(str(reference))
        game = named if game_difference(game.record(), named.record()) else game
    pairs = option.items() if isinstance(option, Mapping) else [text.partition("=")[::2] for text in _listed(option)]
    options = {key.strip(): str(value).strip() for key, value in pairs}
    try:
        game = game.configured(preset, options if target is None else options | {"target": str(target)})
        with watching_for_hangs():
            return game.ready_to_play(opening)
    except ValueError as error:
        raise InputError(f"rules: {error}") from None


def _listed(texts: str | Sequence[str] | None) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts or ()


def load_config(file: Path, game_flag: object = None) -> Config:
    document = read_yaml(file, str(file), _MAX_FILE_SIZE)
    fields = document.fields(FILE_KEYS)
    if "bots" not in fields:
        raise document.error("the key 'bots' is missing")
    return config_of(fields, file, game_flag)


def config_of(given: Mapping[str, Value], file: Path, game_flag: object = None) -> Config:
    """Read those of a file's fields that are among `FILE_KEYS`. Its bots are for `game_flag`, if there is one."""
    fields = {key: value for key, value in given.items() if key in FILE_KEYS}
    game = _game(fields.pop("game"), file.parent) if "game" in fields else find_game()
    game = _rules(fields.pop("rules"), game) if "rules" in fields else game
    packages = _setting("packages", fields.pop("packages")) if "packages" in fields else True
    readers: dict[str, Callable[[Value], Any]] = {
        **{key: partial(_setting, key) for key in _PLAIN_KEYS},
        "format": partial(_choice, FORMATS),
        "partners": partial(_choice, ("same", "mixed")),
        "limits": lambda value: Limits(**_options(value.fields(values.LIMITS), values.LIMITS)),
        "challengers": lambda value: tuple(item.parsed(values.parse_name) for item in value.items(MAX_BOTS)),
        "bots": partial(_bots, file.parent, find_game(str(game_flag)) if game_flag else game),
    }
    config = replace(Config(bots=(), file=file, game=game), **{key: readers[key](fields[key]) for key in fields})
    config = replace(config, limits=replace(config.limits, packages=packages))
    config = replace(config, chosen_limits=tuple(fields["limits"].fields(values.LIMITS)) if "limits" in fields else ())
    for key, only_format in (("rounds", "swiss"), ("challengers", "gauntlet")):
        if key in fields and config.format != only_format:
            raise fields[key].error(f"this is for `format: {only_format}` only")
    if config.partners == "mixed" and config.format != "round-robin":
        raise fields["partners"].error("mixed partners need `format: round-robin`")
    return config


def _setting(key: str, value: Value) -> Any:
    return value.parsed(values.SETTINGS[key])


def _choice(valid: Collection[str], value: Value) -> str:
    return value.parsed(partial(parse_choice, valid))


def _options(fields: dict[str, Value], parsers: dict[str, Callable[[str], Any]]) -> dict[str, Any]:
    return {key: value.parsed(parsers[key]) for key, value in fields.items()}


def _game(value: Value, base: Path) -> HostedGame:
    reference = value.text()
    try:
        return find_game(reference.strip(), base)
    except InputError as error:
        raise value.error(str(error)) from None


def _rules(value: Value, game: HostedGame) -> HostedGame:
    if not value.is_mapping:
        return value.parsed(lambda preset: game.configured(preset, {}))
    if not game.option_values():
        raise value.error(f"{game.name} has no options")
    fields = value.fields(["preset", *game.option_values()])
    if "preset" in fields:
        game = _rules(fields.pop("preset"), game)
    options = {key: field.parsed(partial(game.parse_option, key)) for key, field in fields.items()}
    try:
        return game.with_options({**game.options, **options})
    except ValueError as error:
        raise value.error(str(error)) from None


def _bots(base: Path, game: HostedGame, value: Value) -> tuple[Source, ...]:
    return tuple(without_strays([bot for item in value.items(MAX_BOTS) for bot in _bot_entry(item, base, game)]))


def _bot_entry(item: Value, base: Path, game: HostedGame) -> list[Source]:
    fields = item.fields(BOT_KEYS) if item.is_mapping else {"bot": item}
    if "bot" not in fields:
        raise item.error("the key 'bot' is missing: a house bot's name, a submitted bot's name or a path")
    reference = fields["bot"].text()
    args = command_words(fields["args"]) if "args" in fields else ()
    name = fields["name"].parsed(values.parse_name) if "name" in fields else None
    grant = read_grant(fields)
    at_once = read_at_once(fields, grant)
    try:
        bots = _matching(reference, base, game)
    except InputError as error:
        raise fields["bot"].error(str(error)) from None
    if name and len(bots) > 1:
        raise fields["name"].error(f"{len(bots)} bots match {reference}, and they cannot share one name")
    return [replace(bot, args=bot.args + args, name=name, grant=grant, at_once=at_once) for bot in bots]


def _matching(reference: str, base: Path, game: HostedGame) -> list[Source]:
    bots = find_bots(reference, base, game)
    if not bots:
        log.warning("Nothing matches %s", base / reference)
    return _without_other_games(bots, game)


def _without_other_games(bots: list[Source], game: HostedGame) -> list[Source]:
    """Leave out other games' bots that a pattern caught. A bot that was named stays, to be refused by its name."""
    others = [bot for bot in bots if bot.from_pattern and other_game_of(bot, game)]
    if others:
        names = one_line(", ".join(bot.default_name for bot in others), 200)
        log.warning("Left out, as submitted for another game than %s: %s", game.name, names)
    return [bot for bot in bots if bot not in others]
