"""Building a bot once for each content and command."""

import contextlib
import hashlib
import json
import logging
import os
import platform
import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from arena.files.permissions import make_private_folder, tighten
from arena.referee.faults import BotError
from arena.referee.usage import as_text
from arena.sandbox.capture import capture
from arena.sandbox.command import Command
from arena.sandbox.launcher import Launcher
from arena.text import one_line

_NOT_FOUND = re.compile(
    r"(?m)^(?:\S*sh: (?:line )?\d+|g?make(?:\[\d+\])?): ([\w+.-]{1,40}): (?:(?:[cC]ommand )?not found|No such file)"
)

log = logging.getLogger(__name__)


def build_name(content: str, words: tuple[str, ...]) -> str:
    return f"{content}-{hashlib.sha256(json.dumps(words).encode()).hexdigest()[:8]}"


def missing_programs(error: BotError) -> list[str]:
    """The commands that a failed build's shell or make did not find."""
    return _NOT_FOUND.findall(error.log)


def build(
    launcher: Launcher, command: Callable[[Path], Command], snapshot: Path, target: Path, time_limit: float, bot: str
) -> None:
    """Fill `target` with the built snapshot, or raise `BotError`. `command` is given a folder for temporary files."""
    temporary = target / ".tmp"
    shutil.copytree(snapshot, target)
    try:
        temporary.mkdir()
        for stale in target.rglob("CMakeCache.txt"):  # it names the folders of the author's machine
            stale.unlink()
        ready = command(temporary)
        log.warning("Building %s", bot)
        output, failure = capture(launcher, ready, time_limit)
        if failure:
            text = as_text(output.replace(f"{target}/", "").encode()[:4096])
            lines = text.strip().splitlines()
            first_error = [line for line in lines if re.search("(?i)error|undefined|multiple def", line)] or lines[-1:]
            message = ": ".join([f"its build {failure}", *map(one_line, first_error[:1])])
            raise BotError("start", message, text, "build")
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)
        raise
    shutil.rmtree(temporary, ignore_errors=True)
    for path in target.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o755)  # a confined build cannot set modes itself


def restore_build(target: Path, *, confined: bool) -> bool:
    """Fill `target` from the cache, if that has it."""
    cached = cache_folder(confined=confined) / target.name
    tighten([cached.parent])
    if os.access(cached, os.R_OK):
        shutil.copytree(cached, target, symlinks=True)
    return target.exists()


def cache_build(target: Path, *, confined: bool) -> None:
    cached = cache_folder(confined=confined) / target.name
    with contextlib.suppress(OSError):  # no home, a full disk, or another run was quicker: it is only a cache
        make_private_folder(cached.parent)
        with tempfile.TemporaryDirectory(dir=cached.parent) as staging:
            Path(shutil.copytree(target, Path(staging, "build"), symlinks=True)).rename(cached)


def cache_folder(*, confined: bool) -> Path:
    """Where builds are kept. Unconfined ones have their own place, since they may have taken in outside files."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return root / "scopa-arena" / f"{platform.system()}-{platform.machine()}-{'confined' if confined else 'trusted'}"
