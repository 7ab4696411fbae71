"""Every command, flag, key, route, field and Python name of a release. interface.txt only ever gains lines."""

import importlib
import inspect
import json
import re
import zipfile
from importlib.metadata import metadata
from pathlib import Path

import click
from classes.gradebooks import read_gradebook
from flask import Flask
from stored import store

from arena import api
from arena.cli.main import main
from arena.entrants.house import HOUSE_BOTS, house_versions
from arena.game import Game, Outcome
from arena.game.finding import ENTRY_POINTS, find_game
from arena.results import Results
from arena.scopa import Match
from arena.scopa.dealing import layouts
from arena.scopa.wire import WireMatch
from arena.sdk import Rules, play_match
from arena.server import contest
from arena.server.routes import accounts, public
from arena.server.routes import api as api_routes
from arena.tournament.config import FILE_KEYS
from arena.tournament.schedulers.catalogue import FORMATS
from arena.tournament.values import LIMITS

FORMAT_2 = Path(__file__).with_name("format_2")
RELEASED = Path(__file__).with_name("interface.txt").read_text().splitlines()
TABLES = "standings history head_to_head partners aliases points think_times faults fault_counts matches deals plays"
MODULES = {
    "arena.sdk": None,
    "arena.scopa": None,
    "arena.search": None,
    "arena.game": None,
    "arena.api": None,
    "arena.env": None,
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


def settings():
    yield from (f"key {key}" for key in FILE_KEYS)
    yield from (f"key limits.{key}" for key in LIMITS)
    yield from (f"key rules.{key}" for key in find_game().option_values())
    yield from (f"preset {name}" for name in find_game().presets)
    yield from (f"format {name}" for name in FORMATS)
    yield from (f"house bot {name}@{number}" for name in HOUSE_BOTS for number in house_versions(name))
    yield from (f"keyword {name}" for name in api._FLAGS)
    yield from (f"contest key {key}" for key in contest._READERS)
    for section in (contest.Quota, contest.Tables, contest.Final):
        yield from (f"contest key {section.__name__.lower()}.{key}" for key in section.__struct_fields__)
    yield f"entry points {ENTRY_POINTS}"
    yield from (f"extra {name}" for name in metadata("scopa-arena").get_all("Provides-Extra") if name != "dev")


def routes():
    """Those for programs, and the addresses that people have been given."""
    site = Flask("site", static_folder=None)
    for module in (accounts, api_routes, public):
        site.register_blueprint(module.routes)
    for rule in site.url_map.iter_rules():
        if rule.rule.startswith(("/api/", "/healthz", "/signin")):
            yield from (f"route {method} {rule.rule}" for method in rule.methods - {"HEAD", "OPTIONS"})


def keys_in(value, path):
    for item in value if isinstance(value, list) else ():
        yield from keys_in(item, path)
    for key, item in value.items() if isinstance(value, dict) else ():
        yield f"{path}.{key}"
        yield from keys_in(item, f"{path}.{key}")


def fields(command):
    """Of everything that a command prints or writes for a program."""
    for name in ("stock", "draws"):
        zipfile.ZipFile(FORMAT_2 / f"{name}.zip").extractall(name)
        exported = keys_in(list(map(json.loads, command("export", name).stdout.splitlines())), "field export")
        yield from (field for field in exported if ".play." not in field)  # those are the game's own
        for table in ("matches", "plays"):
            headings = command("export", name, "--table", table).stdout.partition("\n")[0]
            yield from (f"column {table}.{column}" for column in headings.split(","))
    for name, *arguments in (
        ("standings", "stock", "--anchor", "greedy=1500"),
        ("bots",),
        ("games", "scopa", "--matches", 1),
        ("duel", "greedy", "random", "--seed", 1, "--target", 1, "--matches", 2, "--jobs", 1),
        ("import", FORMAT_2 / "download.zip", "--out", "entries"),
    ):
        printed = keys_in(json.loads(command(name, *arguments, "--format", "json").stdout), f"field {name}")
        yield from (field for field in printed if not re.search(r"\.(presets|rules)\.", field))
    yield from (f"column invite.{each}" for each in command("invite", "site", "Ann").stdout.split()[0].split(","))
    zipfile.ZipFile(FORMAT_2 / "server.zip").extractall("server")
    command("grade", "server", "--against", "random", "--matches", 2, "--jobs", 1, "--out", "grades")
    yield from (f"column grades.{column}" for column in read_gradebook(Path("grades"))["Ann"])


def test_nothing_released_has_gone():
    released = {line for line in RELEASED if line.startswith(("arena ", "arena."))}
    assert sorted(released - {*commands(), *python_names()}) == []
    assert sorted({*commands()} - released) == [], "add what is new to interface.txt"
    assert len(released) > 400


def test_the_keys_routes_and_fields_are_the_released_ones(command, tmp_path):
    released = {line for line in RELEASED if not line.startswith(("arena ", "arena."))}
    assert {*settings(), *routes(), *columns(tmp_path / "empty"), *fields(command)} == released


def test_a_legal_play_of_scopa_has_no_other_field():
    """The SDK of release 1.0, which a bot may carry a copy of, reads any digit in an entry as a card."""
    wire = WireMatch(Match(Rules(), layouts(b"", Rules())), [0] * 4)
    while wire.seat >= 0:
        legal = json.loads(wire.turn(1, 0).splitlines()[-1])["legal"]
        assert {tuple(play) for play in legal} == {("card", "take")}
        wire.reply(json.dumps(legal[0]).encode())
