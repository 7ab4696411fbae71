"""Whatever stops a run, no bot survives it and no match is lost or doubled."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time

import pytest
from commands import arena, descendants, living, started, wait_for
from tables import MISBEHAVING, TRIVIAL_BOT

from arena.files.locks import locked
from arena.store.folder import LOCK
from arena.store.writer import Writer
from tournaments import exported, field, stored_pairs
from tournaments import run as play

SPINNING = ("run", MISBEHAVING / "spins.py", "random", "--move-time", "50s", "--jobs", "2", "--out", "out")
QUICK = ("run", TRIVIAL_BOT, TRIVIAL_BOT, "--rules", "scopone", "--seed", "7", "--jobs", "2", "--matches", "1200")


@pytest.fixture
def scratch(tmp_path):
    (tmp_path / "tmp").mkdir()
    return tmp_path / "tmp"


def wait_until_spinning(run):
    wait_for(
        lambda: (
            sum(bot.cpu_times().user > 0.3 for bot in descendants(run.pid, "spins.py") if bot.ppid() != run.pid) >= 2
        )
    )
    return descendants(run.pid)


def workers(run):
    return [process for process in descendants(run.pid, "-m arena") if process.ppid() == run.pid]


@pytest.mark.parametrize("flags", [(), pytest.param(("--trust-bots",), marks=pytest.mark.slow)])
def test_ctrl_c_in_a_long_think_forfeits_nothing_and_leaves_nothing(tmp_path, scratch, flags):
    with started(*SPINNING, *flags, cwd=tmp_path, env={"TMPDIR": str(scratch)}) as run:
        everyone = wait_until_spinning(run)
        refused = arena(*SPINNING, *flags, cwd=tmp_path, ok=False)
        os.killpg(run.pid, signal.SIGINT)
        _, stderr = run.communicate(timeout=30)
    assert (refused.returncode, "in use by another run" in refused.stderr) == (2, True)
    assert run.returncode == 130
    assert "To resume:\n  arena run " in stderr
    assert "Traceback" not in stderr
    assert (living(everyone), list(scratch.iterdir()), exported(tmp_path / "out")) == ([], [], [])


@pytest.mark.parametrize("flags", [(), ("--trust-bots",)])
@pytest.mark.parametrize("kill", [os.kill, pytest.param(os.killpg, marks=pytest.mark.slow)])
def test_nothing_survives_a_killed_referee(tmp_path, scratch, kill, flags):
    with started(*SPINNING, *flags, cwd=tmp_path, env={"TMPDIR": str(scratch)}) as run:
        everyone = wait_until_spinning(run)
        kill(run.pid, signal.SIGKILL)
        wait_for(lambda: not living(everyone), 20)
    assert list(scratch.iterdir()) == []


def test_no_bot_survives_even_if_its_supervisor_is_killed_too(tmp_path, scratch):
    with started(*SPINNING, cwd=tmp_path, env={"TMPDIR": str(scratch)}) as run:
        everyone = wait_until_spinning(run)
        supervisors = descendants(run.pid, "supervisor.py")
        os.killpg(run.pid, signal.SIGSTOP)
        for supervisor in supervisors:
            supervisor.kill()
        os.killpg(run.pid, signal.SIGKILL)
        wait_for(lambda: not living(everyone), 20)
    assert len(supervisors) == 3


@pytest.mark.parametrize("settings", [{"matches": 6}, {"format": "swiss", "rounds": 4, "matches": 4}], ids=str)
def test_a_killed_run_resumes_to_the_results_of_a_clean_one_whatever_the_jobs(tmp_path, settings):
    add, out = Writer.add, tmp_path / "out"

    def add_and_die(writer, *args):
        add(writer, *args)
        if writer.read().rotation_count() >= 3:
            os.kill(os.getpid(), signal.SIGKILL)

    def play_until_killed():
        Writer.add = add_and_die  # only in the forked process
        play(out, field(3), jobs=2, **settings)

    clean = play(tmp_path / "clean", field(3), **settings)
    killed = multiprocessing.get_context("fork").Process(target=play_until_killed)
    killed.start()
    killed.join()
    with locked(out / LOCK):  # its workers hold that until they have ended too
        assert (killed.exitcode, 6 <= 2 * stored_pairs(out) < len(clean)) == (-signal.SIGKILL, True)
    assert play(out, field(3), jobs=2, **settings) == clean
    assert len({str(match["deals"][0]["hands"]) for match in clean}) == len(clean) / 2, "a rematch has new deals"


@pytest.fixture(scope="module")
def clean_run(tmp_path_factory):
    folder, scratch = tmp_path_factory.mktemp("clean"), tmp_path_factory.mktemp("scratch")
    arena(*QUICK, "--out", "out", cwd=folder, env={"TMPDIR": str(scratch)})
    assert list(scratch.iterdir()) == []
    return exported(folder / "out")


@pytest.mark.slow
def test_the_matches_of_a_killed_worker_or_supervisor_are_replayed(tmp_path, clean_run):
    with started(*QUICK, "--out", "out", cwd=tmp_path) as run:
        wait_for(lambda: stored_pairs(tmp_path / "out") > 10)
        first, second = workers(run)
        orphans = [*descendants(first.pid), *descendants(second.pid)]
        descendants(second.pid, "supervisor.py")[0].kill()
        first.kill()
        _, stderr = run.communicate(timeout=200)
    assert run.returncode == 0
    assert f"worker {first.pid} died" in stderr
    assert living(orphans) == []
    assert exported(tmp_path / "out") == clean_run


@pytest.mark.slow
@pytest.mark.parametrize("kills", [3, 20])
def test_killed_at_random_moments_it_ends_with_the_matches_of_a_clean_run(tmp_path, scratch, clean_run, kills):
    chance, out = random.Random(1), tmp_path / "out"
    for attempt in range(kills):
        before = stored_pairs(out)
        with started(*QUICK, "--out", out, cwd=tmp_path, env={"TMPDIR": str(scratch)}) as run:
            if attempt % 3:
                wait_for(lambda: stored_pairs(out) > before or run.poll() is not None)  # noqa: B023
            time.sleep(chance.uniform(0, 0.04 if attempt % 3 else 0.6))
    assert 0 < stored_pairs(out) < 600
    arena(*QUICK, "--out", out, cwd=tmp_path)
    assert exported(out) == clean_run


@pytest.mark.slow
def test_no_helper_process_is_left_where_python_does_not_fork_by_default(tmp_path):
    script = """
import multiprocessing, psutil
from arena.cli.main import main
multiprocessing.set_start_method("forkserver")
main(["run", "random", "greedy", "--matches", "2"], standalone_mode=False)
print([child.cmdline() for child in psutil.Process().children()])
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert run.stdout.splitlines()[-1] == "[]"
