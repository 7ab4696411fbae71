"""Building a bot once per content hash."""

import contextlib
import logging
import os
import platform
import shutil
import tempfile
from pathlib import Path

from arena.entrants.toolchains import build_command
from arena.referee.faults import BotError
from arena.referee.logs import as_text
from arena.sandbox.capture import capture
from arena.sandbox.launcher import Launcher
from arena.text import one_line

log = logging.getLogger(__name__)


def build(
    launcher: Launcher, words: tuple[str, ...], snapshot: Path, target: Path, time_limit: float, bot: str
) -> None:
    """Fill `target` with the built snapshot, or raise `BotError` with the compiler's output."""
    cached = _cache_folder(confined=launcher.confined) / snapshot.name
    if os.access(cached, os.R_OK):
        shutil.copytree(cached, target, symlinks=True)
        return
    temporary = target / ".tmp"
    command = build_command(words, target, temporary, bot)
    log.warning("Building %s", bot)
    shutil.copytree(snapshot, target)
    temporary.mkdir()
    output, failure = capture(launcher, command, time_limit)
    if failure:
        shutil.rmtree(target, ignore_errors=True)
        text = as_text(output.replace(f"{target}/", "").encode()[:4096])
        lines = text.strip().splitlines()
        first_error = [line for line in lines if "error" in line.lower()] or lines[-1:]
        raise BotError("start", ": ".join([f"its build {failure}", *map(one_line, first_error[:1])]), text)
    shutil.rmtree(temporary, ignore_errors=True)
    for path in target.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o755)  # a confined build cannot set modes itself
    with contextlib.suppress(OSError):  # no home, a full disk, or another run was quicker: it is only a cache
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as staging:
            Path(shutil.copytree(target, Path(staging, "build"), symlinks=True)).rename(cached)


def _cache_folder(*, confined: bool) -> Path:
    """An unconfined build may have taken in outside files, so the two kinds are kept apart."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return root / "scopa-arena" / f"{platform.system()}-{platform.machine()}-{'confined' if confined else 'trusted'}"
