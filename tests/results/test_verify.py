import re
import sqlite3
from contextlib import closing

import pytest
from stored import store

from arena.adapters.scopa.packing import pack_deals, unpack_deals
from arena.scopa import PRESETS


@pytest.fixture
def database(league_copy):
    with closing(sqlite3.connect(league_copy / "results.db", isolation_level=None)) as connection:
        yield connection


@pytest.mark.parametrize("rules", PRESETS)
def test_honest_tournaments_pass(arena, tmp_path, rules):
    store(tmp_path, dict.fromkeys("abcd", 0.5), lineups=["abcd", "acbd"], faults={"c": 0.3}, rules=PRESETS[rules])
    store(tmp_path, {"a": 0, "b": 1}, lineups=["abab"], versions={"a": "new"}, rules=PRESETS[rules])
    verified, split = arena("verify", tmp_path).splitlines()
    assert re.findall(r"\d+", verified + split) == ["30", "10", "30", "20"]
    assert split in arena("standings", tmp_path)


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (
            "UPDATE results SET places = iif(places = '[1,2]', '[2,1]', '[1,2]') WHERE match = 3",
            "match 1b: is stored as won by team",
        ),
        ("UPDATE results SET scores = json_set(scores, '$[0]', 99) WHERE match = 2", "match 1a: is stored as"),
        ("UPDATE matches SET reason = 'forfeit' WHERE id = 2", "match 1a: is stored as"),
        (
            "UPDATE matches SET plays = (SELECT plays FROM matches WHERE id = 4) WHERE id = 2",
            "not follow from the seed",
        ),
        ("UPDATE matches SET plays = x'04ff' WHERE id = 2", "match 1a: is missing or cannot be read"),
        ("DELETE FROM matches WHERE id = 3", "match 1b: is missing or cannot be read"),
        ("DELETE FROM faults WHERE match = 6", "match 3a: deal 1 is cut short, but no seat is blamed"),
        ("UPDATE faults SET seat = seat - 1 WHERE match = 6", "match 3a: is missing or cannot be read"),
        (
            "INSERT INTO faults VALUES (2, 0, 1, 0, 'crash', '', '', NULL, NULL)",
            "match 1a: has a fault, but was played to its end",
        ),
        ("UPDATE rotations SET units = units + 1 WHERE id = 2", "pair 2: its summary"),
        ("DELETE FROM results WHERE match = 3", "match 1b: is missing or cannot be read"),
        ("UPDATE results SET places = '[1]' WHERE match = 3", "match 1b: is missing or cannot be read"),
        ("INSERT INTO results VALUES (998, '[1,2]', NULL)", "match 499a: belongs"),
        ("UPDATE results SET places = replace(places, '2', '7') WHERE match = 3", "match 1b: has impossible places"),
        ("UPDATE faults SET bot = bot % 4 + 1 WHERE match = 6", "match 3a: is missing or cannot be read"),
        ("INSERT INTO matches SELECT 998, reason, plays FROM matches WHERE id = 2", "match 499a: belongs"),
    ],
)
def test_a_changed_row_is_named(arena, league_copy, database, change, finding):
    database.execute(change)
    found, summary = arena("verify", league_copy, status=1).splitlines()
    assert finding in found
    assert summary == "Verification failed: 1 problem."


def first_deal(**changes):
    return lambda deals: [deals[0]._replace(**{key: change(deals[0]) for key, change in changes.items()}), *deals[1:]]


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (first_deal(moves=lambda deal: [(*move[:2], 0) for move in deal.moves]), "must take"),
        (first_deal(moves=lambda deal: deal.moves[1:]), "deal 1, play 1: seat 0 played"),
        (first_deal(moves=lambda deal: deal.moves[:-1]), "deal 1 was scored before its last card"),
        (first_deal(points=lambda deal: deal.points[::-1]), "deal 1 is scored"),
        (lambda deals: deals[:-1], "ends before either team has won"),
        (lambda deals: deals + deals[:1], "after it was over"),
    ],
)
def test_a_changed_deal_is_named(arena, league_copy, database, change, finding):
    (packed,) = database.execute("SELECT plays FROM matches WHERE id = 2").fetchone()
    database.execute(
        "UPDATE matches SET plays = ? WHERE id = 2", [pack_deals(change(unpack_deals(packed, PRESETS["scopa-dassi"])))]
    )
    found, _ = arena("verify", league_copy, status=1).splitlines()
    assert found.startswith("match 1a: ") and finding in found


def test_another_seed_fails_every_match(arena, league_copy, database):
    database.execute("UPDATE tournament SET settings = json_set(settings, '$.seed', 'other')")
    assert arena("verify", league_copy, status=1).count("do not follow from the seed") == 96


def test_a_damaged_page_is_reported(arena, league_copy):
    file = league_copy / "results.db"
    file.write_bytes(file.read_bytes()[:-16384] + b"\xff" * 16384)
    assert "the file: is damaged" in arena("verify", league_copy, status=1)
    assert "is damaged" in arena("export", league_copy, status=2)


def delete_pair(database, pair):
    database.executescript(
        f"DELETE FROM faults WHERE match / 2 = {pair}; DELETE FROM matches WHERE id / 2 = {pair};"
        f"DELETE FROM results WHERE match / 2 = {pair}; DELETE FROM rotations WHERE id = {pair}"
    )


@pytest.mark.parametrize("pair", [1, 20, 48])
def test_a_deleted_pair_is_named(arena, league_copy, database, pair):
    delete_pair(database, pair)
    assert arena("verify", league_copy, status=1).startswith(f"pair {pair}: ")
