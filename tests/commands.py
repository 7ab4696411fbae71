"""Running the real `arena` command, and watching the processes that it starts."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
from click.testing import CliRunner

from arena.cli.main import main

ARENA = [sys.executable, "-P", "-m", "arena"]
HANG_SECONDS = 300
"""Only ends a test that would otherwise hang. A server's children run at a low priority, behind every other test."""


def arena(*args, cwd, ok=True, env=None, input=None):
    """Run `arena ARGS`; unless `ok` is false, it must succeed. It never shows a traceback of its own."""
    done = subprocess.run(
        [*ARENA, *map(str, args)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=input or "",
        capture_output=True,
        text=True,
        timeout=HANG_SECONDS,
    )
    assert not ok or done.returncode == 0, done.stderr
    assert f"arena{os.sep}cli{os.sep}main.py" not in done.stderr, done.stderr
    return done


@contextmanager
def started(*args, cwd, env=None):
    """`arena ARGS` in the background, in a process group of its own as under a shell."""
    with subprocess.Popen(
        [*ARENA, *map(str, args)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def standings(folder):
    """Asked in this process, since many tests ask and a new one would spend its time on imports."""
    done = CliRunner().invoke(main, ["standings", str(folder), "--format", "json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return {row["bot"]: row for row in json.loads(done.stdout)["bots"]}


def wait_for(condition, seconds=HANG_SECONDS):
    """The first true value of `condition()`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "it never happened"
        time.sleep(0.01 + min(waited / 30, 0.2))  # asking often would take the CPU from what is waited for
    return value


def descendants(pid, named=""):
    """The living processes below `pid` whose command line holds `named`."""
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if named in " ".join(process.cmdline()):
                found.append(process)
    return living(found)


def living(processes):
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive
