"""The parts of the build that pyproject.toml cannot state: the compiled modules and where bots/ goes."""

import gc
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

CORES = os.cpu_count()
# Cython's own support code is compiled once, into this module, and not into each.
SUPPORT = "arena._cython_support"
# Their loops gain much from -O3. The rest is as quick with -O1, which takes half as long to compile.
NUMERIC = ("arena.search.", "arena.env.", "arena.scopa.wire")


def extension(name, source):
    level = "-O3" if name.startswith(NUMERIC) else "-O1"
    flags = ["-g0", "-w"]  # looking for warnings in generated code would take a tenth of the time
    if "-O" not in os.environ.get("CFLAGS", ""):
        flags.append(level)
    return Extension(name, [str(source)], extra_compile_args=flags, optional=True)


def extensions():
    """A module is compiled when a .pxd beside it declares its C types. The .py runs as it is without a compiler."""
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
    if os.name == "posix" and subprocess.run(f"{compiler} --version", shell=True, capture_output=True).returncode:
        return []
    sources = [path for path in sorted(Path("arena").rglob("*.py")) if path.with_suffix(".pxd").exists()]
    modules = [extension(".".join(path.with_suffix("").parts), path) for path in sources]
    return [extension(SUPPORT, f"{SUPPORT.replace('.', '/')}.c"), *modules]


class TranslateAndCompile(build_ext):
    """Translates only now, because an installer runs this file several times before it asks for the build."""

    def run(self):
        from Cython.Build import cythonize

        gc.set_threshold(200_000)  # otherwise a third of the time goes into collecting
        translated = cythonize(
            self.extensions,
            nthreads=CORES,
            build_dir="build/cython",
            shared_utility_qualified_name=SUPPORT,
            compiler_directives={"language_level": 3, "annotation_typing": False},
        )
        sources = {each.name: each.sources for each in translated}
        for each in self.extensions:
            each.sources = sources[each.name]
        self.parallel = CORES  # as an option of setup(), an editable installation would lose it
        super().run()


class BuildWithBots(build_py):
    """Puts the house bots and the starters into the wheel as arena/bots."""

    def run(self):
        super().run()
        if not self.editable_mode:
            ignore = shutil.ignore_patterns("submitted", "__pycache__")
            shutil.copytree("bots", Path(self.build_lib, "arena", "bots"), ignore=ignore, dirs_exist_ok=True)


if __name__ == "__main__":  # the processes that translate may import this file
    setup(
        packages=find_packages(include=["arena", "arena.*"]),
        package_dir={"": "."},  # makes an editable install a plain path; an import hook slows every bot's start
        ext_modules=extensions(),
        cmdclass={"build_ext": TranslateAndCompile, "build_py": BuildWithBots},
    )
