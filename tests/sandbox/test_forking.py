"""A forked bot inherits nothing that is another's, and cannot be told from one that Python started itself."""

import contextlib
import json
import os
import re
import select
import signal
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
from msgspec.structs import replace
from scripts import write, write_folder
from tables import HELLO

from arena.entrants.packages import Installed
from arena.sandbox.launcher import Launcher

MB = 1 << 20
# A bot with this line tells whether it was forked.
TELLS = 'import sys; print("arena.sandbox.fork_server" in sys.modules, file=sys.stderr)\n'


class Run(NamedTuple):
    stdout: str
    stderr: str
    status: int


@pytest.fixture(scope="module")
def workspace(workspaces):
    return workspaces[True]


@pytest.fixture
def command_for(workspace, tmp_path_factory):
    def command_for(files, *words, memory=512 * MB):
        folder = workspace.root / "snapshots" / tmp_path_factory.mktemp("bot").name
        write_folder(folder, files if isinstance(files, dict) else {"bot.py": files})
        return workspace.commands.run(("python", *(words or ["bot.py"])), folder, memory, "bot")

    return command_for


def run(launcher, command, stdin=b""):
    with contextlib.closing(launcher.start(command, MB)) as process:
        root = process.private_folder.root
        with contextlib.suppress(BrokenPipeError):
            os.write(process.stdin, stdin)
        process.close_stdin()
        output = {process.stdout: b"", process.stderr: b""}
        waiting, pipes = select.poll(), set(output)
        for descriptor in (*pipes, process.attendant.listener):
            waiting.register(descriptor, select.POLLIN)
        while pipes or process.meter.state() != "exited":
            for descriptor, events in waiting.poll(1):
                if descriptor in pipes and (chunk := os.read(descriptor, MB)):
                    output[descriptor] += chunk
                elif descriptor not in pipes and events & select.POLLIN:
                    process.attendant.answer()
                else:
                    pipes.discard(descriptor)
                    waiting.unregister(descriptor)
        texts = (each.decode(errors="backslashreplace").replace(root, "ROOT") for each in output.values())
        return Run(*texts, process.end().status)


def was_forked(launcher, command):
    return run(launcher, command).stderr.splitlines()[-1] == "True"


def servers_of(launcher):
    return [each for each in psutil.Process(launcher._supervisor.pid).children() if "-c" in each.cmdline()]


def canary(name):
    """It is long, so that some of it is left even if its memory has been freed and used again."""
    return f"CANARY_{name}_" * 2000


CANARIES = rb"CANARY_[a-z]+_|private-[0-9a-f]{32}"  # it does not match itself
SEARCHES = f"""
import arena.sdk, ctypes, json, re
found = set()
for line in open("/proc/self/maps").read().splitlines():
    span, rights, *_ = line.split()
    if rights.startswith("rw"):
        start, end = (int(address, 16) for address in span.split("-"))
        found.update(re.findall({CANARIES}, (ctypes.c_char * (end - start)).from_address(start)))
print(json.dumps(sorted(map(bytes.decode, found))))
"""
RIVAL = f"""
import arena.sdk, os
secret = "{canary("code")}"
open("CANARY_written_", "w").write(input())
print("CANARY_output_" * 1000, os.environ.get("KEY"))
sys.exit("CANARY_exit_")
"""


def canaries_in(pid):
    found = set()
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        for start, end in re.findall(r"(?m)^(\w+)-(\w+) rw", Path(f"/proc/{pid}/maps").read_text()):
            memory.seek(int(start, 16))
            found.update(re.findall(CANARIES, memory.read(int(end, 16) - int(start, 16))))
    return found


def test_a_bot_finds_nothing_in_its_memory_that_is_the_arenas_or_another_bots(command_for, monkeypatch, tmp_path):
    monkeypatch.setenv("SECRET", canary("environment"))
    rival = command_for({"CANARY_path_.py": TELLS + RIVAL}, "CANARY_path_.py", canary("argument"))
    granted = replace(rival, environment=rival.environment | {"KEY": canary("granted")})
    searcher = command_for(TELLS + SEARCHES, "bot.py", "CANARY_own_")
    with Launcher(confined=True, scratch=tmp_path / "CANARY_arenas_") as launcher:
        assert "CANARY_granted_" in run(launcher, granted, b"\n").stderr
        assert run(launcher, rival, f"{canary('deal')}{canary('seed')}\n".encode()).stderr.startswith("True\nCANARY")
        (server,) = servers_of(launcher)
        assert canaries_in(server.pid) == set()
        how, found = run(launcher, searcher).stderr.splitlines()
        assert servers_of(launcher) == [server]
        own_argument, own_folder = json.loads(found)
        assert (how, own_argument, own_folder[:8]) == ("True", "CANARY_own_", "private-")

        # Both searches do find a secret where there is one.
        assert {b"CANARY_environment_", b"CANARY_arenas_"} <= canaries_in(launcher._supervisor.pid)
        told = replace(searcher.fork_server, argv=(*searcher.fork_server.argv[:-1], canary("told")))
        assert "CANARY_told_" in run(launcher, replace(searcher, fork_server=told)).stderr


DRAWS = """
import gc, json, random, tempfile, uuid, numpy
from arena.sdk import position
from arena.search import worlds
world = next(worlds(position(hand="7d 9b", table="3c 4s", rules="scopa"), seed=random.getrandbits(64)))
draws = [random.random(), random.Random().random(), numpy.random.random(), numpy.random.default_rng().random()]
draws += [[world.quick_playout(0, 100) for _ in range(30)], str(uuid.uuid4()), tempfile.mktemp()[-8:]]
gc.unfreeze()
draws += [each.random() for each in gc.get_objects() if isinstance(each, random.Random)]
print(json.dumps(draws))
"""


def test_no_two_processes_draw_the_same_numbers(workspace, command_for):
    command = command_for(TELLS + DRAWS)
    (how, first), (_, second) = (run(workspace.launcher, command).stderr.splitlines() for _ in range(2))
    assert how == "True"
    assert {one == other for one, other in zip(json.loads(first), json.loads(second), strict=True)} == {False}


LOOKS_AT_ITSELF = """
import ctypes, gc, locale, os, resource, signal, sys, threading, time, warnings
main = sys.modules["__main__"]
print(vars(main) is globals(), list(globals())[:9], __name__, __file__, __spec__, __package__, type(__loader__))
print(sys.argv, sys.orig_argv, sys.path, sys.flags, sys.executable, sys.getrecursionlimit(), gc.isenabled())
print(sorted(os.environ.items()), os.getcwd(), os.path.expanduser("~"), locale.getpreferredencoding())
for stream in (sys.stdin, sys.stdout, sys.stderr):
    print(stream, stream.buffer, stream.errors, stream.line_buffering, stream.write_through, stream.seekable())
print([signal.getsignal(number) for number in signal.valid_signals()], signal.pthread_sigmask(0, ()))
print([resource.getrlimit(kind) for kind in range(16)], os.umask(0), os.getpgrp() == os.getpid(), os.getppid())
def kind_of(descriptor):
    try: return os.fstat(descriptor).st_mode >> 12
    except OSError: return 0
print(sorted(filter(None, map(kind_of, range(256)))), threading.current_thread().name, threading.active_count())
print(hash("scopa"), list({"a", "b", "c", "d"}), ascii(input()), "è", warnings.filters)
"""
LEAVES_OBJECTS = """
import os, sys, typing
class Last:
    def __del__(self): print("deleted", file=sys.stderr)
def annotated(last: typing.Optional[Last]): pass
last = Last()
unflushed = open(os.dup(2), "w")
unflushed.write("flushed")
"""
BUFFERS = """
import ctypes, sys
sys.stdout.reconfigure(write_through=False), print("Python's")
libc = ctypes.CDLL(None)
libc.fdopen.restype = ctypes.c_void_p
libc.fputs(b"C's", ctypes.c_void_p(libc.fdopen(1, b"w")))
"""
ENDS = """
import atexit, sys, threading, time
atexit.register(print, "at exit")
threading.Thread(target=lambda: (time.sleep(0.02), print("thread"))).start()
threading.Thread(target=time.sleep, args=[1000], daemon=True).start() if "daemon" in sys.argv else None
"""
CLAIMS = """
import importlib.util, os
print("before", importlib.util.find_spec("arena.sdk").origin)
import arena.sdk.bot
print("after", arena.sdk.__spec__.origin, arena.sdk.bot.Bot is arena.sdk.Bot)
arena.sdk.run(print)
"""
OVERFLOWS = """
import functools, sys
sys.setrecursionlimit(10**6)
depth = functools.cache(lambda number: number and depth(number - 1) + 1)
try: print(depth(30_000))
except RecursionError: print("since Python 3.12")
"""
ALIKE = {
    "looks at itself": (LOOKS_AT_ITSELF, "bot.py", "-c", "", "è"),
    "with -P": (LOOKS_AT_ITSELF, "-P", "./bot.py"),
    "in a folder": ({"src/bot.py": "import other; print(other, __file__)", "src/other.py": ""}, "src/bot.py"),
    "ends": (ENDS + LEAVES_OBJECTS,),
    "leaves objects": (LEAVES_OBJECTS,),
    "leaves a thread": ("import threading; threading.Timer(0.02, print).start()",),
    "leaves a call": ("import atexit; atexit.register(print)",),
    "leaves text in buffers": (BUFFERS,),
    "exits": (ENDS + LEAVES_OBJECTS + "sys.exit(3)", "bot.py", "daemon"),
    "exits with words": ("raise SystemExit('why')",),
    "fails": (ENDS + "def fail(): 1 / 0\ntry: fail()\nfinally: int('x')",),
    "has its own hook": ("import sys; sys.excepthook = lambda kind, *_: print(kind)\n1 / 0",),
    "is interrupted": ("import os; os.kill(os.getpid(), 2); input(); input()",),
    "aborts": ("import os; os.abort()",),
    "does not compile": ("def f(:\n",),
    "is not in UTF-8": ({"bot.py": b"# \xe8\nprint(1)"},),
    "names its encoding": ({"bot.py": b"# coding: latin-1\r\nprint('\xe8' is 1)\r\n"},),
    "pickles": ("import pickle\nclass Own: pass\nprint(type(pickle.loads(pickle.dumps(Own()))))",),
    "imports the SDK late": (CLAIMS,),
    "only names the SDK": ("print('arena.sdk')",),
    "needs a deep stack": (OVERFLOWS,),
    "takes too much memory": ("print(len(bytes(400 << 20))); bytes(600 << 20)",),
    "uses locks": ("import multiprocessing; print(multiprocessing.Lock().acquire())",),
    "tries to get out": ("import os\ntry: os.listdir('../..')\nfinally: os.fork()",),
}


@pytest.mark.parametrize("name", ALIKE)
def test_a_forked_bot_does_what_python_would_have_done(name, workspace, command_for):
    command = command_for(*ALIKE[name])
    stdin = HELLO if "SDK" in name else "è".encode() + b"\xff\n"
    forked, started = (run(workspace.launcher, each, stdin) for each in (command, replace(command, fork_server=None)))
    assert forked.stdout.splitlines() == started.stdout.splitlines()
    assert forked == started != Run("", "", 0)
    assert command.fork_server is not None


def test_a_forked_bot_has_its_own_title_clock_and_about_its_own_memory(workspace, command_for):
    def look(command):
        with contextlib.closing(workspace.launcher.start(command)) as process:
            select.select([process.stdout], [], [], 60)
            title = psutil.Process(process.pid).cmdline()
            measures = process.meter.footprint().memory, process.meter.cpu_ns()
            process.end()
        return title, *measures

    command = command_for("import sys; print(); input()", "bot.py", "--risk")
    (title, memory, cpu_ns), started = look(command), look(replace(command, fork_server=None))
    assert title == started[0]
    assert memory < started[1] + 4 * MB
    assert cpu_ns < min(sum(server.cpu_times()[:2]) for server in servers_of(workspace.launcher)) * 1e9


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"bot.py": "import json", "json.py": TELLS}, ["bot.py"]),
        ({"bot.py": "import sys; sys.path.insert(0, 'lib'); import random", "lib/random/__init__.py": TELLS}, []),
        ({"bot.py": "import arena.sdk", "arena/__init__.py": "", "arena/sdk.py": TELLS}, []),
        (TELLS, ["-O", "bot.py"]),
        (TELLS, ["-m", "bot"]),
    ],
    ids=["its own json", "its own random", "its own SDK", "an option", "a module"],
)
def test_what_a_server_would_change_starts_the_ordinary_way(files, words, workspace, command_for):
    assert run(workspace.launcher, command_for(files, *words)).stderr == "False\n"


def test_an_argument_that_no_program_can_be_given_is_the_bots_fault(workspace, command_for):
    assert run(workspace.launcher, command_for("", "bot.py", "\ud800")).status == 126


def test_a_bot_with_packages_variables_or_little_memory_is_not_forked(workspace, command_for):
    command = command_for(TELLS)
    others = [
        Installed(folder=Path(command.folder)).given_to(command),
        replace(command, environment=command.environment | {"PYTHONHASHSEED": "1"}),
        command_for(TELLS, memory=64 * MB),
    ]
    assert [was_forked(workspace.launcher, each) for each in (command, *others)] == [True, False, False, False]


@pytest.mark.parametrize(
    ("code", "is_shared"),
    [
        ("import sys; sys.customized = True", True),
        ("import random; generator = random.Random()", False),
        ("import os; os.open(__file__, os.O_RDONLY)", False),
        ("import _thread, time; _thread.start_new_thread(time.sleep, (1000,))", False),
        ("import mmap\ntry: memory = mmap.mmap(-1, 1)\nexcept OSError: pass", False),
    ],
    ids=["a setting", "a generator", "a file", "a thread", "shared memory"],
)
def test_what_an_installation_makes_at_its_start_is_never_shared(code, is_shared, workspace, command_for):
    command = command_for("import sitecustomize; print(sitecustomize.__file__)\n" + TELLS)
    own = write(Path(command.folder, "site", "sitecustomize.py"), code)
    path = {"PYTHONPATH": f"{command.environment['PYTHONPATH']}:{own.parent}"}
    server = replace(command.fork_server, environment=command.fork_server.environment | path)
    done = run(workspace.launcher, replace(command, environment=command.environment | path, fork_server=server))
    assert done == Run(f"{own}\n", f"{is_shared}\n", 0)


def test_bots_outlive_their_server_and_still_start_but_end_with_the_launcher(command_for):
    command = command_for(TELLS + "sys.stdin.read()")
    with Launcher(confined=True) as launcher, contextlib.closing(launcher.start(command)) as earlier:
        (server,), bot = servers_of(launcher), psutil.Process(earlier.pid)
        server.send_signal(signal.SIGKILL)
        assert not was_forked(launcher, command)
        assert earlier.meter.state() != "exited"
        launcher.close()
        assert not bot.is_running() and not server.is_running()
