import base64
import json
import re
import sqlite3
import zlib
from contextlib import closing
from itertools import combinations, pairwise

import pytest
from click.testing import CliRunner
from stored import SEED, SOURCES, store

from arena.cli.main import main
from arena.cli.stats import STATS_TABLES
from arena.results import Results
from arena.results.aliases import aliases
from arena.results.rounds import rounds_of
from arena.scopa import Rules
from arena.store.records import Meeting
from tournaments import match_objects

NAMES = ["abruzzi", "bellini", "caravaggio", "donizetti", "esposito", "fibonacci"]
SKILLS = dict(zip(NAMES, (0.2, 0.9, 0.5, 0.7, 0.4, 0.0), strict=True)) | {"greedy": 1}
VERSION = "c0ffee123456"
SECRET_SEED = SEED * 2


def play(folder, skills=SKILLS, **settings):
    settings = {"pairs": 2, "rules": Rules(target=3), "seed": SECRET_SEED} | settings
    return store(folder, skills, versions=dict.fromkeys(NAMES, VERSION), **settings)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Every text that a bot or its files could have supplied holds a name."""
    folder = tmp_path_factory.mktemp("course")
    faults, benched = {"bellini": 0.5, "fibonacci": 1}, {"fibonacci": "fibonacci.zip holds no program"}
    play(folder, name="abruzzi-bellini-1a2b3c", faults=faults, benched=benched, challengers=("abruzzi",))
    with closing(sqlite3.connect(folder / "results.db")) as connection, connection:
        connection.execute("UPDATE faults SET message = 'KeyError: bellini', stderr = 'bellini', turn = 'bellini'")
        connection.execute("UPDATE bots SET args = json_array(name)")
        connection.execute("UPDATE bots SET source = name WHERE name = 'greedy'")
    return folder


def every_output(arena, folder, out, *flags):
    tables = [table for table in STATS_TABLES if table != "aliases"]
    outputs = {"export": arena("export", folder, *flags)}
    for form in ("table", "json", "csv", "markdown", "latex"):
        outputs[f"standings {form}"] = arena("standings", folder, "--format", form, "--anchor", "esposito=9", *flags)
        outputs[f"stats {form}"] = arena("stats", folder, "--format", form, *flags) + "".join(
            arena("stats", folder, "--format", form, "--table", table, *flags) for table in tables if table != "history"
        )
    outputs["history"] = arena("stats", folder, "--table", "history", *flags)
    for table in ("matches", "deals", "plays"):
        outputs[table] = arena("export", folder, "--table", table, *flags)
    arena("plot", folder, "--out", out / "overview.svg", *flags)
    arena("report", folder, "--out", out, *flags)
    packed = re.findall(r'"exported":"(.*?)"', "".join(file.read_text() for file in out.glob("replays/*")))
    outputs["downloads"] = b"".join(zlib.decompress(base64.b64decode(each)) for each in packed).decode()
    assert sorted(outputs["downloads"].splitlines()) == sorted(outputs["export"].splitlines())
    return outputs | {file.name: f"{file.relative_to(out)} {file.read_text()}" for file in out.rglob("*.*")}


def test_no_output_holds_a_name_a_version_or_a_path(arena, course, tmp_path):
    arena("report", course, "--out", tmp_path, "--replays", 2)
    assert (tmp_path / "bots/bellini.html").exists()
    outputs = every_output(arena, course, tmp_path, "--anonymous")
    secrets = [*NAMES, VERSION, SOURCES, SEED, "1a2b3c", "KeyError", str(course)]
    assert [
        (where, secret) for where, text in outputs.items() for secret in secrets if secret.lower() in text.lower()
    ] == []
    with Results(course) as results:
        alias = dict(results.aliases().values)
    assert sorted(alias) == NAMES
    for where in ("export", "standings table", "stats latex", "plays", "overview.svg", "index.html", "ratings.svg"):
        assert alias["bellini"] in outputs[where] and "greedy" in outputs[where]


def test_the_figures_and_the_plays_are_the_same(course):
    with Results(course) as named, Results(course, anonymous=True) as public:
        alias = aliases(named.database)
        ours, theirs = (results.standings().drop(columns=["version", "reason"]) for results in (named, public))
        assert ours.assign(bot=ours.bot.map(alias)).round(6).equals(theirs.round(6))
        stored = {match["match"]: match for match in match_objects(named.database)}
        for match in match_objects(public.database):
            real = stored.pop(public.database.stored_id(match["match"]))
            assert (match["deals"], match["seats"]) == (real["deals"], [alias[name] for name in real["seats"]])
            assert public.database.match(match["match"]).names == match["seats"]
        assert not stored
        assert public.standings().version.is_unique


def test_ids_rows_and_seats_do_not_follow_the_names(course):
    with Results(course) as named, Results(course, anonymous=True) as public:
        name_of = {alias: name for name, alias in aliases(named.database).items()}
        firsts = public.matches().query("round == 1 and match.str.endswith('a')")
        seated = [(name_of[first], name_of[second]) for first, second in firsts[["seat0", "seat1"]].values]
        assert 5 < sum(first < second for first, second in seated) < 16 < len(seated)
        assert list(firsts.pair.astype(int)) == sorted(firsts.pair.astype(int))
        pairings = [tuple(sorted(pairing)) for pairing in seated]
        assert 0.3 < sum(one < other for one, other in combinations(pairings, 2)) / (21 * 10) < 0.7
        first_rated = [results.history().query("matches == 6").bot for results in (named, public)]
        assert set(first_rated[0]) != set(first_rated[1].map(name_of))


def test_a_late_entry_changes_no_alias_version_or_id(tmp_path):
    def published(skills):
        play(tmp_path, skills, pairs=1)
        with Results(tmp_path, anonymous=True) as results:
            return {match["match"]: match for match in match_objects(results.database)}

    early = published({"bellini": 1, "donizetti": 0})
    late = published({"abruzzi": 0.5, "bellini": 1, "donizetti": 0})
    assert early == {match: late[match] for match in early} != late


def test_a_bracket_is_turned_over_and_stays_a_bracket(tmp_path):
    def meetings(ids):
        bots, number = list(ids.values()), 1
        while len(bots) > 1:
            for slot, (first, second) in enumerate(zip(bots[::2], bots[1::2], strict=True)):
                yield Meeting(number, slot, first, second, 2, 0, first, "wins")
            bots, number = bots[::2], number + 1

    names = [f"student{number:02}" for number in range(16)]
    play(tmp_path, dict.fromkeys(names, 1), pairs=0, format="knockout", meetings=meetings)
    with Results(tmp_path, anonymous=True) as results:
        places = [
            [bot for met in played.meetings for bot in met.contenders] for played in rounds_of(results.database, {})
        ]
        listed = [results.database.aliases[name] for name in names]
    assert [bot.name for bot in places[0]] not in (listed, listed[::-1])
    assert 0 < sum(bot.won for bot in places[0][::2]) < 8
    for earlier, later in pairwise(places):
        assert [bot.name for bot in earlier if bot.won] == [bot.name for bot in later]
        assert all(bot.wins == 2 * bot.won for bot in earlier)


@pytest.mark.parametrize(
    ("name", "is_kept"), [("AI 2027", True), ("Bellini v the rest", False), ("9-bots-00ff00", False)]
)
def test_a_tournament_keeps_a_name_that_gives_nobody_away(arena, tmp_path, name, is_kept):
    play(tmp_path, {"bellini": 1, "a": 0}, pairs=0, name=name)
    assert (json.loads(arena("standings", tmp_path, "--anonymous", "--format", "json"))["name"] == name) == is_kept


def test_what_would_undo_the_aliases_is_refused_or_warned_of(arena, course, tmp_path):
    for secret in ("seed", "paths", "logs"):
        assert secret in arena("report", course, "--anonymous", "--include", secret, "--out", tmp_path, status=2)
    assert not any(tmp_path.iterdir())
    arena("stats", course, "--anonymous", "--table", "aliases", status=2)
    play(tmp_path, {"a": 1, "b": 0}, pairs=1, seed="7")
    warnings = [CliRunner().invoke(main, ["export", str(each), "--anonymous"]).stderr for each in (course, tmp_path)]
    assert not warnings[0] and "seed" in warnings[1]
