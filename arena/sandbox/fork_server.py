"""A Python that has made the usual imports, and forks a bot's process in far less time than Python takes to start.

Every bot inherits this process's memory, so nothing about any bot may ever enter it. All that it is sent is a socket,
which it passes on unread. Only the new process learns which bot it is, and the supervisor adopts it, so that not even
its exit status comes back here. If this process ends, bots start the ordinary way.

A forked bot holds up to 3 MB more than one that Python started, its first moves take some tenths of a millisecond
longer, and two frames of this module lie below its own on the stack. `entrants/forking.py` says which bots are forked.

Its arguments are the modules to import, and then a blank one. It runs from a copy in the library.
"""

# Every bot would have pathlib in its memory.
# ruff: noqa: PTH109, PTH118, PTH120, PTH123, PTH208

import _thread
import atexit
import ctypes
import gc
import os
import socket
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

from arena.sandbox.supervisor import receive, reporting_failure, send, set_up

_USUAL_MODULES = ("json", "random", "typing")  # `random` seeds itself anew in each process that is forked
_SDK = "arena.sdk"

_libc = ctypes.PyDLL(None)  # Python's own functions are found there too
_libc.fdopen.restype = ctypes.c_void_p
_run_file = _libc.PyRun_SimpleFileExFlags
_run_file.argtypes = (ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int, ctypes.c_void_p)
_arguments_address = ctypes.c_size_t.in_dll(_libc, "program_invocation_name").value


class _WaitingSdk:
    """Keeps the SDK out of sight until a bot imports it, because that is the moment at which it claims stdout."""

    def __init__(self) -> None:
        self._modules = {name: sys.modules.pop(name) for name in list(sys.modules) if name.startswith(_SDK)}
        delattr(sys.modules["arena"], "sdk")

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != _SDK or not self._modules:
            return None
        spec = ModuleSpec(name, self, origin=self._modules[name].__file__)  # type: ignore[arg-type]
        spec.submodule_search_locations = list(self._modules[name].__path__)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules.update(self._modules)
        self._modules = {}
        if "SCOPA_ARENA_BOT" in os.environ:
            sys.modules[f"{_SDK}.loop"]._claim_stdout()


def _can_be_shared() -> bool:
    """Whether Python's start-up files have left no generator, thread, open file or shared memory for bots to share."""
    with open("/proc/self/maps", "rb") as maps:
        shares_memory = b" rw-s " in maps.read()
    threads = len(os.listdir("/proc/self/task"))
    files = len(os.listdir("/proc/self/fd"))  # the standard three, and this listing
    return "random" not in sys.modules and not shares_memory and (threads, files) == (1, 4)


def _preload(names: list[str]) -> None:
    del os.environ["SCOPA_ARENA_BOT"]  # or the SDK would claim this process's stdout
    for name in (*_USUAL_MODULES, *names):
        __import__(name)
    if _SDK in names:
        sys.meta_path.insert(0, _WaitingSdk())
    gc.collect()
    gc.freeze()  # a collection in a bot would otherwise write to every object, and so copy every page
    atexit.register(_unfreeze_for_finalizers)  # the first to be registered is the last to run


def _fork_an_orphan() -> bool:
    """Make a process for the supervisor to adopt. Returns twice: true in it, and false here once it is adopted."""
    if parent := os.fork():
        os.waitpid(parent, 0)
        return False
    is_orphan = False
    try:
        is_orphan = os.fork() == 0
    finally:
        if not is_orphan:
            os._exit(0)
    return True


def _serve() -> int:
    """Fork for each request. Returns only in a new process, with its socket to the supervisor."""
    supervisor = socket.socket(fileno=0)
    while True:
        _, (channel,) = receive(supervisor)
        if _fork_an_orphan():
            supervisor.detach()
            return channel
        os.close(channel)
        send(supervisor, None)


def _become_a_bot(channel: int) -> str:
    """Confine this process, make it look as Python does when it has been given a script, and return that script."""
    with socket.socket(fileno=channel) as supervisor:
        send(supervisor, os.getpid())
        request, (*descriptors, report) = receive(supervisor)
    with reporting_failure(report):
        set_up(request, descriptors)
        os.environ.update(request["environment"])
        script = _take_command_line(list(request["argv"]))
    os.close(report)
    return script


def _take_command_line(argv: list[str]) -> str:
    _set_title(" ".join(argv))
    sys.argv = argv[sys.orig_argv.index("-c") :]  # the script stands where the server has its code
    sys.orig_argv = argv
    script = os.path.join(os.getcwd(), sys.argv[0])
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(script))
    module = ModuleType("__main__")  # the server's is frozen, and what a bot left in it would never be finalized
    vars(module).update(vars(sys.modules["__main__"]))
    del module.main
    sys.modules["__main__"] = module
    return script


def _set_title(title: str) -> None:
    """Name this process for `ps` and `top`."""
    # Linux shows the arguments' memory up to its first null, if its last byte is not one.
    size = sum(len(os.fsencode(argument)) + 1 for argument in sys.orig_argv)
    ctypes.memmove(_arguments_address, os.fsencode(title)[: size - 2].ljust(size - 1, b"\0") + b" ", size)


def _has_finalizers() -> bool:
    """Whether the bot has an object that acts when it goes, as an open file does. Frozen ones are not listed."""
    return any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects())))


def _unfreeze_for_finalizers() -> None:
    """Let a bot's objects be finalized at its exit. A frozen module, such as `typing`, may be keeping them alive."""
    if _has_finalizers():
        gc.unfreeze()


def _exit_if_nothing_is_left() -> None:
    """Exit at once, if no thread, `atexit` function or finalizer is waiting to run."""
    # Python's own exit takes every object apart, which copies most pages and costs half as much as all the rest.
    if _thread._count() == 0 and atexit._ncallbacks() == 1 and not _has_finalizers():
        _libc.exit(0)


def main() -> None:
    if not _can_be_shared():
        return
    _preload(sys.argv[1:-1])
    script = _become_a_bot(_serve())
    # Python's own way to run a script, so that its encoding, its errors and their tracebacks are as they would be.
    has_failed = _run_file(_libc.fdopen(os.open(script, os.O_RDONLY), b"rb"), os.fsencode(script), True, None)
    if not has_failed:
        _exit_if_nothing_is_left()
    elif sys.last_type is not KeyboardInterrupt:  # for that one, Python ends itself by the signal
        sys.exit(1)
