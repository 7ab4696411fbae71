"""What a bot writes is its process's own, is limited, and goes when the process does."""

import contextlib
import json
import multiprocessing
import os
import shutil
import signal
import sqlite3
import time
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace
from scripts import write_folder
from tables import HELLO

from arena.entrants.sources import path_source
from arena.entrants.workspace import Workspace
from arena.errors import HostError
from arena.referee.bot_process import BotProcess
from arena.referee.faults import BotError
from arena.referee.limits import Limits
from arena.referee.pool import ProcessPool
from arena.referee.usage import Usage
from arena.sandbox.launcher import Launcher
from arena.sandbox.private_folder import MAX_NEW_FILES

MB = 1 << 20
LIMITS = Limits(disk=4 * MB, move_time=30)
WEIGHTS = bytes(range(256)) * (3 * MB // 256)
# Each message is code to run, and the reply is what that left in `result`.
OBEDIENT = """
import errno, json, os, sys
def error_of(function, *arguments):
    try: function(*arguments)
    except OSError as error: return errno.errorcode[error.errno]
def write(path, content=b"x", mode="wb"):
    with open(path, mode) as file: file.write(content)
def think():
    import time
    until = time.process_time() + 0.12
    while time.process_time() < until: pass
input()
print('{"ready": true}')
for line in sys.stdin:
    result = None
    exec(json.loads(line))
    print(json.dumps(result))
"""


@pytest.fixture(scope="module")
def workspace():
    with Workspace(confined=True) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def program(workspace, tmp_path_factory):
    """`weights`, `book.db` and `tool` are too large to be copied for every process."""
    files = {"bot.yaml": "run: python main.py", "main.py": OBEDIENT, "notes/old.txt": "shipped"}
    folder = write_folder(tmp_path_factory.mktemp("entry") / "bot", files)
    (folder / "weights").write_bytes(WEIGHTS)
    (folder / "tool").write_text("#!/bin/sh\necho 42\nread line\n" + "#" * 3 * MB)
    with contextlib.closing(sqlite3.connect(folder / "book.db")) as book, book:
        book.execute("CREATE TABLE plays AS SELECT 'shipped' AS name, zeroblob(?) AS padding", [3 * MB])
    return workspace.prepare(workspace.enter(path_source(folder)), LIMITS, HELLO)


@pytest.fixture
def start(workspace, program):
    """Starts a process, and gives a function that runs code in it."""
    with contextlib.ExitStack() as bots:

        def start(launcher=workspace.launcher, limits=LIMITS):
            bot = BotProcess(launcher, program, limits, Usage(1000))
            bots.callback(bot.kill)
            bot.greet(HELLO)
            return lambda code: run(bot, code)

        yield start


@pytest.fixture(scope="module")
def unconfined():
    with Launcher(confined=False) as launcher:
        yield launcher


def run(bot, code):
    return json.loads(bot.ask(json.dumps(code).encode() + b"\n", ()))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def private_folders(workspace):
    return list(workspace.root.glob("private-*"))


ORDINARY = """
import fcntl, pathlib, shutil, sqlite3, tempfile
here = pathlib.Path(__file__).resolve().parent
write("moves.log"), write(here / "beside"), write(pathlib.Path.home() / ".settings")
write("notes/old.txt", b" and more", "ab"), write("weights", b"end", "ab")
os.makedirs("cache/deep"), pathlib.Path("cache/touched").touch(), shutil.copy2("beside", "cache/copy")
with tempfile.NamedTemporaryFile(delete=False) as file, tempfile.TemporaryFile() as nameless:
    fcntl.flock(file, fcntl.LOCK_EX), nameless.write(b"x")
os.replace(file.name, "cache/moved"), os.rmdir("cache/deep")
book = sqlite3.connect("book.db")
for journal in ("delete", "wal"):
    book.execute(f"PRAGMA journal_mode = {journal}")
    book.execute("INSERT INTO plays VALUES (?, 0)", [journal]), book.commit()
weights = open("weights", "rb").read()
result = [sorted(os.listdir("cache")), open("notes/old.txt").read(), len(weights), list(weights[-5:-3])]
result += [name for name, in book.execute("SELECT name FROM plays")]
"""


@pytest.mark.parametrize("host", ["this one", "Linux 5.13", "no paths read", "no calls held", "no sandbox"])
def test_ordinary_writes_succeed_and_leave_the_snapshot_alone(host, request, start, program, monkeypatch):
    if host == "Linux 5.13":
        monkeypatch.setattr("landlock.plumbing.landlock_abi_version", lambda: 1)
    if host == "no paths read":
        monkeypatch.setattr("arena.sandbox.launcher.may_read_memory", lambda _: False)
    if host == "no calls held":  # the kernel refuses an empty filter
        monkeypatch.setattr("arena.sandbox.launcher.holding_filter", lambda **_: (b"", -1))
    before = contents(program.folder)
    bot = start(request.getfixturevalue("unconfined")) if host == "no sandbox" else start()
    files, notes, length, last_bytes, *rows = bot(ORDINARY)
    assert (files, notes, rows) == (["copy", "moved", "touched"], "shipped and more", ["shipped", "delete", "wal"])
    assert (length, last_bytes) == (len(WEIGHTS) + 3, [254, 255])
    assert contents(program.folder) == before


def test_a_large_file_is_not_copied_until_it_is_changed(start):
    bot = start()
    home = Path(bot("result = os.getcwd()"))
    assert bot("""
import mmap, sqlite3
os.rename("weights", "notes/renamed")
file = open("renamed", "rb", opener=lambda *how: os.open(*how, dir_fd=os.open("notes", os.O_RDONLY)))
result = [mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)[-1]]
result += [open("/proc/self/cwd/notes/renamed", "rb").read()[7]]
result += sqlite3.connect("file:book.db?mode=ro", uri=True).execute("SELECT name FROM plays").fetchone()
result += [error_of(os.write, file.fileno(), b"x"), error_of(open, f"/proc/self/fd/{file.fileno()}", "r+")]
""") == [255, 7, "shipped", "EBADF", "EACCES"]
    assert sum(path.stat().st_blocks * 512 for path in home.rglob("*")) < MB
    assert bot("write('notes/renamed', b'new'); result = open('notes/renamed').read()") == "new"
    assert bot("os.remove('book.db'); write('other', b'own'); result = open('other').read()") == "own"
    assert bot("os.execv('tool', ['tool'])") == 42


LOOK = """
import fcntl
def status(path):
    each = os.stat(path)
    return each.st_nlink, each.st_size, each.st_mtime_ns, each.st_ctime_ns
def is_locked(path):
    with open(path) as file:
        return [error_of(lock, file, fcntl.LOCK_EX | fcntl.LOCK_NB) for lock in (fcntl.flock, fcntl.lockf)]
files = ["main.py", "weights", "notes/old.txt"]
files += [snapshot + "/" + name for name in files]
result = [sorted(os.listdir(folder)) for folder in (".", "..", "notes", os.environ["TMPDIR"], snapshot)]
result += [status(path) for path in (*files, ".", "..", "../..", snapshot)], [is_locked(path) for path in files]
"""
SIGNAL = """
import fcntl
held = [open(name) for name in ("weights", "main.py", snapshot + "/weights")]
for file in held: fcntl.flock(file, fcntl.LOCK_EX), fcntl.lockf(file, fcntl.LOCK_SH), os.chmod(file.name, 0o755)
write("note"), write("../note"), write(os.environ["TMPDIR"] + "/note"), write("main.py", b"#", "ab")
os.rename("weights", "renamed"), os.remove("renamed"), os.remove("notes/old.txt"), os.mkdir("folder")
"""


def test_nothing_that_a_process_does_with_files_shows_to_another(start, program, unconfined):
    def is_seen(*launcher):
        sender, partner = start(*launcher), start(*launcher)
        for bot in (sender, partner):
            bot(f"snapshot = {program.folder!r}")
        before = partner(LOOK)
        sender(SIGNAL)
        return partner(LOOK) != before

    assert not is_seen()
    assert is_seen(unconfined)


def test_even_a_partner_that_knows_the_folder_cannot_read_it_and_nobody_can_find_it(start, program, unconfined):
    pid, home = start()("write('canary', b'secret'); result = os.getpid(), os.getcwd()")
    attempts = f"""result = [
        error_of(open, "{home}/canary"), error_of(open, "{home}/canary", "a"), error_of(os.listdir, "{home}"),
        error_of(os.listdir, "../.."), error_of(os.readlink, "/proc/{pid}/cwd"), error_of(os.stat, "/proc/{pid}/cwd"),
        error_of(open, "{program.folder}/weights", "a"), error_of(open, "{program.folder}/main.py", "r+"),
        error_of(os.statvfs, "."),
    ]"""
    assert None not in start()(attempts)
    assert set(start(unconfined)(attempts)) == {None}


def test_the_arena_acts_on_no_path_outside_the_bots_folder(start, tmp_path):
    """A file elsewhere, such as a partner's, can come to have the inode and the time of a stand-in that was deleted."""
    bot = start()
    canary = Path(bot("result = os.path.abspath('weights')")).rename(tmp_path / "canary")
    paths = [str(canary), f"notes/{'../' * 30}{canary}", f"/proc/{os.getpid()}/root{canary}"]
    assert bot(f"result = [error_of(open, path, mode) for path in {paths} for mode in ('r', 'a')]") == ["EACCES"] * 6
    assert not any(canary.read_bytes())


def test_a_rename_leaves_no_file_behind_that_nobody_counts(start):
    whiteout = "import ctypes; ctypes.CDLL(None).renameat2(-100, b'main.py', -100, b'moved', 4)"
    assert start()(f"{whiteout}\nresult = os.path.exists('main.py'), os.path.exists('moved')") == [True, False]


def test_a_bot_that_was_prepared_anew_leaves_its_old_processes(workspace, program):
    """As when an upload comes back into play, after the files that its idle processes need have been removed."""
    programs = {1: program}
    pool = ProcessPool(workspace.launcher, programs, LIMITS, spare_memory=1 << 40)
    first = pool.process(1, None)
    programs[1] = replace(program)
    assert pool.process(1, None) is first
    programs[1] = replace(program, folder=f"{program.folder}/notes")
    assert pool.process(1, None) is not first and not first.alive
    pool.empty()


def test_the_locks_of_multiprocessing_work_without_dev_shm(start):
    assert start()("""
import multiprocessing.pool
lock = multiprocessing.Lock()
result = [multiprocessing.pool.ThreadPool(2).map(abs, [-1, -2]), lock.acquire(), lock.acquire(timeout=0.01)]
result.append(error_of(open, f"/dev/shm/canary-{os.getpid()}", "x"))
""") == [[1, 2], True, False, "EACCES"]


@pytest.mark.slow
def test_matplotlib_makes_its_cache_and_draws(start):
    assert start()(
        "import matplotlib.pyplot as plt; plt.plot([1]), plt.savefig('a.png'); result = os.listdir('.cache')"
    )


KEPT_OPEN = "kept = [open(name, 'w') for name in 'abc']\nfor file in kept: os.remove(file.name), file.truncate(2 << 20)"
KEPT_MAPPED = """
import ctypes
for name in "abcdef":
    with open(name, "w+") as file:
        file.truncate(3 << 20), ctypes.CDLL(None).mmap(None, 1, 1, 1, file.fileno(), None), os.remove(name)
"""
WITHOUT_A_MAIN_THREAD = f"""
import ctypes, threading
threading.Thread(target=lambda: (exec({KEPT_OPEN!r}, globals()), think(), print(0))).start()
ctypes.CDLL(None).pthread_exit(None)
"""


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("for name in 'abc': write(name, bytes(2 << 20))", "disk limit of 4 MB: it wrote"),
        ("open('one', 'w').truncate(8 << 20)", "disk limit of 4 MB: one of its files"),
        ("for name in 'abc': open(name, 'w').truncate(2 << 20)", "disk limit of 4 MB: it wrote"),
        (KEPT_OPEN, "disk limit of 4 MB: it wrote"),
        (KEPT_MAPPED, "disk limit of 4 MB: it wrote"),
        (WITHOUT_A_MAIN_THREAD, "disk limit of 4 MB: it wrote"),
        (f"for name in range({MAX_NEW_FILES} + 1): write(str(name), b'')", f"limit of {MAX_NEW_FILES} files"),
        ("for _ in range(1100): os.mkdir('deep'), os.chdir('deep')", "cannot be measured"),
    ],
    ids=["in all", "in one file", "sparse", "deleted", "deleted and mapped", "in a thread", "many", "deep"],
)
def test_what_it_writes_is_limited_and_is_then_removed(code, message, workspace, program):
    bot = BotProcess(workspace.launcher, program, LIMITS, Usage(1000))
    with contextlib.ExitStack() as ending, pytest.raises(BotError, match=message) as fault:
        ending.callback(bot.kill)
        bot.greet(HELLO)
        run(bot, f"{code}\nthink()")
    assert (fault.value.kind, private_folders(workspace)) == ("limit", [])


def test_a_bot_that_writes_cannot_do_so_off_turn(start):
    bot = start()
    process = psutil.Process(bot("log = open('moves.log', 'w'); result = os.getpid()"))
    for _ in range(40):  # a bot that has answered at once so often is otherwise left running
        bot("")
    assert eventually(lambda: process.status() == psutil.STATUS_STOPPED)


def test_a_folder_that_cannot_be_listed_hides_nothing(start):
    with pytest.raises(BotError, match="disk limit"):
        start()("os.mkdir('hidden', 0o300)\nfor name in 'abc': write('hidden/' + name, bytes(2 << 20))\nthink()")


def test_its_own_files_do_not_count_against_the_limit(start):
    start(limits=Limits(disk=MB, move_time=30))(
        "write('weights', bytes(3 << 20)), write('book.db', b'x', 'ab'), think()"
    )


def test_a_growing_log_gets_a_new_process_between_matches_and_not_a_fault(workspace, program):
    pool = ProcessPool(workspace.launcher, {1: program}, LIMITS, spare_memory=1 << 40)
    processes = []
    for _ in range(3):
        processes.append(bot := pool.process(1, None))
        if not bot.greeted:
            bot.greet(HELLO)
        run(bot, "write('moves.log', bytes(1_500_000), 'ab'), think()")
        pool.trim(1, 1)
    pool.empty()
    assert processes[0] is processes[1] is not processes[2]


def test_a_full_disk_is_not_the_bots_loss(start, monkeypatch):
    bot = start()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: psutil.disk_usage("/")._replace(free=0))
    with pytest.raises(HostError, match="is full"):
        bot("raise OSError(errno.ENOSPC, 'No space left on device')")


def _play_until_killed(program, pipe):
    bot = BotProcess(Launcher(confined=True), program, LIMITS, Usage(1000))
    bot.greet(HELLO)
    pipe.send(run(bot, "os.mkdir('closed', 0o300), write('closed/note'); result = os.getpid(), os.getppid()"))
    pipe.recv()
    with contextlib.suppress(BotError, HostError):
        run(bot, "")
    with contextlib.suppress(HostError):
        bot.kill()
    pipe.recv()


@pytest.mark.parametrize("victim", ["bot", "supervisor", "worker"])
def test_the_folder_goes_whoever_is_killed(victim, workspace, program, monkeypatch):
    monkeypatch.setattr("arena.referee.disk.DiskWatch.check", lambda *_, **__: None)  # it would object to `closed`
    ours, theirs = multiprocessing.Pipe()
    worker = multiprocessing.get_context("fork").Process(target=_play_until_killed, args=(program, theirs))
    worker.start()
    try:
        assert ours.poll(60)
        bot, supervisor = ours.recv()
        assert len(private_folders(workspace)) == 1
        os.kill({"bot": bot, "supervisor": supervisor, "worker": worker.pid}[victim], signal.SIGKILL)
        ours.send(None)
        assert eventually(lambda: not private_folders(workspace))
    finally:
        worker.kill()
        worker.join()


def test_a_crash_is_not_put_down_to_a_write_that_does_not_matter(start):
    with pytest.raises(BotError, match=r"by zero$"):
        start()("write('own'), write('/dev/null'), error_of(write, '/proc/self/coredump_filter'), 1 / 0")


def test_a_start_that_the_arena_gives_up_leaves_nothing_waiting(workspace, program, monkeypatch):
    monkeypatch.setattr("arena.sandbox.attendant.Attendant.answer", lambda _: 1 / 0)
    with Launcher(confined=True) as launcher, pytest.raises(ZeroDivisionError):  # closing waits for the supervisor
        launcher.start(replace(program, fork_server=None))  # the call that executes it is held
    assert private_folders(workspace) == []


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import multiprocessing; multiprocessing.Pool(1)", "forbids starting a process"),
        ("import subprocess; subprocess.run(['true'])", "forbids starting a process"),
        ("import socket; socket.socket()", "has no network"),
        ("write(snapshot + '/new')", "outside the bot's own folder"),
        ("import sqlite3; sqlite3.connect(snapshot + '.db')", r"write \S+\.db\. .*outside the bot's own folder"),
        ("os.truncate('main.py', 0)", "truncating"),
        ("os.symlink('weights', 'link')", "making links"),
    ],
)
def test_what_cannot_work_has_its_cause_named(code, cause, start, program):
    with pytest.raises(BotError, match=cause):
        start()(
            f"snapshot = {program.folder!r}\nwrite('a.py', {code.encode()!r})\nexec(compile({code!r}, 'a.py', 'exec'))"
        )


def test_a_folder_ends_with_its_process_even_if_that_only_read_it(workspace, tmp_path):
    """Making many files is slow, but reading them leaves traces in the kernel's cache that no `stat` shows."""
    files = {"main.py": OBEDIENT} | {f"data/{number}": str(number) for number in range(100)}
    program = workspace.prepare(workspace.enter(path_source(write_folder(tmp_path, files))), LIMITS, HELLO)
    homes = set()
    for _ in range(2):
        bot = BotProcess(workspace.launcher, program, LIMITS, Usage(1000))
        bot.greet(HELLO)
        homes.add(run(bot, "open('data/7').read(); result = os.getcwd()"))
        bot.kill()
        assert private_folders(workspace) == []
    assert len(homes) == 2
