"""The bots that can be named on the command line."""

import ast
import json
import logging
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from arena import SCHEMA
from arena.entrants.remembered import game_of_submitted
from arena.entrants.sources import Source, find_bot, path_source
from arena.entrants.submissions import details_of, game_of, origin_of, submitted_bots, versions_of
from arena.entrants.workspace import Workspace
from arena.errors import HostError, InputError
from arena.game.finding import DEFAULT_GAME, find_game
from arena.game.hosted import HostedGame
from arena.report.terminal import say, show_table
from arena.text import one_line

log = logging.getLogger(__name__)


class Listed(NamedTuple):
    bot: str
    kind: Literal["house", "submitted"]
    version: str
    """The hash that results show."""
    versions: list[int]
    origin: str | None
    about: str | None
    """What a house bot does, or why a submitted one is no bot."""
    game: str | None
    """None for a bot that does not remember one, and may play any."""
    history: Sequence[dict[str, Any]] = ()
    """The number, arguments, date and note of each version of a submitted bot."""


def list_bots(reference: str | None) -> list[Listed]:
    """The house bots are those of the game that `reference` names, or else that `arena run` would play."""
    game = find_game(reference) if reference else _usual_game()
    with Workspace(confined=False) as workspace:  # nothing is started
        house = [_house(workspace, name, game) for name in game.parts.house_bots]
        submitted = [path_source(path, from_pattern=True) for path in submitted_bots().values()]
        return house + [_submitted(workspace, source) for source in submitted]


def _usual_game() -> HostedGame:
    try:
        return find_game(game_of_submitted() or DEFAULT_GAME)
    except (InputError, HostError) as error:
        log.warning("The house bots shown are %s's, because %s", DEFAULT_GAME, error)
        return find_game()


def _house(workspace: Workspace, name: str, game: HostedGame) -> Listed:
    bot, version = game.parts.house_bots[name], workspace.enter(find_bot(name, game=game)).version
    return Listed(name, "house", version, [bot.number], None, _first_sentence(bot.path), game.name)


def _first_sentence(script: Path) -> str:
    """Of its docstring. A house bot may also be a folder, or a script with a mistake in it."""
    try:
        return " ".join((ast.get_docstring(ast.parse(script.read_bytes())) or "").partition(".")[0].split())
    except (OSError, SyntaxError, ValueError):
        return ""


def _submitted(workspace: Workspace, source: Source) -> Listed:
    entrant = workspace.enter(source, max_size=sys.maxsize)  # it may have been submitted under a higher limit
    game = game_of(source.path)
    name, played = entrant.name, game.name if game else None
    versions = versions_of(name)
    history = [{"number": number, **msgspec.to_builtins(details_of(path))} for number, path in versions.items()]
    return Listed(name, "submitted", entrant.version, list(versions), origin_of(name), entrant.defect, played, history)


def print_bots(bots: list[Listed]) -> None:
    house = [(bot.bot, bot.version, _numbers(bot.versions), bot.about) for bot in bots if bot.kind == "house"]
    show_table(("House bot", "Version", "Kept", "How it plays"), house, text=("House bot", "Kept", "How it plays"))
    submitted = [
        (
            bot.bot,
            bot.version,
            _numbers(bot.versions),
            bot.game or "any",
            bot.about or bot.origin or "copied in by hand",
        )
        for bot in bots
        if bot.kind == "submitted"
    ]
    say()
    if submitted:
        headings = ("Submitted bot", "Version", "Kept", "Game", "From")
        show_table(headings, submitted, text=("Submitted bot", "Kept", "Game", "From"))
        _print_histories(bots)
    else:
        say("No bot is submitted in this folder yet: `arena new NAME` writes one, and `arena submit` enters it.")


def _print_histories(bots: list[Listed]) -> None:
    """Of the bots that have more to tell than their dates."""
    rows = [
        (
            f"{bot.bot}@{each['number']}",
            (each["date"] or "")[:10],
            shlex.join(each["args"]),
            one_line(each["note"] or ""),
        )
        for bot in bots
        if any(each["args"] or each["note"] for each in bot.history)
        for each in bot.history
    ]
    if rows:
        say()
        headings = ("Version", "Date", "Arguments", "Note")
        show_table(headings, rows, text=headings)


def _numbers(versions: list[int]) -> str:
    if len(versions) > 3 and versions[-1] - versions[0] == len(versions) - 1:
        return f"@{versions[0]} to @{versions[-1]}"
    return " ".join(f"@{number}" for number in versions)


def print_bots_json(bots: list[Listed]) -> None:
    print(json.dumps({"schema": SCHEMA, "bots": [bot._asdict() for bot in bots]}, indent=2), flush=True)
