import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from scripts import script, write
from tables import HELLO, fault_of, misbehaving, play

from arena.entrants.sources import path_source
from arena.referee.bot_process import BotProcess
from arena.referee.clock import TICK_MS, SleepWatch, time_bucket
from arena.referee.limits import Limits
from arena.referee.usage import Usage
from arena.sandbox import process
from arena.sandbox.launcher import Launcher
from arena.sandbox.meter import PortableMeter

pytestmark = pytest.mark.usefixtures("workspaces")


@pytest.fixture(params=["sandbox", "portable"])
def options(request, monkeypatch):
    """The clocks must hold on the path for machines without Linux's calls too."""
    if request.param == "portable":
        monkeypatch.setattr(process, "meter_for", PortableMeter)
        monkeypatch.setattr(sys, "platform", "darwin")
    return {"confined": request.param == "sandbox"}


@pytest.mark.parametrize(
    ("bot", "message"),
    [
        (["thinks", 0.15], "of CPU time, past the move_time limit of 100 ms"),
        (["thinks_on_many_threads"], "past the move_time limit"),
        (["sleeps", 60], "asleep or blocked"),
        (["stops_itself"], "asleep or blocked"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_overrunning_is_a_timeout(bot, message, options):
    fault = fault_of(misbehaving(*bot), move_time=0.1, **options)
    assert fault.kind == "timeout"
    assert message in fault.message


def test_a_crash_and_the_memory_watch_work_on_both_paths(options):
    assert "RuntimeError" in fault_of(misbehaving("raises"), **options).message
    assert fault_of(misbehaving("hoards_memory"), memory=64 << 20, **options).kind == "limit"


def test_a_late_line_never_answers_a_later_turn():
    played = play(misbehaving("thinks_once", 0.06), move_time=0.05, pairs=2)
    assert [fault.kind for fault in played.faults] == ["timeout"] * 4


def test_starting_has_its_own_limit():
    assert play(misbehaving("starts_slowly"), move_time=0.1).faults == []


def test_the_bank_pays_for_an_overrun_and_refills_each_match():
    played = play(misbehaving("thinks_once", 0.1), move_time=0.05, time_bank=0.09, pairs=2)
    assert played.faults == []
    banks = list(map(int, played.log.split()))
    assert banks.count(90) == 8
    assert max(set(banks) - {90}) <= 40
    assert "left in its bank" in fault_of(misbehaving("thinks_once", 0.1), move_time=0.05, time_bank=0.03).message


def test_waiting_for_a_cpu_is_not_charged(workspaces, tmp_path):
    thinks = "import time\nuntil = time.process_time() + 0.015\nwhile time.process_time() < until: pass"
    workspace, limits = workspaces[True], Limits(move_time=0.03)
    program = workspace.prepare(workspace.enter(path_source(write(tmp_path / "a.py", script(thinks)))), limits, HELLO)
    cores = os.sched_getaffinity(0)
    with ExitStack() as stack:
        os.sched_setaffinity(0, {min(cores)})
        stack.callback(os.sched_setaffinity, 0, cores)
        stack.enter_context(launcher := Launcher(confined=True))  # its processes inherit the one core
        stack.callback((bot := BotProcess(launcher, program, limits, Usage(1000))).kill)
        bot.greet(HELLO)
        for _ in range(4):  # each move of 15 ms now lasts about 75
            hog = stack.enter_context(subprocess.Popen(["timeout", "60", "sh", "-c", "while :; do :; done"]))
            stack.callback(hog.terminate)
        assert [bot.ask(b'{"type":"turn","view":0,"legal":[7]}\n', ()) for _ in range(10)] == [b"7\n"] * 10


def test_a_bot_that_thinks_off_turn_is_frozen_and_costs_nobody_a_match():
    played = play(misbehaving("thinks_off_turn"), misbehaving("thinks_once", 0.4), move_time=0.5)
    assert played.faults == []
    assert max(map(float, played.log.split())) < 0.6  # unfrozen, it would have had its opponents' 0.8 s


def test_a_suspended_host_is_not_the_bots_sleep(monkeypatch):
    watch = SleepWatch(0)
    monkeypatch.setattr("time.monotonic_ns", lambda: 10**20)
    watch.look("asleep", 0)
    assert watch.slept_ns == 2 * TICK_MS * 1_000_000


def test_a_runnable_bot_that_never_runs_counts_as_hung_after_a_while():
    watch = SleepWatch(0)
    for _ in range(300):
        watch.look("runnable", 0)
    assert watch.slept_ns == 0
    for _ in range(100):
        watch.look("runnable", 0)
    assert watch.slept_ns > 0


@pytest.mark.parametrize("nanoseconds", [0, 7, 16, 17, 123_456, 10**9])
def test_a_bucket_is_at_most_an_eighth_wide(nanoseconds):
    assert time_bucket(nanoseconds) <= nanoseconds <= time_bucket(nanoseconds) * 9 / 8


def test_sleep_drains_the_bank():
    fault = fault_of(misbehaving("sleeps", 0.15), move_time=0.02, time_bank=0.3)
    assert (fault.kind, json.loads(fault.turn)["bank_ms"] < 300) == ("timeout", True)
