"""Compiling stack.c, which lets a bot's stack grow."""

import shutil
import subprocess
import sys
from pathlib import Path

from arena.sandbox.runtime import SYSTEM_PATH


def compile_stack_library(folder: Path) -> Path | None:
    """The library for LD_PRELOAD. Without Linux or a C compiler there is none, and a stack stays at 8 MB."""
    compiler = shutil.which("cc", path=":".join(SYSTEM_PATH)) or shutil.which("cc")
    if sys.platform != "linux" or compiler is None:
        return None
    library = folder / "stack.so"
    # -nostdlib: it then uses whichever C library the bot has.
    command = [compiler, "-shared", "-fPIC", "-nostdlib", "-o", str(library), str(Path(__file__).with_suffix(".c"))]
    return library if subprocess.run(command, capture_output=True, check=False).returncode == 0 else None
