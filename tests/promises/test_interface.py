"""Every command, flag, column and Python name of a release. interface.txt only ever gains lines."""

import importlib
import inspect
import json
from pathlib import Path

import click
from stored import store

from arena.cli.main import main
from arena.game import Game, Outcome
from arena.results import Results
from arena.scopa import Match
from arena.scopa.dealing import layouts
from arena.scopa.wire import WireMatch
from arena.sdk import Rules, play_match

TABLES = "standings history head_to_head partners aliases points think_times faults fault_counts matches deals plays"
MODULES = {
    "arena.sdk": None,
    "arena.scopa": None,
    "arena.search": None,
    "arena.game": None,
    "arena.api": None,
    "arena.results": None,
    "arena.report.charts": ["save_chart"],
    "arena.errors": ["InputError", "HostError"],
}
INTERNAL = {"named_bots", "ranking", "table_bits", "hand_bits", "pile_bits", "moves", "fields"}


def commands():
    for name in main.list_commands(click.Context(main)):
        for index, parameter in enumerate(main.get_command(click.Context(main), name).params):
            for flag in parameter.opts if isinstance(parameter, click.Option) else [f"argument {index}"]:
                yield from (
                    f"arena {name} {flag} {choice}".strip() for choice in getattr(parameter.type, "choices", [""])
                )
        yield f"arena {name}"


def python_names():
    match = play_match(*[lambda view: view.legal[0]] * 2, rules=Rules(target=1))
    instances = {"Match": match, "GameState": match.state, "Game": Game, "Outcome": Outcome}
    for module_name, names in MODULES.items():
        module = importlib.import_module(module_name)
        for name in names or module.__all__:
            value, path = getattr(module, name), f"{module_name}.{name}"
            yield path
            if inspect.isfunction(value):
                yield from (
                    f"{path} argument {index} {each}" for index, each in enumerate(inspect.signature(value).parameters)
                )
            elif inspect.isclass(value) and value.__module__.startswith(module_name):
                members = {
                    member for member in (*vars(value), *dir(instances.get(name))) if not member.startswith("_")
                } - INTERNAL
                yield from (f"{path}.{member}" for member in members if (name, member) != ("Results", "table"))


def columns(folder):
    store(folder, {"a": 1, "b": 0}, pairs=0)
    with Results(folder) as results:
        for table in TABLES.split():
            yield from (f"column {table}.{column}" for column in getattr(results, table)().columns)


def test_nothing_released_has_gone(tmp_path):
    released = Path(__file__).with_name("interface.txt").read_text().splitlines()
    assert sorted(set(released) - {*commands(), *python_names(), *columns(tmp_path)}) == []
    assert len(released) > 400


def test_a_legal_play_of_scopa_has_no_other_field():
    """The SDK of release 1.0, which a bot may carry a copy of, reads any digit in an entry as a card."""
    wire = WireMatch(Match(Rules(), layouts(b"", Rules())), [0] * 4)
    while wire.seat >= 0:
        legal = json.loads(wire.turn(1, 0).splitlines()[-1])["legal"]
        assert {tuple(play) for play in legal} == {("card", "take")}
        wire.reply(json.dumps(legal[0]).encode())
