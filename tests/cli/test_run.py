"""`arena run` and `arena doctor`, as a user types them."""

import subprocess
import sys

import pytest
from commands import arena, standings
from scripts import write
from tables import MISBEHAVING, PLAIN_BOT

# The libraries are loaded first, since this is still Linux to them.
ON_A_MAC = """
import os, sys, time, psutil, multiprocessing, matplotlib.figure, rich.progress, sysconfig, click, uuid, urllib.request
sysconfig.get_config_vars()
sys.platform = PLATFORM
sys.modules["landlock"] = sys.modules["pyseccomp"] = None
del os.sched_getaffinity, os.sched_setaffinity, time.clock_gettime_ns, psutil.Process.cpu_num
from arena.cli.main import main
main()
"""


def elsewhere(*args, cwd, platform="darwin"):
    command = [sys.executable, "-P", "-c", ON_A_MAC.replace("PLATFORM", repr(platform)), *map(str, args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)


@pytest.mark.slow
def test_with_no_arguments_the_quick_house_bots_meet_the_submitted_ones(tmp_path):
    (tmp_path / "my bot.py").write_bytes(PLAIN_BOT.read_bytes())
    arena("submit", "my bot.py", cwd=tmp_path)
    done = arena("run", "--matches", "1", cwd=tmp_path)
    (folder,) = (tmp_path / "results").iterdir()
    assert {name: row["matches"] for name, row in standings(folder).items()} == dict.fromkeys(
        ["random", "greedy", "expert", "my bot"], 6
    )
    assert "my bot" in done.stdout
    assert "1 is rounded up to 2" in done.stderr
    assert (folder / "ratings.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["missing.yaml"], "cannot read missing.yaml: No such file or directory"),
        (["greedy", "missing.py"], "there is no bot at missing.py"),
        (["greedy", "notes.txt"], "notes.txt is not a bot"),
        (["greedy"], "needs at least 2 bots"),
        (["greedy", "t.yaml"], "either one tournament file or bots"),
        (["--move-time", "soon"], "'soon' is not a duration"),
        (["--rules", "scopne"], "did you mean 'scopone'"),
        (["--jobs", "0"], "out of range"),
        (["--out", "notes.txt/results"], "cannot write results to notes.txt/results"),
    ],
)
def test_bad_input_is_one_message_and_writes_nothing(tmp_path, args, message):
    (tmp_path / "notes.txt").write_text("not a bot")
    done = arena("run", *args, cwd=tmp_path, ok=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.slow
def test_the_doctor_tries_each_protection_and_toolchain(tmp_path):
    write(tmp_path / "bin" / "javac", "#!/bin/sh\nexit 3").chmod(0o755)
    report = arena("doctor", cwd=tmp_path, env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin"}).stdout
    states = {line[15:].split()[0]: line.split()[0] for line in report.splitlines() if line.startswith("  ")}
    assert (states["Python"], states["Java"] in ("FAILS", "missing")) == ("plays", True)
    assert (report.count("  working  "), report.count("NOT WORKING")) == (14, 0)
    sick = elsewhere("doctor", cwd=tmp_path)
    assert (sick.returncode, sick.stdout.count("NOT WORKING")) == (1, 11)
    assert "it needs Linux" in sick.stdout


def test_without_a_sandbox_a_bot_that_is_not_trusted_is_refused(tmp_path):
    refused = elsewhere("run", "greedy", PLAIN_BOT, cwd=tmp_path)
    assert (refused.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "If you trust every bot here, add --trust-bots" in refused.stderr


@pytest.mark.slow
def test_without_a_sandbox_house_bots_and_trusted_ones_run(tmp_path):
    house = elsewhere("run", "greedy", "random", "--matches", "2", "--out", "house", cwd=tmp_path)
    assert house.returncode == 0, house.stderr
    assert "ran without the sandbox" in house.stdout

    bots = ("greedy", PLAIN_BOT, MISBEHAVING / "stops_reading.py")
    flags = ("--trust-bots", "--matches", "2", "--move-time", "200ms", "--out", "trusted")
    trusted = elsewhere("run", *bots, *flags, cwd=tmp_path)
    assert trusted.returncode == 0, trusted.stderr
    assert [row["status"] for row in standings(tmp_path / "trusted").values()] == ["rated", "rated", "benched"]


def test_windows_users_are_pointed_to_wsl2(tmp_path):
    done = elsewhere("run", cwd=tmp_path, platform="win32")
    assert (done.returncode, "WSL2" in done.stderr) == (1, True)
