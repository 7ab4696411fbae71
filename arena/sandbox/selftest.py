"""Finding out, by trying, which protections work on this machine."""

import os
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from arena.drives import WINDOWS_DRIVE, remote_drive
from arena.errors import HostError
from arena.sandbox.capture import capture
from arena.sandbox.command import Command
from arena.sandbox.held_calls import may_read_memory
from arena.sandbox.launcher import Launcher
from arena.sandbox.runtime import base_environment, runtime_paths
from arena.sandbox.syscalls import compile_filter
from arena.text import one_line

PROTECTIONS = {
    "read": "cannot read results, other bots or your files",
    "private": "writes in a folder of its own, which goes when it ends",
    "write": "cannot write anywhere else",
    "snapshot": "cannot change the files that its other processes start from",
    "disk": "cannot write a file past its disk limit",
    "socket": "cannot open a socket",
    "fork": "cannot start a process",
    "signal": "cannot signal another process",
    "inspect": "cannot inspect another process",
    "clock": "cannot read another process's CPU clock",
    "lock": "cannot signal its partner with file locks",
    "share": "cannot map shared memory",
    "memory": "cannot allocate past its memory limit",
    "environment": "cannot see your environment variables",
}
_PROBE = Path(__file__).with_name("probe.py")
_MEMORY = 128 << 20
_DISK = 1 << 20


class SelfTest(NamedTuple):
    working: frozenset[str]
    problem: str | None
    """Why the sandbox cannot be relied on; None if every protection works."""


def self_test() -> SelfTest:
    problem = _missing_support()
    if problem is None:
        try:
            working = probe(confined=True)
        except (HostError, OSError) as error:
            problem = _drive_problem() or f"its self-test could not run: {error}"
        else:
            broken = [name for name in PROTECTIONS if name not in working]
            return SelfTest(working, f"its self-test failed on: {', '.join(broken)}" if broken else None)
    return SelfTest(probe(confined=False), problem)


def can_hold_calls() -> bool:
    """Whether this machine lets the arena answer a bot's calls, so that its large files need not be copied."""
    with tempfile.TemporaryDirectory(prefix="arena-") as scratch, Launcher(confined=True) as launcher:
        (folder := Path(scratch, "bot")).mkdir()
        command = Command((sys.executable, "-I", "-S"), str(folder), {}, runtime_paths(), _MEMORY, scratch=scratch)
        with closing(launcher.start(command)) as process:
            return process.attendant is not None and may_read_memory(process.pid)


def _missing_support() -> str | None:
    if sys.platform != "linux":
        return f"it needs Linux, and this is {sys.platform}"
    from landlock import landlock_abi_version

    try:
        landlock_abi_version()
    except (OSError, ValueError):  # the library trips on some kernels' version strings while wording its error
        return "this kernel has no Landlock (Linux 5.13 or newer has, unless it is switched off)"
    try:
        compile_filter(is_build=False)
    except (RuntimeError, OSError) as error:
        return f"libseccomp is missing or too old ({error}); install the package libseccomp2 or libseccomp"
    return None


def _drive_problem() -> str | None:
    """What to say if bots need a file on a Windows drive."""
    # Landlock ties a rule to an inode, and WSL2 makes new ones for such a drive whenever it looks a file up.
    for path in (tempfile.gettempdir(), *runtime_paths()):
        if remote_drive(Path(path)) == WINDOWS_DRIVE:
            return (
                f"bots must read {path}, which is on {WINDOWS_DRIVE}, where Landlock refuses even what it was told "
                "to allow. Keep the arena's Python and the temporary folder in Linux's own files, such as under ~"
            )
    return None


def probe(*, confined: bool) -> frozenset[str]:
    """The protections that stopped a stand-in for a bot."""
    with tempfile.TemporaryDirectory(prefix="arena-") as scratch, Launcher(confined=confined) as launcher:
        canary, folder = Path(scratch, "canary"), Path(scratch, "bot")
        canary.touch()
        folder.mkdir()
        script = shutil.copyfile(_PROBE, folder / _PROBE.name)  # bots run from a copy too
        argv = (sys.executable, "-I", "-S", _PROBE.name, str(canary), str(script), str(os.getpid()), str(_MEMORY))
        command = Command(argv, str(folder), base_environment(folder), runtime_paths(), _MEMORY, scratch=scratch)
        output, failure = capture(launcher, command, time_limit=60, disk=_DISK)
        if script.read_bytes() == _PROBE.read_bytes() and not any(Path(scratch).rglob("note")):
            output += " private"
    if failure:
        raise HostError(f"Python {failure}: {one_line(output)}")
    return frozenset(output.split()).intersection(PROTECTIONS)
