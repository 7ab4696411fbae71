"""What an installed program has to read in order to run, whoever installed it and wherever."""

import re
import shutil
import subprocess
from pathlib import Path

_SYSTEM_PREFIXES = {Path("/"), Path("/usr"), Path("/usr/local")}


def installation(program: Path, *, for_build: bool = False) -> list[Path]:
    """The program, the code under its prefix, and its libraries. Not the whole prefix, which may be a home."""
    real = program.resolve()
    prefix = real.parent.parent
    name = re.sub(r"[\d.-]+$", "", real.name)
    paths = [real, *(prefix / part for part in ("lib", "lib64", "libexec", "include"))]
    paths += prefix.glob(f"share/{name}*") if name.isalnum() else ()
    if (prefix / "lib" / "jvm.cfg").exists():  # Debian and Fedora link a JDK's settings into /etc
        paths += [prefix, *Path("/etc").glob("java*"), Path("/etc/crypto-policies")]
    if (prefix / "pkg" / "tool").is_dir():  # Go builds its standard library from source, which Debian links to
        paths += [prefix / part for part in ("pkg", "pkg/include", "src", "VERSION", "go.env")]
    if for_build and (prefix / "conda-meta").is_dir():  # its compilers bring their own linker and C library
        paths += [prefix / "bin", *prefix.glob("*-linux-*")]
    return paths + dependencies(real, for_build=for_build)


def dependencies(real: Path, *, for_build: bool = False) -> list[Path]:
    """What lies outside the program's own prefix, as under Homebrew and Nix, where each package has its own."""
    if real.parent.parent in _SYSTEM_PREFIXES:
        return []
    paths = re.findall(r"(?:=> |^\s*)(/.*) \(0x", _output("ldd", real), re.MULTILINE)
    # These load more than ldd shows. The Nix store may hold a user's project too, so Nix is asked what is needed.
    for cellar in (parent for parent in real.parents if parent.name == "Cellar"):
        for part in ("lib", "libexec", "include", "bin") if for_build else ("lib",):
            paths += cellar.glob(f"*/*/{part}")
    if real.is_relative_to("/nix/store"):
        paths += _output("nix-store", "--query", "--requisites", real).split()
    return list(map(Path, paths))


def _output(*command: str | Path) -> str:
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, errors="surrogateescape", check=False).stdout
