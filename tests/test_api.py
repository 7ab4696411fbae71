"""arena.api, from a program and from a real Jupyter kernel."""

import json
import logging
import multiprocessing
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from commands import descendants, living, wait_for
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager
from tables import MISBEHAVING, TRIVIAL_BOT

from arena import api
from arena.errors import InputError
from tournaments import match_objects, stored_pairs


@pytest.mark.slow
@pytest.mark.chart
def test_the_keywords_are_the_flags(command):
    flags = ("--matches", 4, "--rules", "scopone", "--seed", 3, "--move-time", "500ms", "--memory", "1GB")
    command("run", "greedy", TRIVIAL_BOT, *flags, "--out", "command")
    keywords = {"matches": 4, "rules": "scopone", "seed": 3, "move_time": 0.5, "memory": 1 << 30}
    with api.run(["greedy", TRIVIAL_BOT], out="api", **keywords) as results:
        assert list(match_objects(results.database)) == list(
            map(json.loads, command("export", "command").stdout.splitlines())
        )
    assert Path("api/ratings.png").read_bytes() == Path("command/ratings.png").read_bytes()
    command("run", "greedy", TRIVIAL_BOT, *flags, "--out", "api")  # it would refuse any other setting
    printed = json.loads(command("duel", "greedy", "random", *flags, "--format", "json").stdout)
    verdict = api.duel("greedy", "random", **keywords)
    assert (verdict, verdict.elo, verdict.a.bot) == (printed, printed["elo"], "greedy")


@pytest.mark.parametrize(
    ("keywords", "error", "cause"),
    [
        ({"maches": 4}, TypeError, "did you mean 'matches'"),
        ({"matches": 0}, InputError, "matches"),
        ({"memory": 512}, InputError, "memory"),
        ({"rules": "poker"}, InputError, "poker"),
        ({"option": {"players": 3}}, InputError, "2, 4"),
    ],
)
def test_a_bad_keyword_is_named_and_writes_nothing(tmp_path, keywords, error, cause):
    with pytest.raises(error, match=cause):
        api.run(["greedy", "random"], out=tmp_path / "out", **keywords)
    assert list(tmp_path.iterdir()) == []


def test_two_tournaments_at_once_keep_apart_and_leave_the_process_as_it_was(tmp_path):
    def state():
        logger = logging.getLogger("arena")
        signals = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
        return logger.level, list(logger.handlers), multiprocessing.get_start_method(allow_none=True), signals

    def run(name):
        with api.run(
            [MISBEHAVING / f"{name}.py", TRIVIAL_BOT], matches=4, target=1, out=tmp_path / name, chart=False
        ) as results:
            return len(results.matches())

    names, before = ["raises", "prints_on_stdout"], state()
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(run, names)) == [4, 4]
    assert state() == before
    for name, other in (names, names[::-1]):
        log = (tmp_path / name / "arena.log").read_text()
        assert (f"{name} forfeits" in log, f"{other} forfeits" in log, log.count("workers have stopped")) == (
            True,
            False,
            1,
        )


@pytest.fixture
def kernel(tmp_path):
    manager = KernelManager(transport="ipc", ip=str(tmp_path / "k"), connection_file=str(tmp_path / "kernel.json"))
    manager._kernel_spec = KernelSpec(argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"])
    manager.start_kernel(cwd=str(tmp_path))
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(120)
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def cell(client, code):
    """What the cell printed."""
    messages = []
    reply = client.execute_interactive(code, output_hook=messages.append, timeout=120)["content"]
    assert reply["status"] == "ok", reply
    return "".join(message["content"]["text"] for message in messages if message["msg_type"] == "stream")


@pytest.mark.slow
def test_a_notebook_runs_twice_with_progress_and_an_interrupt_leaves_no_process(kernel, tmp_path):
    manager, client = kernel
    pid = int(cell(client, "import os; from arena.api import duel, run; print(os.getpid())"))
    for matches in (4, 8):
        shown = cell(client, f"r = run(['greedy', 'random'], matches={matches}, out='out'); print(len(r.matches()))")
        assert (f"{matches} of {matches} matches" in shown, shown.split()[-1], descendants(pid)) == (
            True,
            str(matches),
            [],
        )

    client.execute("run(['greedy', 'random'], matches=100_000, out='out')")
    wait_for(lambda: stored_pairs(tmp_path / "out") > 4)
    running = descendants(pid)
    manager.interrupt_kernel()
    assert client.get_shell_msg(timeout=120)["content"]["ename"] == "KeyboardInterrupt"
    assert (len(running) > 4, living(running), descendants(pid)) == (True, [], [])
    assert cell(client, "print(duel('greedy', 'random', progress=False).verdict)") == "stronger\n"
