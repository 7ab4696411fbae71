"""What every bot runs on: the system's libraries, this Python with its packages, and the library for its stack."""

import shutil
import site
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path

from arena.sandbox.installations import dependencies

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
# Not all of /usr: projects live in /usr/src and /usr/local/src, and a rule covers everything below it.
_SYSTEM = (
    *SYSTEM_PATH,
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local/lib"),
    *("/usr/include", "/usr/local/include"),
    *("/usr/share/zoneinfo", "/usr/share/nodejs", "/usr/share/java", "/usr/share/perl"),
    *("/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/dev/random", "/dev/zero"),
)
_STACK_SOURCE = Path(__file__).with_name("stack.c")


def user_packages() -> list[str]:
    """Where `pip install --user` put packages, which a bot would not find since its HOME is its own folder."""
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


@cache
def runtime_paths() -> tuple[str, ...]:
    """What every confined program may read."""
    python = (
        str(Path(sys.executable).resolve()),
        str(Path(sys.prefix, "pyvenv.cfg")),
        str(Path(sys.base_prefix, "lib")),
        sysconfig.get_path("stdlib"),
        str(Path(sysconfig.get_path("stdlib"), "sitecustomize.py")),  # on Debian, a link into /etc
        *site.getsitepackages(),
        *user_packages(),
        *map(str, dependencies(Path(sys.executable).resolve())),
    )
    return tuple(path for path in dict.fromkeys((*_SYSTEM, *python)) if Path(path).exists())


def base_environment(folder: Path) -> dict[str, str]:
    return {
        "PATH": ":".join((str(Path(sys.executable).parent), *SYSTEM_PATH)),
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "USER": "bot",  # PyTorch names its cache after the user, and the list of users cannot be read
    }


def compile_stack_library(folder: Path) -> Path | None:
    """Compile stack.c, which lets a bot's stack grow, as a library for LD_PRELOAD.

    Without Linux or a C compiler there is none, and a stack stays at 8 MB. So does that of a statically linked program,
    and of one that handles SIGSEGV itself. Python 3.14 raises `RecursionError` at 8 MB in any case.
    """
    compiler = shutil.which("cc", path=":".join(SYSTEM_PATH)) or shutil.which("cc")
    if sys.platform != "linux" or compiler is None:
        return None
    library = folder / "stack.so"
    # -nostdlib: it then uses whichever C library the bot has.
    command = [compiler, "-shared", "-fPIC", "-nostdlib", "-o", str(library), str(_STACK_SOURCE)]
    return library if subprocess.run(command, capture_output=True, check=False).returncode == 0 else None


def exposing(path: Path, readable: tuple[Path, ...]) -> Path | None:
    """The readable folder that `path` lies in, if there is one."""
    real = path.resolve()
    return next((root for root in readable if real.is_relative_to(root)), None)
