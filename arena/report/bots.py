"""The bots that can be named on the command line."""

import ast
import json
from typing import Literal, NamedTuple

from arena import SCHEMA
from arena.entrants.house import HOUSE_BOTS, HOUSE_NUMBERS
from arena.entrants.sources import Source, find_bot, path_source
from arena.entrants.submissions import origin_of, submitted_bots, versions_of
from arena.entrants.workspace import Workspace
from arena.report.terminal import say, show_table


class Listed(NamedTuple):
    bot: str
    kind: Literal["house", "submitted"]
    version: str
    """The hash that results show."""
    versions: list[int]
    origin: str | None
    about: str | None
    """What a house bot does, or why a submitted one is no bot."""


def list_bots() -> list[Listed]:
    with Workspace(confined=False) as workspace:  # nothing is started
        house = [_house(workspace, find_bot(name)) for name in HOUSE_BOTS]
        submitted = [path_source(path, from_pattern=True) for path in submitted_bots().values()]
        return house + [_submitted(workspace, source) for source in submitted]


def _house(workspace: Workspace, source: Source) -> Listed:
    about = ast.get_docstring(ast.parse(source.path.read_bytes())) or ""
    name, version = source.default_name, workspace.enter(source).version
    return Listed(name, "house", version, [HOUSE_NUMBERS[name]], None, about.partition(".")[0])


def _submitted(workspace: Workspace, source: Source) -> Listed:
    entrant = workspace.enter(source)
    name = entrant.name
    return Listed(name, "submitted", entrant.version, list(versions_of(name)), origin_of(name), entrant.defect)


def print_bots(bots: list[Listed]) -> None:
    house = [(bot.bot, bot.version, _numbers(bot.versions), bot.about) for bot in bots if bot.kind == "house"]
    show_table(("House bot", "Version", "Kept", "How it plays"), house, text=("House bot", "Kept", "How it plays"))
    submitted = [
        (bot.bot, bot.version, _numbers(bot.versions), bot.about or bot.origin or "copied in by hand")
        for bot in bots
        if bot.kind == "submitted"
    ]
    say()
    if submitted:
        show_table(("Submitted bot", "Version", "Kept", "From"), submitted, text=("Submitted bot", "Kept", "From"))
    else:
        say("No bot is submitted in this folder yet: `arena new NAME` writes one, and `arena submit` enters it.")


def _numbers(versions: list[int]) -> str:
    if len(versions) > 3 and versions[-1] - versions[0] == len(versions) - 1:
        return f"@{versions[0]} to @{versions[-1]}"
    return " ".join(f"@{number}" for number in versions)


def print_bots_json(bots: list[Listed]) -> None:
    print(json.dumps({"schema": SCHEMA, "bots": [bot._asdict() for bot in bots]}, indent=2), flush=True)
