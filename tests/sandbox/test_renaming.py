"""Builds that move files between folders, which the first version of Landlock refuses whatever its rules say."""

from pathlib import Path

import pytest
from entries import BOT, RUST, fault_in_check
from scripts import write, write_folder
from tables import HELLO
from tools import need

from arena.entrants.sources import path_source
from arena.entrants.workspace import Workspace
from arena.errors import HostError
from arena.referee.limits import Limits
from arena.report import doctor


@pytest.fixture
def first_landlock(monkeypatch):
    """A newer kernel treats the rules of the first version as Linux 5.13 does."""
    monkeypatch.setattr("landlock.plumbing.landlock_abi_version", lambda: 1)


@pytest.fixture
def workspace():
    with Workspace(confined=True, cache_builds=False) as workspace:
        yield workspace


def built(workspace, folder, code):
    """What becomes of an entry whose build is this Python code."""
    files = {"bot.yaml": "build: python make.py\nrun: python bot.py", "make.py": code, "bot.py": BOT, "a/file": "text"}
    return workspace.prepare(workspace.enter(path_source(write_folder(folder, files))), Limits(), HELLO)


def test_a_cargo_entry_with_a_library_builds(first_landlock, workspace, tmp_path):
    need("cargo", "cc")
    files = {
        "Cargo.toml": '[package]\nname = "ada"\nversion = "0.1.0"\nedition = "2021"',
        "src/lib.rs": RUST.replace("fn main", "pub fn play"),
        "src/main.rs": "fn main() { ada::play() }",
    }
    assert fault_in_check(workspace, write_folder(tmp_path / "ada", files)) is None


MOVES = """
import ctypes, errno, os, signal, subprocess, threading
def error_of(*paths):
    try: os.rename(*paths)
    except OSError as error: return error.errno
os.makedirs("b/full/of")
with open("a/open", "w") as file:
    os.rename("a/open", os.path.abspath("b/open"))
    file.write("written later")
os.rename("a/", "b/moved/")
os.rename("file", "file", src_dir_fd=os.open("b/moved", os.O_RDONLY), dst_dir_fd=os.open("b", os.O_RDONLY))
thread = threading.Thread(target=os.rename, args=("b/file", "b/full/file"))
thread.start(), thread.join()
subprocess.run(["mv", "file", "../last"], cwd="b/full", check=True)
assert error_of("b/missing", "other") == errno.ENOENT
assert error_of("missing/file", "b/other") == errno.ENOENT
assert error_of("b/full/of", "b") == errno.ENOTEMPTY
assert ctypes.CDLL(None).renameat2(-100, b"bot.py", -100, b"b/last", 1) == -1  # RENAME_NOREPLACE
assert ctypes.CDLL(None).rename(None, b"b/null") == -1
signal.signal(signal.SIGALRM, lambda *_: None)
signal.siginterrupt(signal.SIGALRM, False)
signal.setitimer(signal.ITIMER_REAL, 0.003, 0.003)
for _ in range(200):
    os.rename("b/last", "last"), os.rename("last", "b/last")
signal.setitimer(signal.ITIMER_REAL, 0)
"""


@pytest.mark.parametrize("landlock", ["first", "this kernel's"])
def test_a_build_moves_files_and_folders_within_its_own(request, workspace, tmp_path, landlock):
    if landlock == "first":
        request.getfixturevalue("first_landlock")
    program = built(workspace, tmp_path / "bot", MOVES)
    folder = Path(getattr(program, "folder", None) or pytest.fail(program.log))
    assert sorted(path.name for path in (folder / "b").iterdir()) == ["full", "last", "moved", "open"]
    assert [(folder / "b" / name).read_text() for name in ("open", "last")] == ["written later", "text"]


def test_nothing_is_moved_into_or_out_of_a_builds_folder(first_landlock, workspace, tmp_path):
    canary = write(tmp_path / "private" / "canary", "secret")
    code = f"""
import os
canary, own = {str(canary)!r}, os.getcwd()
os.mkdir("b")
for paths in [
    (canary, "b/taken"), (os.path.relpath(canary), "b/taken"), (os.path.dirname(canary), "b/taken"),
    ("a/file", canary), ("a/file", "a/../../out"), ("a/file", own + "-beside"), (own, "b/all"), ("..", "b/all"),
    (canary, canary + "-renamed"), (canary, os.path.dirname(canary) + "-up"),
]:
    try: os.rename(*paths)
    except OSError: continue
    raise SystemExit(f"moved {{paths}}")
"""
    program = built(workspace, tmp_path / "bot", code)
    folder = Path(getattr(program, "folder", None) or pytest.fail(program.log))
    assert (canary.read_text(), list((folder / "b").iterdir()), (folder / "a/file").exists()) == ("secret", [], True)


@pytest.fixture
def no_tracing(monkeypatch):
    """Like a host that lets no process read another's memory."""

    monkeypatch.setattr("arena.sandbox.launcher.may_read_memory", lambda _: False)


def test_a_move_that_this_host_cannot_make_is_no_fault_of_the_bots(first_landlock, no_tracing, workspace, tmp_path):
    assert built(workspace, tmp_path / "plain", "import os; os.rename('a/file', 'a/other')").folder
    assert "ZeroDivisionError" in built(workspace, tmp_path / "broken", "1 / 0").log
    with pytest.raises(HostError, match="Landlock"):
        built(workspace, tmp_path / "bot", "import os; os.rename('a/file', 'file')")


def test_the_doctor_says_so_when_cargo_cannot_build_a_library(first_landlock, no_tracing, command, monkeypatch):
    need("cargo", "cc")
    monkeypatch.setattr(doctor, "_TOOLCHAINS", {"Cargo": doctor._TOOLCHAINS["Cargo"]})
    assert ["FAILS", "Cargo"] in [line.split()[:2] for line in command("doctor").stdout.splitlines()]
