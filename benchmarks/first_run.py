"""Times `make demo` in a fresh clone with empty caches, and its ratio to that of another commit."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import show

REPOSITORY = Path(__file__).parent.parent


def first_run(commit: str) -> tuple[float, float]:
    """Its seconds, and its CPU seconds."""
    with tempfile.TemporaryDirectory() as scratch:
        clone, cache = Path(scratch, "clone"), Path(scratch, "cache")
        subprocess.run(["git", "clone", "--quiet", REPOSITORY, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        environment = os.environ | {"XDG_CACHE_HOME": str(cache), "MPLCONFIGDIR": str(cache / "matplotlib")}
        before, start = os.times(), time.perf_counter()
        done = subprocess.run(["make", "demo"], cwd=clone, env=environment, capture_output=True, text=True)
        seconds, after = time.perf_counter() - start, os.times()
        if done.returncode or not list(clone.glob("arena/search/*.so")):
            sys.exit(f"`make demo` failed or compiled nothing at {commit}:\n{done.stdout}{done.stderr}")
    return seconds, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", nargs="?", help="a commit or a tag to compare HEAD with")
    other = parser.parse_args().other
    seconds = {}
    for commit in ["HEAD", other] if other else ["HEAD"]:
        seconds[commit], cpu = first_run(commit)
        show(f"`make demo` at {commit}", f"{seconds[commit]:.0f} s, and {cpu:.0f} s of CPU time")
    if other:
        show(f"HEAD over {other}", f"{seconds['HEAD'] / seconds[other]:.2f}")


if __name__ == "__main__":
    main()
