"""Every column, field and key that the product gives or takes is described, in its own section of the manual."""

import inspect
import json
import re
import zipfile
from pathlib import Path

import pytest
from classes.gradebooks import read_gradebook
from manual import code_in, section_of
from stored import store

from arena.game.finding import find_game
from arena.results import Results
from arena.server import contest
from arena.tournament.config import BOT_KEYS, FILE_KEYS
from arena.tournament.values import LIMITS

FORMAT_2 = Path(__file__).with_name("format_2")


def undescribed(names, text):
    """A range such as `seat0` to `seat3` describes all that lie in it."""
    assert names
    for stem, first, last in re.findall(r"`([a-z]+)(\d)` to `\1(\d)`", text):
        text += "".join(f"`{stem}{number}`" for number in range(int(first), int(last)))
    return [name for name in names if not re.search(rf"(?:`|[{{,] ?){re.escape(name)}[`:]", text)]


def keys_in(value, *opaque):
    """At any depth, except within the `opaque` fields, whose keys are a game's own."""
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item, *opaque)}
    if isinstance(value, dict):
        return {*value, *keys_in([item for key, item in value.items() if key not in opaque], *opaque)}
    return set()


def description_of(table):
    if table == "standings":
        return section_of("tables", "The standings")
    text = section_of("tables", "Other statistics") + section_of("tables", "Matches, deals and plays")
    (row,) = (line for line in text.splitlines() if line.startswith(f"| `{table}()`"))
    return row + "".join(map(description_of, re.findall(r"as in `(\w+)\(\)`", row)))


def tables():
    """The methods of `Results` that take nothing and return a DataFrame."""
    for name, method in inspect.getmembers(Results, inspect.isfunction):
        signature = inspect.signature(method)
        if "DataFrame" in str(signature.return_annotation) and len(signature.parameters) == 1:
            yield name


def test_each_column_of_each_table_is_described(tmp_path):
    assert {"standings", "plays"} < set(tables())
    store(tmp_path / "empty", {"a": 1, "b": 0}, pairs=0)
    with Results(tmp_path / "empty") as results:
        for table in tables():
            assert undescribed(list(getattr(results, table)().columns), description_of(table)) == [], table


@pytest.mark.parametrize("name", ["stock", "draws"])
def test_each_field_of_an_export_and_of_the_standings_is_described(command, name):
    zipfile.ZipFile(FORMAT_2 / f"{name}.zip").extractall(name)
    matches = list(map(json.loads, command("export", name).stdout.splitlines()))
    assert undescribed(keys_in(matches, "play", "points"), section_of("tables", "The JSON export")) == []
    for table in ("matches", "plays"):
        headings = command("export", name, "--table", table).stdout.splitlines()[0].split(",")
        assert undescribed(headings, section_of("tables", "Matches, deals and plays")) == []
    printed = json.loads(command("standings", name, "--format", "json").stdout)
    assert printed.keys() == json.loads(code_in("tables", "json")[0]).keys()
    assert undescribed(keys_in(printed["bots"]), description_of("standings")) == []


def test_each_field_of_a_duel_is_described(command):
    flags = ("--seed", 1, "--target", 1, "--matches", 2, "--jobs", 1, "--format", "json")
    printed = json.loads(command("duel", "greedy", "random", *flags).stdout)
    assert undescribed(keys_in(printed, "points", "mistakes"), section_of("tables", "A duel's result")) == []


@pytest.mark.parametrize(
    "arguments",
    [("bots",), ("games", "scopa", "--matches", 1), ("import", FORMAT_2 / "download.zip", "--out", "entries")],
)
def test_each_field_of_the_other_commands_is_described(command, arguments):
    printed = json.loads(command(*arguments, "--format", "json").stdout)
    section = section_of("tables", "Bots, games and imports")
    fields = keys_in(printed, "presets", "options") - {"schema"}
    (row,) = (line for line in section.splitlines() if line.startswith(f"| `arena {arguments[0]}`"))
    assert undescribed(fields, row) == []


def test_each_column_of_the_invitations_and_the_gradebook_is_described(command):
    headings = command("invite", "site", "Ann").stdout.split()[0].split(",")
    assert undescribed(headings, section_of("server", "Inviting people")) == []
    zipfile.ZipFile(FORMAT_2 / "server.zip").extractall("server")
    command("grade", "server", "--against", "random", "--matches", 2, "--jobs", 1, "--out", "grades")
    columns = [column.replace("random_", "NAME_") for column in read_gradebook(Path("grades"))["Ann"]]
    assert undescribed(columns, section_of("tables", "The gradebook")) == []


def test_each_key_of_a_tournament_file_and_a_contest_file_is_described():
    assert undescribed([*FILE_KEYS, *BOT_KEYS], section_of("tournament-file", "The tournament file")) == []
    assert undescribed(LIMITS, section_of("sandbox", "Limits")) == []
    assert undescribed(find_game().option_values(), section_of("rules", "Variants")) == []
    inner = [key for section in (contest.Quota, contest.Tables, contest.Final) for key in section.__struct_fields__]
    assert undescribed([*contest._READERS, *inner], section_of("tournament-file", "The contest file")) == []
