"""Running uv, to choose versions and to unpack wheels. It runs no code of a package, and reads no file of an entry.

It is uv and not pip, because pip fetches and builds whatever URL a wheel names as its dependency. uv refuses that.
"""

import contextlib
import os
import re
import select
import shutil
import stat
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from uv import find_uv_bin

from arena.entrants.pip_settings import YES, pip_settings, uv_environment
from arena.errors import HostError
from arena.sandbox.command import Command
from arena.sandbox.launcher import Launcher
from arena.text import one_line
from arena.units import show_duration

_MEMORY = 4 << 30
_ROOM_TO_RESOLVE = 1 << 30
_TICK_MS = 250
_OUTPUT_KEPT = 256 << 10
_DEFAULTS = {
    "UV_CONCURRENT_DOWNLOADS": "16",  # these two keep it within the limit on open files
    "UV_CONCURRENT_INSTALLS": "8",
    "UV_NO_WRAP": "1",
}
_LOCKED_OUT = re.compile(r"401 Unauthorized|403 Forbidden|network was disabled")
# Whatever is not known to be the package's doing counts as the machine's, so that it can never be a bot's loss.
_REASONS = {
    r"Package `(.+?)` was included as a URL dependency": "it needs {} from a URL, which is never fetched",
    r"Wheels are required for `(.+?)`": "{} comes only as a source distribution, and only wheels are installed",
    r"Wheels are available for `(.+?)`": "{} has no wheel for this machine and its Python",
    r"No solution found.*?Because (\S+) was not found in": "the index has no package called {}",
    r"No solution found.*?Because (there is no version of \S+)": "{} on the index",
    r"No solution found.*?(?:hint: The structure of `(.+?)`)": "the wheel of {} is damaged",
    r"No solution found.*?Because (.*?),? (?:we can conclude|$)": "its versions cannot be met: {}",
    r"(?:The wheel is invalid|Invalid zip file)(.*)": "its wheel is damaged",
}


class NotInstallable(Exception):
    """The package itself cannot be had, however well the machine works."""


class TooLarge(Exception):
    """An installation has passed the room that it was given."""


class Installer:
    """Runs uv in `folder`, for `time_limit` seconds in all. `present` are the .dist-info folders of what bots have."""

    def __init__(self, launcher: Launcher, folder: Path, present: Iterable[Path], time_limit: float) -> None:
        self._launcher = launcher
        self._folder = folder
        self._pip_settings = pip_settings()
        self._time_limit = time_limit
        self._deadline = time.monotonic() + time_limit
        # uv sees only one folder of packages, and may not write in the real one. So it is shown their descriptions.
        self._present = folder / "present"
        for description in present:
            (self._present / description.name).mkdir(parents=True)
            shutil.copyfile(description / "METADATA", self._present / description.name / "METADATA")

    def check_access(self, requirement: str) -> None:
        """Raises `HostError` if an index turns us away. uv says so only when it asks the indexes one by one."""
        with contextlib.suppress(NotInstallable):
            self.resolve([requirement], "--index-strategy", "first-index")

    def resolve(self, requirements: Sequence[str], *options: str) -> dict[str, str]:
        """The version of each package that has to be added to those that are present."""
        arguments = ["--dry-run", "--target", str(self._present), *options]
        try:
            output = self._run(arguments, requirements, "resolving", _ROOM_TO_RESOLVE)
        except TooLarge:
            raise NotInstallable("its description is too large") from None
        versions = dict(re.findall(r"^ \+ ([a-z0-9-]+)==([\w.+!]+)$", output, re.MULTILINE))
        if (f"Would install {len(versions)} " if versions else "Would make no changes") not in output:
            raise HostError(f"uv's answer cannot be read: {one_line(output)}")
        return versions

    def install(self, package: str, version: str, target: Path, room: int) -> None:
        """Make `target`, whole or not at all, with this package alone and the bytecode that a bot could not keep."""
        files = self._folder / "installing" / "files"
        options = ["--no-deps", "--compile-bytecode", "--link-mode", "hardlink", "--target", str(files)]
        try:
            self._run(options, [f"{package}=={version}"], "installing", room)
            files.rename(target)
        finally:
            shutil.rmtree(files.parent, ignore_errors=True)

    def _run(self, options: list[str], requirements: Sequence[str], step: str, room: int) -> str:
        """Run `uv pip install`, and return what it printed. `room` is for all that it writes into the step's folder."""
        work = self._folder / step
        argv = [find_uv_bin(), "pip", "install", "--python", sys.executable, "--only-binary", ":all:"]
        argv += ["--color", "never", "--cache-dir", str(work / "downloads")]
        if self._pip_settings.get("no-index", "").lower() in YES:
            argv.append("--no-index")
        # Not in the present folder, which may be a stranger's, with a uv.toml of its own.
        environment = _DEFAULTS | uv_environment(self._pip_settings)
        command = Command((*argv, *options, "--", *requirements), "/", environment, (), _MEMORY)
        process = self._launcher.start(command)
        output = bytearray()
        with contextlib.closing(process):
            try:
                self._follow([process.stdout, process.stderr], output, work, room)
            finally:
                ending = process.end()
        text = output.decode(errors="replace")
        if ending.status:
            raise _failure(" ".join(text.partition("error:")[2].split()) or text or f"uv {ending}")
        return text

    def _follow(self, open_pipes: list[int], output: bytearray, work: Path, room: int) -> None:
        """Read until uv has closed its pipes, or passes a limit."""
        pipes = select.poll()
        for pipe in open_pipes:
            pipes.register(pipe, select.POLLIN)
        while open_pipes:
            for pipe, _ in pipes.poll(_TICK_MS):
                if chunk := os.read(pipe, 1 << 16):
                    output += chunk[: _OUTPUT_KEPT - len(output)]
                else:
                    pipes.unregister(pipe)
                    open_pipes.remove(pipe)
            if time.monotonic() > self._deadline:
                raise HostError(f"it took longer than the install_time limit of {show_duration(self._time_limit)}")
            if disk_usage(work) > room:
                raise TooLarge


def _failure(message: str) -> Exception:
    if not _LOCKED_OUT.search(message):
        for pattern, reason in _REASONS.items():
            if found := re.search(pattern, message):
                return NotInstallable(reason.format(one_line(found[1], 200)))
    # Entrants may read this, and an index's password or token can be anywhere in its address but the host.
    return HostError(one_line(re.sub(r"(https?://)(?:[^/\s]*@)?([^/\s)`]+)[^\s)`]*", r"\1\2", message), 400))


def disk_usage(folder: Path, *, linked_files: bool = True) -> int:
    """A folder's size, at a block or more for each file. One with several names counts once, if `linked_files`."""
    sizes = {}
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            with contextlib.suppress(OSError):  # files come and go
                status = os.lstat(f"{parent}/{name}")
                if linked_files or status.st_nlink == 1 or stat.S_ISDIR(status.st_mode):
                    sizes[status.st_ino] = max(status.st_size, 4096)
    return sum(sizes.values())
