"""The games that `--game` can name."""

import json
import logging
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from arena import SCHEMA
from arena.errors import HostError, InputError
from arena.game import Game
from arena.game.finding import DEFAULT_GAME, find_game, installed_games, openspiel_games
from arena.report.terminal import say
from arena.text import count

log = logging.getLogger(__name__)


def games_at_hand() -> list[Game]:
    found = []
    for name in (DEFAULT_GAME, *installed_games()):
        try:
            found.append(find_game(name))
        except (HostError, InputError) as error:
            log.warning("%s", error)
    return found + (openspiel_games() if find_spec("pyspiel") else [])


def print_games(games: Sequence[Game]) -> None:
    brief = [game.name for game in games if game.name.startswith("openspiel:") and len(games) > 1]
    for game in games:
        if game.name not in brief:
            _print_game(game)
    if brief:
        say(f"{count(len(brief), 'game')} of OpenSpiel, each given as openspiel:NAME", "bold")
        say(", ".join(name.partition(":")[2] for name in brief))


def _print_game(game: Game) -> None:
    opening = game.usual_opening()
    facts = [count(len(game.sides), "seat"), "with chance" if game.has_chance else "without chance"]
    facts += [f"a random opening of {count(opening, 'play')}"] * bool(opening)
    say(f"{game.name}: {game.title}, {', '.join(facts)}", "bold")
    say(f"  House bots: {', '.join(game.house_bots)}")
    defaults = game.option_values()
    if defaults:
        say(f"  Options: {_shown(defaults)}")
    for preset in game.presets:
        chosen = game.configured(preset, {}).option_values()
        changes = {option: value for option, value in chosen.items() if value != defaults[option]}
        say(f"  --rules {preset}: {_shown(changes) or 'the default'}")
    say()


def _shown(options: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{option}={value if isinstance(value, str) else json.dumps(value)}" for option, value in options.items()
    )


def print_games_json(games: Sequence[Game]) -> None:
    listed = [
        {
            "game": game.name,
            "title": game.title,
            "version": game.version,
            "seats": len(game.sides),
            "has_chance": game.has_chance,
            "house_bots": list(game.house_bots),
            "options": game.option_values(),
            "presets": {preset: game.configured(preset, {}).option_values() for preset in game.presets},
        }
        for game in games
    ]
    print(json.dumps({"schema": SCHEMA, "games": listed}, indent=2), flush=True)
