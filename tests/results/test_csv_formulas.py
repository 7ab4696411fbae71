"""No CSV holds a formula, at whichever separator a spreadsheet splits it, and JSON in a cell keeps its value."""

import csv
import io
import json
from pathlib import Path

import msgspec
from hypothesis import given
from hypothesis import strategies as st
from scripts import write
from small_games import NIM
from stored import store

from arena.report.csv_format import csv_text

NAME = "Ann;=1+1;x"
texts = st.text(",;\t\n\r \"'\\=+-@a1[]\xa0\x7f\U000e0001", max_size=12)
plays = st.recursive(
    st.integers(-9, 9) | texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=5
)


def formulas(text):
    """The cells that begin like a formula and are no number, under each separator."""
    cells = [
        cell for each in ",;\t" for row in csv.reader(io.StringIO(text, newline=""), delimiter=each) for cell in row
    ]
    signed = [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    return [cell for cell in signed if not cell.lstrip().removeprefix("-").replace(".", "", 1).isdigit()]


@given(texts, st.sampled_from(",;"))
def test_no_text_gives_a_formula(text, separator):
    assert formulas(csv_text([["x", text]], separator=separator) + csv_text([[text]], separator=separator)) == []


@given(plays)
def test_json_keeps_its_value_and_gives_no_formula(play):
    written = csv_text([["x", msgspec.json.encode(play).decode()]])
    ((_, cell),) = csv.reader(io.StringIO(written))
    assert (json.loads(cell), formulas(written), cell.isprintable()) == (play, [], True)


def test_other_text_is_left_as_it_is():
    row = ["Anne-Marie  O'Neill", "a@b.org; c, d", "two\nlines", "-3", "[1,-2]"]
    assert list(csv.reader(io.StringIO(csv_text([row])))) == [row]


def test_every_command_guards_a_name(command):
    store(Path("cup"), {NAME: 1.0, "Bo": 0.5}, pairs=2)
    exports = [("export", "cup", "--table", table) for table in ("matches", "deals", "plays")]
    tables = [(name, "cup", "--format", "csv") for name in ("standings", "stats")]
    for arguments in (*exports, *tables, ("invite", "ladder", NAME)):
        text = command(*arguments).stdout
        assert ("Ann;'=1+1;x" in text, formulas(text)) == (True, [])


def test_a_games_plays_are_still_json(command, monkeypatch):
    monkeypatch.setattr("arena.report.charts.save_chart", lambda *_: None)
    write("nim.py", NIM.replace('{"take": take}', '{"take": take, "to": [1, -2], "say": "a;=1+1"}'))
    command("run", "random", "random", "--game", "nim.py", "--matches", 2, "--jobs", 1, "--out", "cup")
    text = command("export", "cup", "--table", "plays").stdout
    choices = [json.loads(row["choice"]) for row in csv.DictReader(io.StringIO(text))]
    assert ({(*each["to"], each["say"]) for each in choices}, formulas(text)) == ({(1, -2, "a;=1+1")}, [])
