"""Against a real Dask scheduler and workers on the loopback address."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from commands import arena, descendants, living, standings, started, wait_for
from msgspec.structs import replace
from scripts import script, write
from small_games import CYCLES, bot, nim
from tables import MISBEHAVING, TRIVIAL_BOT, misbehaving
from tools import need

from arena.entrants.sources import find_bot
from arena.errors import HostError
from arena.game import GameError
from arena.game.finding import find_game
from arena.referee.grants import Grant
from tournaments import exported, named, run, stored_pairs

LONG = ("run", TRIVIAL_BOT, "random", "--rules", "scopone", "--seed", "7", "--matches", "200")


class Cluster:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", file)
        self.address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]

    def worker(self, name, setup="pass"):
        """With a temporary folder and a build cache of its own, as on another machine."""
        options = ("--name", name, "--nthreads", "1", "--no-nanny", "--preload", f"import os\n{setup}\n")
        process = self._start(name, "worker", self.address, *options)
        wait_for(lambda: "Registered to" in (self._folder / name / "log").read_text())
        return process

    def leftovers(self, name):
        return list((self._folder / name).glob("arena-*"))

    def _start(self, name, *args):
        home = self._folder / name
        home.mkdir()
        loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *map(str, args), *loopback],
            cwd=home,
            env=os.environ | {"TMPDIR": str(home), "XDG_CACHE_HOME": str(home)},
            stderr=self._stack.enter_context((home / "log").open("w")),
        )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def test_a_cluster_plays_the_same_matches_and_refuses_unfit_workers_by_name(cluster, tmp_path, caplog):
    need("cc")
    cluster.worker("old", "import arena; arena.__version__ = '0.9'")
    cluster.worker("open", "import arena.sandbox.selftest as test; test._missing_support = lambda: 'no Landlock'")
    bots = [find_bot("greedy"), named("built"), misbehaving("fails_to_import")]
    with pytest.raises(HostError, match="no worker can play") as refusal:
        run(tmp_path / "far", bots, cluster=cluster.address)
    assert "worker old (tcp://127.0.0.1:" in str(refusal.value)
    assert "it has Scopa Arena 0.9" in str(refusal.value)
    assert "it has no sandbox: no Landlock" in str(refusal.value)

    worker = cluster.worker("fit")
    assert run(tmp_path / "far", bots, matches=20, cluster=cluster.address) == run(tmp_path / "near", bots, matches=20)
    assert "worker open" in caplog.text
    assert (descendants(worker.pid), cluster.leftovers("fit")) == ([], [])
    assert list((tmp_path / "fit" / "scopa-arena").glob("*/*/bot.out"))


@pytest.mark.slow
def test_a_cluster_plays_a_duel_and_a_game_with_long_turns(cluster, tmp_path):
    cluster.worker("fit")
    duel = arena("duel", "greedy", "random", "--cluster", cluster.address, "--require", "stronger", cwd=tmp_path)
    assert "stronger" in duel.stdout

    game = nim(tmp_path, '{"sticks": self.sticks}', '{"sticks": self.sticks, "map": "." * 2**20}')
    flags = ("--game", game, "--matches", 2, "--cluster", cluster.address, "--out", "wide")
    arena("run", "random", bot(tmp_path, "plain"), *flags, cwd=tmp_path)
    assert [(row["matches"], row["faults"]) for row in standings(tmp_path / "wide").values()] == [(2, 0), (2, 0)]


@pytest.mark.slow
def test_workers_die_and_join_and_a_lost_scheduler_leaves_a_resumable_run(cluster, tmp_path):
    out = tmp_path / "far"
    doomed = cluster.worker("doomed")
    with started(*LONG[:-1], "100000", "--out", out, "--cluster", cluster.address, cwd=tmp_path) as director:
        wait_for(lambda: stored_pairs(out) > 3)
        orphans = descendants(doomed.pid)
        doomed.kill()
        wait_for(lambda: not living(orphans), 20)
        before = stored_pairs(out)
        late = cluster.worker("late")
        wait_for(lambda: stored_pairs(out) > before + 5)
        playing = descendants(late.pid)
        cluster.scheduler.kill()
        _, stderr = director.communicate(timeout=100)
    assert len(orphans) >= 8
    assert "worker doomed" in stderr
    assert (director.returncode, "lost the Dask scheduler" in stderr, "Traceback" in stderr) == (1, True, False)
    assert "distributed" not in stderr
    late.kill()
    wait_for(lambda: not living(playing), 20)

    arena(*LONG, "--out", out, cwd=tmp_path)
    arena(*LONG, "--out", "near", cwd=tmp_path)
    assert [match for match in exported(out) if int(match["pair"]) <= 100] == exported(tmp_path / "near")


@pytest.mark.slow
def test_ctrl_c_ends_the_bots_on_the_workers(cluster, tmp_path):
    worker = cluster.worker("one")
    command = ("run", MISBEHAVING / "spins.py", "random", "--move-time", "50s", "--cluster", cluster.address)
    with started(*command, cwd=tmp_path) as director:
        wait_for(lambda: any(bot.cpu_times().user > 0.3 for bot in descendants(worker.pid, "spins.py")))
        director.send_signal(signal.SIGINT)
        director.communicate(timeout=30)
    assert director.returncode == 130
    assert (descendants(worker.pid), cluster.leftovers("one")) == ([], [])


@pytest.mark.slow
def test_an_unreachable_scheduler_is_a_clear_error_and_writes_nothing(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = arena("run", "greedy", "random", "--cluster", address, cwd=tmp_path, ok=False)
    assert (done.returncode, done.stderr) == (1, f"Error: no Dask scheduler answered at {address} within 5 s\n")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_game_given_as_a_file_reaches_the_workers(cluster, tmp_path):
    cluster.worker("one")
    options = {"game": find_game(str(nim(tmp_path))).configured("short", {}).with_opening(2), "matches": 6}
    (tmp_path / "nim.py").unlink()
    bots = [find_bot("random"), named("first")]
    assert run(tmp_path / "there", bots, cluster=cluster.address, **options) == run(tmp_path / "here", bots, **options)
    failing = find_game(str(nim(tmp_path, '{"sticks": self.sticks}', "1 / 0")))
    with pytest.raises(GameError, match="ZeroDivisionError"):
        run(tmp_path / "failing", bots, cluster=cluster.address, game=failing)


@pytest.mark.slow
def test_a_game_given_as_a_folder_reaches_the_workers(cluster, tmp_path):
    cluster.worker("one")
    game = find_game(str(shutil.copytree(CYCLES, tmp_path / "cycles")))
    shutil.rmtree(tmp_path / "cycles")
    bots, options = [find_bot(name, game=game) for name in ("roomy", "random")], {"game": game, "matches": 4}
    assert run(tmp_path / "there", bots, cluster=cluster.address, **options) == run(tmp_path / "here", bots, **options)


@pytest.mark.slow
def test_an_agent_gets_its_variable_from_the_worker_and_its_failed_rotation_is_played_again(cluster, tmp_path, caplog):
    cluster.worker("without")
    cluster.worker("with", "os.environ['AGENT_KEY'] = 'of-the-worker'")
    once = "import os, pathlib\nprint('key', os.environ['AGENT_KEY'], file=sys.stderr)\n"
    once += f"asked = pathlib.Path({str(tmp_path / 'asked')!r})\n"
    once += (
        "asked.open('a').write('x')\nif len(asked.read_text()) <= 4: reply = {'service_failed': 1, 'retry_after': 0}"
    )
    agent = replace(named("agent", write(tmp_path / "a.py", script(once))), grant=Grant(True, ("AGENT_KEY",)))
    matches = run(tmp_path / "out", [agent, find_bot("greedy")], cluster=cluster.address)
    assert [match["fault"] for match in matches] == [None, None]
    assert "AGENT_KEY, which its environment lacks" in caplog.text
    assert "will be played again" in caplog.text
    assert "key ***" in (tmp_path / "out" / "logs" / "agent.log").read_text()
