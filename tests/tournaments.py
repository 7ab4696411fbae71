"""Small real tournaments, played in this process's own workers."""

import json

from msgspec.structs import replace
from tables import ONE_DEAL, TRIVIAL_BOT

from arena.entrants.sources import find_bot
from arena.errors import InputError
from arena.results.export import match_lines
from arena.store.reader import Database
from arena.tournament.config import Config
from arena.tournament.run import run_tournament


def named(name, reference=TRIVIAL_BOT, *args):
    return replace(find_bot(str(reference)), name=name, args=args)


def field(size):
    return [named(f"bot{number:02}") for number in range(size)]


def run(folder, bots, *, trust_bots=False, cluster=None, **settings):
    """Play, and return the export."""
    settings = {"seed": "7", "matches": 2, "jobs": 1, "game": ONE_DEAL} | settings
    run_tournament(Config(bots=tuple(bots), **settings), folder, trust_bots=trust_bots, cluster=cluster)
    return exported(folder)


def match_objects(database):
    return map(json.loads, match_lines(database))


def exported(folder):
    with Database.open(folder) as database:
        return list(match_objects(database))


def stored_pairs(folder):
    """How many so far, in a tournament that may still be starting."""
    try:
        with Database.open(folder) as database:
            return database.rotation_count()
    except InputError:
        return 0
