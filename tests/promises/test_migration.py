"""A folder in format 1 is read as it is, and migrated whole or not at all."""

import gzip
import json
import os
import signal
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from arena.results.verify import problems
from arena.store.opening import FORMAT_VERSION
from arena.store.reader import Database
from arena.store.writer import Entry, open_writer
from tournaments import match_objects

FORMAT_1 = Path(__file__).with_name("format_1")
MATCHES = list(map(json.loads, gzip.decompress((FORMAT_1 / "knockout.jsonl.gz").read_bytes()).splitlines()))


def unpacked(folder):
    folder.mkdir()
    (folder / "results.db").write_bytes(gzip.decompress((FORMAT_1 / "knockout.db.gz").read_bytes()))
    return folder


def contents(folder):
    with Database.open(folder) as database:
        matches = [{key: match[key] for key in MATCHES[0]} for match in match_objects(database)]
        return database.format, matches, database.meetings(), database.bots


def play_on(folder, killed_at=None):
    """What a run does before its first match. It dies just before its statement number `killed_at`."""
    statements = count()
    with open_writer(folder) as writer:
        entries = [Entry(bot.name, bot.version, bot.source, bot.args) for bot in writer.bots()]
        writer._connection.set_trace_callback(
            lambda _: next(statements) == killed_at and os.kill(os.getpid(), signal.SIGKILL)
        )
        writer.begin(writer.settings, entries, new_schedule=False)


@pytest.mark.parametrize("mode", [0o755, 0o555], ids=["writable", "read-only"])
def test_reading_changes_no_byte(command, tmp_path, mode):
    folder = unpacked(tmp_path / "old")
    before = (folder / "results.db").read_bytes()
    (folder / "results.db").chmod(mode)
    folder.chmod(mode)
    for name, *more in (["standings"], ["stats"], ["export"], ["verify"], ["matches"], ["replay", "1a"]):
        command(name, folder, *more)
    command("report", folder, "--out", "site", "--replays", 1)
    command("run", "greedy", "random", "--out", folder, status=2)
    assert [file.read_bytes() for file in folder.glob("results.db*")] == [before]
    folder.chmod(0o755)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_a_migration_that_is_killed_at_any_statement_loses_nothing(tmp_path):
    _, *whole = contents(unpacked(tmp_path / "untouched"))
    assert whole[0] == MATCHES
    formats = []
    for statement in count():
        folder = unpacked(tmp_path / str(statement))
        if not (child := os.fork()):
            try:
                play_on(folder, statement)
            finally:
                os._exit(0)
        was_killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
        number, *found = contents(folder)
        formats.append(number)
        assert found == whole
        play_on(folder)
        assert contents(folder) == (FORMAT_VERSION, *whole)
        if not was_killed:
            break
    assert (formats == sorted(formats), formats.count(1) > 5, formats[-1]) == (True, True, FORMAT_VERSION)
    with Database.open(folder) as database:
        assert list(problems(database, database.game, lambda *_: None)) == []


def test_a_migrated_folder_has_the_tables_of_a_new_one(command, tmp_path):
    def layout(folder):
        with closing(sqlite3.connect(folder / "results.db")) as database:
            query = "SELECT t.name, c.name, c.type, c.pk FROM sqlite_master t, pragma_table_info(t.name) c"
            return sorted(database.execute(query))

    play_on(unpacked(tmp_path / "old"))
    command("run", "greedy", "random", "--matches", 2, "--out", "new")
    assert layout(tmp_path / "old") == layout(tmp_path / "new")
