"""Damaged files, deleted folders, other drives, and hosts that are short of something."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner
from commands import ARENA, arena, descendants, living, standings, started, wait_for
from manual import code_in
from msgspec.structs import replace
from scripts import script, write, write_folder
from stored import store
from tables import TRIVIAL_BOT, fault_of
from tools import slow

from arena.cli.main import main
from arena.entrants.sources import find_bot
from arena.errors import InputError
from arena.results import Results
from arena.sandbox import selftest
from arena.sandbox.command import open_ruleset
from arena.store.writer import open_writer
from arena.workers import resources
from tournaments import exported, field, run, stored_pairs

ENDLESS = ("run", TRIVIAL_BOT, TRIVIAL_BOT, "--seed", "7", "--matches", "1000000", "--jobs", "1", "--out", "out")
COMMANDS = [
    *([name] for name in ("standings", "stats", "export", "verify", "plot", "report", "matches")),
    *(["replay", "{}", "1a"], ["rerun", "{}", "1a", "--seat", "0"], ["run", "random", "greedy", "--out", "{}"]),
]
DAMAGE = {
    "the last 3,000 bytes cut off": lambda content: content[:-3000],
    "a whole page cut off": lambda content: content[:-16384],
    "zeros in the last page": lambda content: content[:-3000] + bytes(3000),
    "zeros in the middle": lambda content: content[:120_000] + bytes(40_000) + content[160_000:],
    "the header overwritten": lambda content: bytes(100) + content[100:],
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    store(folder := tmp_path_factory.mktemp("whole"), {"a": 0, "b": 1}, pairs=40)
    return folder


def assert_every_command_names_the_damage(folder):
    before = {file: file.read_bytes() for file in folder.glob("results.db*") if "shm" not in file.name}
    for name, *arguments in COMMANDS:
        done = CliRunner().invoke(
            main, [name, *(word.format(folder) for word in arguments or ["{}"])], catch_exceptions=False
        )
        assert (name, done.exit_code > 0, "damaged" in done.output) == (name, True, True)
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize("damage", DAMAGE)
def test_every_command_names_the_damage_and_none_writes(whole, tmp_path, damage):
    (tmp_path / "results.db").write_bytes(DAMAGE[damage]((whole / "results.db").read_bytes()))
    assert_every_command_names_the_damage(tmp_path)


def test_a_damaged_file_is_spared_its_log(whole, tmp_path):
    live = shutil.copytree(whole, tmp_path / "live")
    with closing(sqlite3.connect(live / "results.db")) as database:
        database.executescript("UPDATE bots SET source = 'moved'")
        killed = shutil.copytree(live, tmp_path / "killed")
    os.truncate(killed / "results.db", (killed / "results.db").stat().st_size - 3000)
    assert_every_command_names_the_damage(killed)


@pytest.mark.parametrize("loss", ["DELETE FROM matches WHERE id = 4", "DELETE FROM bots WHERE id = 1"])
def test_a_run_does_not_build_on_lost_rows(whole, tmp_path, loss):
    with closing(sqlite3.connect(file := shutil.copy(whole / "results.db", tmp_path))) as database:
        database.executescript(loss)
    before = Path(file).read_bytes()
    with pytest.raises(InputError, match="damaged"):
        run(tmp_path, field(2))
    assert Path(file).read_bytes() == before


@pytest.mark.parametrize("gone", ["out", "out/results.db"])
def test_a_run_stops_when_its_results_are_deleted(tmp_path, gone):
    with started(*ENDLESS, cwd=tmp_path) as running:
        wait_for(lambda: stored_pairs(tmp_path / "out"))
        everyone = descendants(running.pid)
        subprocess.run(["rm", "-r", tmp_path / gone], check=True)
        _, stderr = running.communicate(timeout=30)
    assert (running.returncode, "was deleted" in stderr, "Traceback" in stderr) == (1, True, False)
    assert (living(everyone), (tmp_path / gone).exists()) == ([], False)


def test_the_manuals_way_to_copy_loses_nothing_and_the_file_alone_keeps_up(tmp_path):
    (recipe,) = [line for line in code_in("tournaments", "sh")[-1].splitlines() if "VACUUM INTO" in line]

    def pairs_in_the_file_alone():
        (tmp_path / "alone").mkdir(exist_ok=True)
        shutil.copy(tmp_path / "out" / "results.db", tmp_path / "alone")
        return stored_pairs(tmp_path / "alone")

    with started(*ENDLESS, cwd=tmp_path):
        wait_for(lambda: stored_pairs(tmp_path / "out"))
        before = stored_pairs(tmp_path / "out")
        command = recipe.replace("results/cup", "out").replace("python3", sys.executable)
        subprocess.run(command, shell=True, cwd=tmp_path, check=True)
        assert stored_pairs(tmp_path / "copy.db") >= before
        wait_for(lambda: pairs_in_the_file_alone() >= before, 5)
    arena("verify", "copy.db", cwd=tmp_path)


def test_two_runs_in_one_process_cannot_share_a_folder(tmp_path):
    with open_writer(tmp_path):
        with pytest.raises(InputError, match="in use"), open_writer(tmp_path):
            pass
        assert "in use" in arena("run", "random", "greedy", "--out", tmp_path, cwd=tmp_path, ok=False).stderr
    assert len(run(tmp_path, field(2))) == 2


def mount(monkeypatch, folder, kind, options="rw"):
    mounts = [
        *psutil.disk_partitions(all=True),
        SimpleNamespace(device="x", mountpoint=str(folder), fstype=kind, opts=options),
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)


@pytest.mark.parametrize("drive", [["9p", "rw,aname=drvfs;path=C:"], *slow(["nfs4"], ["fuse.sshfs"])])
def test_on_a_drive_without_shared_memory_a_run_needs_none_and_keeps_readers_out(tmp_path, monkeypatch, drive):
    mount(monkeypatch, tmp_path, *drive)
    assert len(run(tmp_path, field(2))) == 2
    with open_writer(tmp_path) as writer:
        writer.add([], {1: {1: 1}})
        assert {file.name for file in tmp_path.glob("results.db*")} == {"results.db", "results.db-wal"}
        with pytest.raises(InputError, match="cannot be read safely"):
            Results(tmp_path)
    assert len(run(tmp_path, field(2), matches=4)) == 4


def test_the_self_test_names_a_python_on_a_windows_drive(monkeypatch):
    def without_effect(command, writable):
        return open_ruleset(replace(command, readable=()), writable)

    mount(monkeypatch, Path(sys.base_prefix).resolve(), "9p", "rw,aname=drvfs;path=C:")
    assert selftest.self_test().problem is None
    monkeypatch.setattr("arena.sandbox.launcher.open_ruleset", without_effect)
    assert "a Windows drive" in selftest.self_test().problem


@pytest.mark.slow
def test_more_jobs_than_open_files_allow(tmp_path):
    arguments = ["run", *[TRIVIAL_BOT] * 8, "--target", "1", "--matches", "4", "--jobs", "500", "--out", "out"]

    def limited(files):
        command = ["sh", "-c", f'ulimit -n {files}; exec "$@"', "sh", *ARENA, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    done = limited(128)
    assert (done.returncode, "ulimit" in done.stderr, "Replaying" in done.stderr) == (0, True, False), done.stderr
    assert {(row["matches"], row["faults"]) for row in standings(tmp_path / "out").values()} == {(28, 0)}
    done = limited(40)
    assert (done.returncode, "ulimit" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


@pytest.mark.parametrize(
    "files",
    [
        {"own": "0::/a/b", "a/memory.max": "1300", "a/memory.current": "500", "a/memory.stat": "inactive_file 200"}
        | {"a/b/memory.max": "max", "a/b/memory.current": "9", "a/b/memory.stat": ""},
        {"own": "4:memory:/docker/x", "memory/memory.limit_in_bytes": "1300", "memory/memory.usage_in_bytes": "500"}
        | {"memory/memory.stat": "total_inactive_file 200"},
    ],
)
def test_a_containers_memory_bounds_the_jobs(tmp_path, monkeypatch, files):
    monkeypatch.setattr(resources, "_CGROUPS", write_folder(tmp_path, files))
    monkeypatch.setattr(resources, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(resources, "allowed_cores", lambda: range(16))
    assert resources.available_memory() == 1000
    assert [resources.choose_jobs(*asked) for asked in ((None, 300), (None, 2000), (None, 1), (5, 2000))] == [
        3,
        1,
        16,
        5,
    ]


@pytest.mark.parametrize("kills", [1, pytest.param(99, marks=pytest.mark.slow)])
def test_a_bot_that_the_host_kills_is_not_charged(tmp_path, kills):
    victim = write(tmp_path / "victim.py", script("import time; time.sleep(0.02)"))
    with started("run", victim, TRIVIAL_BOT, "--target", 1, "--matches", 2, "--out", "out", cwd=tmp_path) as running:
        while running.poll() is None and kills:
            with suppress(psutil.Error):
                for bot in descendants(running.pid, "-P victim.py")[:1]:
                    assert Path(f"/proc/{bot.pid}/oom_score_adj").read_text() == "1000\n"
                    bot.kill()
                    wait_for(lambda: not living([bot]))  # noqa: B023
                    kills -= 1
        _, stderr = running.communicate(timeout=60)
    faults = [match["fault"] for match in exported(tmp_path / "out")]
    expected = (1, [], 3) if kills else (0, [None, None], 1)
    assert (running.returncode, faults, stderr.count("Replaying from match 1a")) == expected


@pytest.mark.parametrize("confined", [True, False])
@pytest.mark.parametrize(
    "code",
    [
        "import os; os.kill(os.getpid(), 9)",
        "import signal; signal.raise_signal(9)",
        "import resource; resource.setrlimit(resource.RLIMIT_CPU, (0, 0))\nwhile True: pass",
    ],
)
def test_a_bot_cannot_pass_its_own_death_off_as_the_hosts(tmp_path, code, confined):
    bot = find_bot(str(write(tmp_path / "mine.py", script(code))))
    assert fault_of(bot, confined=confined, move_time=5).kind == "crash"


@pytest.mark.parametrize("command", [["stats"], ["matches"], ["replay", "1a"], ["stats", "--format", "csv"]])
def test_an_ascii_stdout_stops_nothing(tmp_path, command):
    store(tmp_path, {"Niccolò": 0, "b": 1}, pairs=1)
    shown = arena(command[0], tmp_path, *command[1:], cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "Niccolò" in shown or (r"Niccol\xf2" in shown and "csv" not in command)
