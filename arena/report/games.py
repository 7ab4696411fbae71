"""The games that `--game` can name."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from arena import SCHEMA
from arena.errors import HostError, InputError
from arena.game.errors import guarded
from arena.game.finding import DEFAULT_GAME, GameFamily, find_game, installed_games, is_family
from arena.game.hosted import HostedGame
from arena.report.terminal import say
from arena.text import count

log = logging.getLogger(__name__)


def games_at_hand() -> tuple[list[HostedGame], dict[str, GameFamily]]:
    """The single games, with the default first, and the families by their names."""
    single: list[HostedGame] = []
    families: dict[str, GameFamily] = {}
    for name, entry in sorted(installed_games().items(), key=lambda each: each[0] != DEFAULT_GAME):
        try:
            if is_family(kind := guarded(name, entry.load)):
                families[name] = kind()
            else:
                single.append(find_game(name))
        except (HostError, InputError) as error:
            log.warning("%s", error)
    return single, families


def print_games(games: Sequence[HostedGame], families: Mapping[str, GameFamily]) -> None:
    """Describe each game. A family's games are only named, so none of them is loaded."""
    for game in games:
        _print_game(game)
    for prefix, family in families.items():
        if names := family.names():
            say(f"{count(len(names), 'game')} of {family.title or prefix}, each given as {prefix}:NAME", "bold")
            say(", ".join(names) + "\n")


def _games_of(families: Mapping[str, GameFamily]) -> Iterator[HostedGame]:
    for family in families.values():
        try:
            yield from map(family.load, family.names())
        except (HostError, InputError) as error:
            log.warning("%s", error)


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


def print_games_json(games: Sequence[HostedGame], families: Mapping[str, GameFamily]) -> None:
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
        for game in (*games, *_games_of(families))
    ]
    print(json.dumps({"schema": SCHEMA, "games": listed}, indent=2), flush=True)
