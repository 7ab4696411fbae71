"""Each attempt is aimed at a canary that the test made, and succeeds without the sandbox."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from msgspec.structs import replace
from scripts import write_folder
from tables import HELLO, batch, batch_player, fault_of, misbehaving, play

from arena.entrants.sources import find_bot
from arena.entrants.workspace import Workspace
from arena.errors import InputError
from arena.referee.limits import Limits
from arena.referee.match import failure_to_start
from arena.referee.pool import Unstartable
from arena.sandbox.selftest import PROTECTIONS, can_hold_calls, probe, self_test

pytestmark = pytest.mark.usefixtures("workspaces")


@pytest.fixture
def failure_of(workspaces):
    """Why a bot does not start, if it does not. These bots make their attempts before they answer hello."""

    def failure_of(source, *, confined):
        workspace = workspaces[confined]
        program = workspace.prepare(workspace.enter(source), Limits(), HELLO)
        failure = failure_to_start(workspace.launcher, program, Limits(), HELLO)
        return failure and failure.reason

    return failure_of


@pytest.fixture
def check_guard(failure_of):
    def check_guard(source, untouched=lambda: True):
        assert "The sandbox forbids" in failure_of(source, confined=True)
        assert untouched()
        assert failure_of(source, confined=False) is None

    return check_guard


@pytest.mark.parametrize(
    "name", ["reads_a_file", "lists_a_folder", "writes_a_file", "deletes_a_file", "truncates_a_file"]
)
def test_files(check_guard, name, tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("secret")
    before = canary.stat()
    check_guard(misbehaving(name, canary), lambda: canary.stat() == before and canary.read_text() == "secret")


@pytest.mark.parametrize("name", ["changes_a_mode", "changes_a_time"])
def test_setting_a_mode_or_a_time_does_nothing(failure_of, name, tmp_path):
    canary = tmp_path / "canary"
    canary.touch()
    before = canary.stat()
    assert failure_of(misbehaving(name, canary), confined=True) is None
    assert canary.stat() == before
    assert failure_of(misbehaving(name, canary), confined=False) is None
    assert canary.stat() != before


@pytest.mark.parametrize("name", ["shares_memory", "forks", "starts_a_process"])
def test_channels_to_a_partner_and_new_processes(check_guard, name):
    check_guard(misbehaving(name))


@pytest.mark.parametrize("name", ["connects_by_tcp", "sends_by_udp"])
def test_loopback(check_guard, name):
    with socket.socket(type=socket.SOCK_STREAM if "tcp" in name else socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        if "tcp" in name:
            listener.listen()
        check_guard(misbehaving(name, listener.getsockname()[1]))


def test_unix_sockets(check_guard):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/canary")
        listener.listen()
        check_guard(misbehaving("connects_by_unix_socket", f"{folder}/canary"))


@pytest.mark.parametrize("attempt", ["own.sendto(b'x', path)", "own.connect(path)", "own.sendmsg([b'x'], [], 0, path)"])
@pytest.mark.parametrize("step", ["run", "build"])
def test_a_pair_of_sockets_reaches_nothing_else(failure_of, step, attempt, tmp_path):
    kind = socket.SOCK_SEQPACKET if step == "build" else socket.SOCK_STREAM
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, kind) as listener:
        listener.bind(f"{folder}/canary")
        listener.listen()
        code = f"""import errno, socket
own, other, path = *socket.socketpair(type={int(kind)}), "{folder}/canary"
own.send(b"x"), other.recv(1)
try: {attempt}
except OSError as error: raise SystemExit(errno.errorcode[error.errno])
raise SystemExit("sent")"""
        manifest = "run: python a.py" if step == "run" else "build: python a.py\nrun: sh"
        entry = write_folder(tmp_path / "bot", {"a.py": code, "bot.yaml": manifest})
        assert "ENOSYS" in failure_of(find_bot(str(entry)), confined=True)
        assert "ENOSYS" not in failure_of(find_bot(str(entry)), confined=False)


CANARY = """
import ctypes, sys
ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)  # lets anyone trace it, where Yama would not
print(flush=True)
sys.stdin.read()
"""


@pytest.mark.parametrize(
    "name", ["signals_a_process", "inspects_a_process", "traces_a_process", "limits_a_process", "renices_a_process"]
)
def test_other_processes(check_guard, name):
    with subprocess.Popen([sys.executable, "-c", CANARY], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as canary:
        canary.stdout.readline()
        check_guard(misbehaving(name, canary.pid), lambda: canary.poll() is None)


def test_other_entrants_snapshots_are_unreadable_in_a_match(workspaces):
    rival = workspaces[True].snapshot_of(workspaces[True].enter(find_bot("greedy"))) / "greedy.py"
    assert "The sandbox forbids" in fault_of(misbehaving("reads_a_file", rival)).message
    assert play(misbehaving("reads_a_file", rival), confined=False).faults == []


def test_the_users_environment_is_hidden(monkeypatch):
    monkeypatch.setenv("CANARY_TOKEN", "secret")
    log = play(misbehaving("prints_its_environment")).log
    assert "PYTHONPATH" in log
    assert "CANARY_TOKEN" not in log


def test_numpy_and_threads_work():
    played = play(misbehaving("uses_numpy_and_threads"))
    assert played.faults == []
    assert set(played.log.split()) == {"8.0"}


def test_a_folder_bot_reads_its_own_files_but_no_link_leads_outside(tmp_path):
    (tmp_path / "canary").write_text("secret")
    folder = tmp_path / "bot"
    folder.mkdir()
    (folder / "bot.py").write_bytes(misbehaving("reads_a_file").path.read_bytes())
    (folder / "weights").write_text("own")
    (folder / "link").symlink_to(tmp_path / "canary")
    assert play(replace(find_bot(str(folder)), args=("weights",))).faults == []
    assert "FileNotFoundError" in fault_of(replace(find_bot(str(folder)), args=("link",))).message


def test_an_edit_after_entering_changes_nothing(tmp_path):
    script = tmp_path / "mine.py"
    script.write_bytes(find_bot("greedy").path.read_bytes())
    with batch_player(find_bot(str(script)), find_bot("random")) as player:
        script.write_text("raise SystemExit(1)")
        assert [match.fault for match in player.play(batch((1, 2, 1, 2))).rotations[0].matches] == [None, None]


@pytest.mark.parametrize("step", ["cat {canary}", "echo changed > {canary}", "ln -s {canary} link && cat link"])
def test_a_build_is_confined_too(workspaces, step, tmp_path):
    canary, folder = tmp_path / "canary", tmp_path / "bot"
    canary.write_text("secret")
    folder.mkdir()
    (folder / "bot.yaml").write_text(f"run: sh\nbuild: {step.format(canary=canary)}")
    for confined, workspace in workspaces.items():
        assert canary.read_text() == "secret"
        program = workspace.prepare(workspace.enter(find_bot(str(folder))), Limits(), HELLO)
        assert isinstance(program, Unstartable) == confined


def test_results_are_refused_a_place_that_bots_can_read():
    with Workspace(confined=True) as workspace, pytest.raises(InputError, match="bots could read"):
        workspace.keep_private([Path(os.__file__).parent / "results"])


def test_the_self_test_passes_and_can_fail():
    assert self_test() == (frozenset(PROTECTIONS), None)
    assert probe(confined=False) == {"private", "disk", "memory", "environment"}


def test_the_doctor_can_tell_whether_calls_are_held(monkeypatch):
    assert can_hold_calls()
    monkeypatch.setattr("arena.sandbox.launcher.holding_filter", lambda **_: (b"", -1))
    assert not can_hold_calls()
