"""Results of Scopa that were played in this process by functions, for reviewing."""

import json
import runpy
from pathlib import Path

from stored import SEED

from arena.adapters.scopa.packing import pack_deals
from arena.game.finding import find_game
from arena.scopa import Rules
from arena.sdk import play_match
from arena.search import rate_plays
from arena.store.records import Fixture, MatchRecord, Rotation, Settings
from arena.store.writer import Entry, open_writer

ROOT = Path(__file__).parents[1]


def policy(view):
    return next(iter(rate_plays(view)))


def script_of(path):
    return runpy.run_path(str(ROOT / path))


def store_players(folder, players, rules=None, pairs=1):
    """Each of the `players`, which are functions by name, meets the champion's policy."""
    rules = rules or Rules()
    game = find_game().with_options(rules.options()).record()
    settings = Settings(name="test", seed=SEED, protection="sandbox", game=game, rules=rules.options())
    entries = [Entry(name, "0" * 12, f"/entries/{name}.py", ()) for name in (*players, "policy")]
    with open_writer(Path(folder)) as writer:
        *bots, rival = writer.begin(settings, entries, new_schedule=True)
        rotations = []
        for bot in bots:
            for number in range(pairs):
                teams = players[bot.name], policy
                legs = [play_match(*each, seed=number, rules=rules) for each in (teams, teams[::-1])]
                records = [
                    MatchRecord((2, 1) if leg.winner else (1, 2), leg.score, leg.reason, pack_deals(leg.deals), ())
                    for leg in legs
                ]
                fixture = Fixture(len(rotations) + 1, (bot.id, rival.id), number, number + 1)
                rotations.append(Rotation(fixture, tuple(records), sum(len(leg.deals) for leg in legs), game.sides))
        writer.add(rotations, {})


def reviewed(command, folder, bot, *flags):
    return json.loads(command("review", folder, "--bot", bot, "--jobs", 1, "--format", "json", *flags).stdout)


def remarks_in(script):
    """Of a replay's file for the web viewer."""
    return json.loads(script.removeprefix("showReplay(").removesuffix(");\n"))["remarks"]
