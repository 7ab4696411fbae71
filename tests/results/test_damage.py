"""A large file is not checked whole before it is read. Damage that such a check would find must still not mislead."""

import random
import sqlite3
import zlib
from contextlib import closing
from itertools import count

import numpy as np
import pytest
from click.testing import CliRunner
from made_up import play, settings_of
from msgspec.structs import replace
from stored import store

from arena.cli.main import main
from arena.errors import InputError
from arena.results.anonymous import AnonymousDatabase
from arena.server.public_results import PublicDatabase
from arena.store import opening
from arena.store.reader import Database
from arena.store.records import Fixture
from arena.store.writer import Entry, open_writer

PAGE = 16384
ROTATIONS = 500  # enough for several pages of results
NOTES = ({0: zlib.compress(b'[[[1,1],{"text":"a note"}]]')}, {})
COMMANDS = [
    ["standings", "--format", "json"],
    ["export", "--table", "deals"],
    ["export", "--table", "notes"],
    ["matches", "--faults"],
    ["stats", "--table", "think-times", "--format", "csv"],
    ["replay", "201a"],
]


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr(opening, "QUICK_TO_CHECK", 0)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A few rotations are played, and then stored again and again."""
    folder, chance = tmp_path_factory.mktemp("whole"), random.Random(1)
    store(folder, {"a": 0.6, "b": 0.5, "c": 0.4}, pairs=10, faults={"c": 0.1})
    with open_writer(folder) as writer:
        played = [writer.find(each.lineup, each.number) for each in list(writer.read().fixtures())]
        chosen = chance.choices(played, k=ROTATIONS - len(played))
        numbered = zip(count(len(played) + 1), chosen)
        again = [replace(each, fixture=Fixture(n, each.fixture.lineup, n, n), notes=NOTES) for n, each in numbered]
        writer.add(again, {})
    return folder


def answers(folder, commands=COMMANDS):
    """What each command prints, or None if it names the damage. A traceback fails the test."""
    for name, *options in commands:
        done = CliRunner().invoke(main, [name, str(folder), *options], catch_exceptions=False)
        assert done.exit_code == 0 or (done.exit_code == 2 and "is damaged" in done.stderr), done.output
        yield None if done.exit_code else done.stdout.replace(str(folder), "")


def pages_by_table(file):
    """The leaves of a table's or an index's tree, and its root, which is at most one step above them."""
    content = file.read_bytes()
    with closing(sqlite3.connect(file)) as database:
        roots = dict(database.execute("SELECT name, rootpage FROM sqlite_master"))
    pages = {}
    for name, root in roots.items():
        page = content[(root - 1) * PAGE : root * PAGE]
        cells = [int.from_bytes(page[at : at + 2]) for at in range(12, 12 + 2 * int.from_bytes(page[3:5]), 2)]
        pages[name] = [root, *(int.from_bytes(page[at : at + 4]) for at in (8, *cells) if page[0] in (2, 5))]
    return pages


def damage(content, pages, chance):
    """Mostly where the check at opening does not look."""
    table = chance.choice([*pages, *["matches", "results", "notes"] * len(pages)])
    start, other = ((page - 1) * PAGE for page in chance.choices(pages[table], k=2))
    used = [at for at in range(start, start + PAGE) if content[at]]
    at, size = chance.choice(used), chance.choice([8, 64, 512, 4096])
    match kind := chance.choice(["zeroed", "copied", "swapped", "zeros", "noise", "header", "flips", "cut"]):
        case "zeroed":
            content[start : start + PAGE] = bytes(PAGE)
        case "copied":
            content[start : start + PAGE] = content[other : other + PAGE]
        case "swapped":
            ours, theirs = slice(start, start + PAGE), slice(other, other + PAGE)
            content[ours], content[theirs] = content[theirs], content[ours]
        case "zeros" | "noise":
            size = min(size, len(content) - at)
            content[at : at + size] = bytes(size) if kind == "zeros" else chance.randbytes(size)
        case "header":
            content[start + chance.randrange(40)] ^= 1 << chance.randrange(8)
        case "flips":
            content[at] ^= chance.randrange(1, 256)
        case "cut":
            del content[chance.choice([at, start]) :]
    return f"{kind} in {table}"


def passes_the_whole_check(file):
    with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as database:
        return opening.damage_in(database, file, ["quick_check"]) is None


@pytest.mark.parametrize("seeds", [range(40), pytest.param(range(40, 1000), marks=pytest.mark.slow)], ids=str)
def test_a_command_gives_the_undamaged_answer_or_names_the_damage(whole, tmp_path, seeds):
    """A changed byte within a value leaves a sound file, in which only `arena verify` can find it."""
    original, file = whole / "results.db", tmp_path / "results.db"
    expected, pages, seen = list(answers(whole)), pages_by_table(original), set()
    assert all(expected) and len(pages["results"]) > 2
    for seed in seeds:
        content = bytearray(original.read_bytes())
        what = damage(content, pages, random.Random(seed))
        file.write_bytes(content)
        if not passes_the_whole_check(file):
            for command, answer, right in zip(COMMANDS, answers(tmp_path), expected, strict=True):
                assert answer is None or answer == right, (seed, what, command)
                seen.add(answer is None)
            assert file.read_bytes() == content
    assert seen == {True, False}


def test_a_match_whose_end_is_zeroed_is_not_shown(whole, tmp_path):
    """Only the row that lies beside it shows that anything is wrong."""
    content = bytearray((whole / "results.db").read_bytes())
    with closing(sqlite3.connect(whole / "results.db")) as database:
        (plays,) = database.execute("SELECT plays FROM matches WHERE id = 5").fetchone()
    leaves = [(page - 1) * PAGE for page in pages_by_table(whole / "results.db")["matches"][2:]]
    end = content.index(plays, leaves[0]) + len(plays)
    content[end - 2 : end + 10] = bytes(12)
    (tmp_path / "results.db").write_bytes(content)
    assert list(answers(tmp_path, [["replay", "2b"], ["export"]])) == [None, None]


@pytest.mark.parametrize("view", [AnonymousDatabase, PublicDatabase])
def test_a_public_view_does_not_take_a_lost_match_for_a_new_game(tmp_path, view):
    """Without chance, a rotation counts only if its plays differ from every earlier one's."""
    settings = settings_of("round-robin")
    with open_writer(tmp_path) as writer:
        entries = [Entry(name, "1", "", ()) for name in "ab"]
        writer.begin(replace(settings, game=replace(settings.game, has_chance=False)), entries, new_schedule=True)
        play(writer, [(1, 2)] * 3, np.zeros(3), np.random.default_rng(1))
    with Database.open(tmp_path) as database:
        assert view(database).result_table().is_repeat.tolist() == [False, True, True]
    with closing(sqlite3.connect(tmp_path / "results.db")) as connection:
        connection.executescript("DELETE FROM matches WHERE id / 2 = 2")
    with Database.open(tmp_path) as database, pytest.raises(InputError, match="is damaged"):
        view(database).result_table()


def test_a_log_is_not_written_into_a_file_that_was_not_checked_whole(whole, tmp_path):
    (file := tmp_path / "results.db").write_bytes((whole / "results.db").read_bytes())
    (killed := tmp_path / "killed").mkdir()
    with closing(sqlite3.connect(file)) as database:
        database.executescript("UPDATE bots SET name = 'renamed' WHERE name = 'a'")
        before = {killed / name: (tmp_path / name).read_bytes() for name in ("results.db", "results.db-wal")}
    for path, content in before.items():
        path.write_bytes(content)
    assert "renamed" in next(answers(killed))
    assert {path: path.read_bytes() for path in before} == before
