"""The games that `--game` can name."""

import json
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from arena import SCHEMA
from arena.errors import HostError, InputError
from arena.game.errors import guarded
from arena.game.finding import DEFAULT_GAME, find_game, installed_games, is_family
from arena.game.hosted import HostedGame
from arena.report.terminal import say
from arena.text import count

log = logging.getLogger(__name__)


def games_at_hand() -> list[HostedGame]:
    """The default first, and the families last."""
    single: list[HostedGame] = []
    of_families: list[HostedGame] = []
    for name, entry in sorted(installed_games().items(), key=lambda each: each[0] != DEFAULT_GAME):
        try:
            if is_family(kind := guarded(name, entry.load)):
                of_families += map(kind().load, kind().names())
            else:
                single.append(find_game(name))
        except (HostError, InputError) as error:
            log.warning("%s", error)
    return single + of_families


def print_games(games: Sequence[HostedGame]) -> None:
    brief = [game.name for game in games if game.name.startswith("openspiel:") and len(games) > 1]
    for game in games:
        if game.name not in brief:
            _print_game(game)
    if brief:
        say(f"{count(len(brief), 'game')} of OpenSpiel, each given as openspiel:NAME", "bold")
        say(", ".join(name.partition(":")[2] for name in brief))


def _print_game(game: HostedGame) -> None:
    opening = game.ready_to_play(None).opening
    facts = [count(len(game.sides), "seat")]
    if game.side_count != len(game.sides):
        facts.append(count(game.side_count, "side"))
    if game.is_simultaneous:
        facts.append("moves made at once")
    facts.append("with chance" if game.has_chance else "without chance")
    if game.is_ranked_by_score:
        facts.append("ranked by score")
    if opening:
        facts.append(f"a random opening of {count(opening, 'play')}")
    say(f"{game.name}: {game.title}, {', '.join(facts)}", "bold")
    say(f"  House bots: {', '.join(game.parts.house_bots)}")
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


def print_games_json(games: Sequence[HostedGame]) -> None:
    listed = [
        {
            "game": game.name,
            "title": game.title,
            "version": game.version,
            "seats": len(game.sides),
            "sides": game.sides,
            "is_simultaneous": game.is_simultaneous,
            "ranked_by": "score" if game.is_ranked_by_score else "place",
            "has_chance": game.has_chance,
            "house_bots": list(game.parts.house_bots),
            "options": game.option_values(),
            "presets": {preset: game.configured(preset, {}).option_values() for preset in game.presets},
        }
        for game in games
    ]
    print(json.dumps({"schema": SCHEMA, "games": listed}, indent=2), flush=True)
