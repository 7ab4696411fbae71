"""`pip install` with the same arguments and pip's own settings, but done by uv, which is many times quicker.

pip does it after all if it has a setting that uv would not follow, or if uv fails.
"""

import compileall
import re
import subprocess
import sys
import sysconfig
from collections.abc import Mapping
from importlib.util import find_spec

from arena.entrants.pip_settings import UV_VARIABLES, YES, pip_settings, uv_environment

PIP = [sys.executable, "-m", "pip", "install", "--quiet"]
UV = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable]
HARMLESS_SETTINGS = {
    "break-system-packages",
    "cache-dir",
    "compile",
    "config-file",
    "disable-pip-version-check",
    "no-cache-dir",
    "no-color",
    "no-input",
    "progress-bar",
    "quiet",
    "require-virtualenv",
    "root-user-action",
}
"""They have no say in what is installed, or from where."""
NOT_FOR_BOTS = re.compile(r"site-packages/(.*/tests|fontTools|pip|pygments/lexers)/")
"""These would take a long time, and Python writes the bytecode of the few files that the arena imports from them."""


def install_with_uv(arguments: list[str], settings: Mapping[str, str]) -> bool:
    """Returns whether that was done."""
    if settings.keys() - UV_VARIABLES.keys() - HARMLESS_SETTINGS:
        return False
    if not find_spec("uv") and subprocess.run([*PIP, "uv"]).returncode:
        return False
    environment = uv_environment(settings)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # each step of the build would compile its tools again
    if subprocess.run([*UV, *arguments], env=environment).returncode:
        print("uv has failed, so pip takes over.", file=sys.stderr)
        return False
    return True


def write_bytecode() -> None:
    """A bot cannot keep any, and would compile a library at every start."""
    compileall.compile_dir(sysconfig.get_path("purelib"), rx=NOT_FOR_BOTS, quiet=2, workers=0)


def main() -> None:
    arguments, settings = sys.argv[1:], pip_settings()
    if not install_with_uv(arguments, settings):
        sys.exit(subprocess.run([*PIP, *arguments]).returncode)
    if settings.get("compile", "true").lower() in YES:
        write_bytecode()


if __name__ == "__main__":
    main()
