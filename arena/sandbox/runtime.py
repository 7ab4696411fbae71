"""What every confined program may read: the system's libraries, and this Python with its packages."""

import site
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


def user_packages() -> list[str]:
    """Where `pip install --user` put packages, which a bot would not find since its HOME is its own folder."""
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


@cache
def runtime_paths() -> tuple[str, ...]:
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


def exposing(path: Path, readable: tuple[Path, ...]) -> Path | None:
    """The readable folder that `path` lies in, if there is one."""
    real = path.resolve()
    return next((root for root in readable if real.is_relative_to(root)), None)
