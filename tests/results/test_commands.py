import csv
import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest
from stored import SEED, SOURCES, store

from arena.cli.stats import STATS_TABLES
from arena.results import Results
from arena.store.records import Meeting

READERS = [
    *(["standings", "--format", form] for form in ("table", "json", "csv")),
    *(["stats", "--format", form] for form in ("table", "json", "csv")),
    *(["stats", "--table", table] for table in STATS_TABLES),
    ["export"],
    *(["export", "--format", "csv", "--table", table] for table in ("matches", "deals", "plays")),
    ["verify"],
]
POSITIONS_TO_CHECK = ["=1+1", "@x", "[bold]x[/red]", ":smile:", "\x1b[2J\x9b", 'Niccolò, "Nico"']


def execute(folder, statement, *values):
    with closing(sqlite3.connect(folder / "results.db")) as connection, connection:
        connection.execute(statement, values)


def test_standings_json_has_the_promised_fields(arena, tmp_path):
    store(tmp_path, {"weak": 0, "strong": 1}, pairs=5)
    document = json.loads(arena("standings", tmp_path, "--format", "json"))
    first, second = document["bots"]
    assert (document["schema"], document["protection"]) == (1, "sandbox")
    expected = {"bot": "strong", "status": "rated", "group": 0, "high": None, "matches": 10, "wins": 10, "faults": 0}
    assert first.items() >= expected.items()
    assert second["low"] is None and first["low"] < first["elo"] and first["margin"] == -second["margin"] > 0


def test_export_lines_have_the_promised_fields(arena, league):
    lines = [json.loads(line) for line in arena("export", league).splitlines()]
    first, second = lines[:2]
    assert len(lines) == 96
    assert (first["match"], second["match"], first["pair"], second["pair"]) == ("1a", "1b", "1", "1")
    assert first["seats"] == second["seats"][::-1] == ["strong", "fair"] * 2
    deal = first["deals"][0]
    assert deal["hands"] == second["deals"][0]["hands"]
    assert [play["card"] in deal["hands"][play["seat"]] for play in deal["plays"]] == [True] * 40
    assert first["score"] == [sum(sum(d["points"][team].values()) for d in first["deals"]) for team in (0, 1)]
    forfeit = next(line for line in lines if line["fault"])
    assert (forfeit["reason"], forfeit["deals"][-1]["points"]) == ("forfeit", None)
    assert list(forfeit["fault"]) == ["seat", "kind", "message"]


@pytest.mark.parametrize("table", ["matches", "deals", "plays"])
def test_the_csv_export_is_the_api_table(arena, league, table):
    with Results(league) as results:
        expected = getattr(results, table)()
    exported = pd.read_csv(io.StringIO(arena("export", league, "--table", table)), dtype=str, keep_default_na=False)
    assert exported.to_csv(index=False) == expected.to_csv(index=False)


@pytest.mark.parametrize(
    ("skills", "pairs", "sentence"),
    [
        ((0, 1), 10, "b is stronger than a by at least "),
        ((1, 0.8), 30, "a is stronger than b by {lead:.0f} Elo (95% interval "),
        ((1, 0), 1, "do not show which is stronger: a won 2 of 2 matches against b.\n"),
        ((1, 1), 3, "These matches do not show which is stronger: a won 3 of 6 matches against b, a lead of 0 Elo"),
    ],
)
def test_two_bots_are_compared_in_a_sentence(arena, tmp_path, skills, pairs, sentence):
    store(tmp_path, dict(zip("ab", skills, strict=True)), pairs=pairs)
    with Results(tmp_path) as results:
        lead = results.standings().elo[0] - results.standings().elo[1]
    assert sentence.format(lead=lead) in arena("standings", tmp_path)


def test_unlinked_groups_are_named_and_ranked_apart(arena, tmp_path):
    store(tmp_path, {"a": 1, "b": 0, "c": 1, "d": 0, "late": 0}, lineups=["ab", "cd"], protection="none")
    text = arena("standings", tmp_path)
    assert [line.split()[:2] for line in text.splitlines() if line[:1].isdigit() or line.startswith("Group")] == [
        row.split() for row in ("Group 0", "1 a", "2 b", "Group 1", "1 c", "2 d")
    ]
    for note in ("compare only within a group", "No rated matches yet: late", "without the sandbox"):
        assert note in text


def test_partners_that_cannot_be_told_apart_get_no_rank(arena, tmp_path):
    store(tmp_path, dict.fromkeys("abcd", 0), pairs=1, lineups=["abcd"], partners="mixed")
    text = arena("standings", tmp_path)
    assert "from their partners: a, b, c, d" in text and "1500" not in text


def test_the_benched_are_listed_with_the_reason(arena, league):
    text = arena("standings", league, "--anchor", "fair=1000")
    assert "Benched: broken: forfeited every match" in text and "Not counted: 48 matches" in text
    assert ["fair", "1000", "fixed"] in [line.split()[1:4] for line in text.splitlines()]
    assert "sandbox" not in text


def test_a_knockout_shows_its_rounds_and_winner(arena, tmp_path):
    def meetings(ids):
        a, b, c = ids.values()
        return [
            Meeting(1, 0, a, None, 0, 0, a, "bye"),
            Meeting(1, 1, b, c, 1, 3, c, "wins"),
            Meeting(2, 0, a, c, 2, 2, c, "points"),
        ]

    store(tmp_path, dict.fromkeys("abc", 0), pairs=2, lineups=["bc", "ac"], format="knockout", meetings=meetings)
    rounds = "Semi-finals\n  a has a bye\n  c beat b 3-1\n\nFinal\n  c beat a on points, after 2-2\n\nWinner: c\n"
    assert rounds in arena("standings", tmp_path)
    execute(tmp_path, "UPDATE meetings SET winner = NULL, decided_by = NULL WHERE round = 2")
    assert "a against c: not decided" in (text := arena("standings", tmp_path)) and "Winner" not in text


def test_a_swiss_shows_its_points(arena, tmp_path):
    def meetings(ids):
        a, b, c = ids.values()
        first = [Meeting(1, 0, a, b, 2, 2, None, "draw"), Meeting(1, 1, c, None, 0, 0, c, "bye")]
        return [*first, Meeting(2, 0, c, a, 3, 1, c, "wins"), Meeting(2, 1, b, None, 0, 0, b, "bye")]

    store(tmp_path, dict.fromkeys("abc", 0), pairs=2, lineups=["ab", "ca"], format="swiss", meetings=meetings)
    lines = [" ".join(line.split()) for line in arena("standings", tmp_path).splitlines()]
    assert lines[2] == "Swiss points after round 2"
    assert lines[5:8] == ["1 c 2.0 1 0 0 1", "2 b 1.5 0 1 0 1", "3 a 0.5 0 1 1 0"]


@pytest.mark.parametrize("bots", [10, 12])
def test_long_names_are_folded_and_never_cut(arena, tmp_path, bots):
    store(tmp_path, {f"{'ж' * 60}{number:02}": 0 for number in range(bots)}, pairs=1, faults={"ж" * 60 + "00": 1})
    assert arena("standings", tmp_path).count("ж") == 60 * bots
    text = arena("stats", tmp_path)
    assert max(map(len, text.splitlines())) <= 80 and "…" not in text


def test_names_stay_text(arena, tmp_path):
    store(tmp_path, dict.fromkeys(POSITIONS_TO_CHECK, 0), pairs=1, faults={"@x": 0.5})
    execute(tmp_path, "UPDATE faults SET message = ?", " -2+3")
    for command, *options in READERS:
        text = arena(command, tmp_path, *options)
        assert text.replace("\n", "").isprintable()
        if "csv" in options:
            cells = {cell.strip() for row in csv.reader(io.StringIO(text)) for cell in row}
            assert "'@x" in cells and not cells & {"=1+1", "@x", "-2+3"}
    assert all(name in arena("standings", tmp_path) for name in POSITIONS_TO_CHECK[:4])
    assert {row["bot"] for row in json.loads(arena("standings", tmp_path, "--format", "json"))["bots"]} == {
        *POSITIONS_TO_CHECK
    }


def test_no_output_holds_the_seed_or_a_host_path(arena, tmp_path):
    reason = f"cannot run {SOURCES}/b.py"
    store(tmp_path, {"a": 0, "b": 0}, pairs=1, faults={"b": 1}, benched={"b": reason})
    execute(
        tmp_path, "UPDATE faults SET message = ?", "No such file: '/srv/Niccolò Rossi/w.bin' in file:///srv/x/y.py, 1/2"
    )
    everything = "".join(arena(command, tmp_path, *options) for command, *options in READERS)
    assert not [secret for secret in (SEED, "organiser", "/srv", "Rossi", str(tmp_path)) if secret in everything]
    assert "cannot run …/b.py" in everything and "No such file: '…/w.bin' in …/y.py, 1/2" in everything


@pytest.mark.parametrize("reader", READERS, ids=" ".join)
def test_an_empty_tournament_is_read_and_a_missing_one_refused(arena, tmp_path, reader):
    assert "holds no results" in arena(reader[0], tmp_path, *reader[1:], status=2)
    assert not list(tmp_path.iterdir())
    store(tmp_path, {"a": 0, "b": 0}, pairs=0)
    assert bool(arena(reader[0], tmp_path, *reader[1:])) == (reader != ["export"])


@pytest.mark.parametrize(
    ("damage", "command"),
    [
        ("DROP TABLE rotations", "standings"),
        ("DROP TABLE meetings", "standings"),
        ("DELETE FROM tournament", "standings"),
        ("UPDATE tournament SET settings = '{'", "verify"),
        ("DELETE FROM bots WHERE id = 2", "standings"),
        ("DELETE FROM bots WHERE id = 2", "export"),
        ("DELETE FROM lineups WHERE id = 1", "standings"),
        ("UPDATE results SET places = '[1,7]'", "standings"),
        ("UPDATE results SET scores = 'much'", "standings"),
        ("UPDATE matches SET plays = substr(plays, 1, 25)", "stats"),
        ("UPDATE matches SET plays = substr(plays, 1, 25)", "export"),
        ("UPDATE faults SET seat = 9", "stats"),
    ],
)
def test_damaged_rows_get_a_message(arena, league_copy, damage, command):
    execute(league_copy, damage)
    assert "is damaged" in arena(command, league_copy, status=2)


@pytest.mark.parametrize("command", ["standings", "stats", "export", "verify"])
def test_a_truncated_file_gets_a_message(arena, league_copy, command):
    file = league_copy / "results.db"
    file.write_bytes(file.read_bytes()[:50_000])
    assert "malformed" in arena(command, league_copy, status=2)


@pytest.mark.parametrize("anchor", ["fair", "=1500", "fair=high", "fair=nan", "fair=1e999"])
def test_a_malformed_anchor_is_refused(arena, league, anchor):
    assert "as in greedy=1500" in arena("standings", league, "--anchor", anchor, status=2)


def test_standings_loads_neither_pandas_nor_scipy(league):
    command = [sys.executable, "-X", "importtime", "-m", "arena", "standings", league]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports and "pandas" not in imports and "scipy" not in imports


@pytest.mark.parametrize("command", ["export", "stats"])
def test_a_closed_pipe_ends_quietly(league, command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "arena", command, league], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
