"""The parts of the build that pyproject.toml cannot state: the compiled modules and where bots/ goes."""

import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_py import build_py

# A module is compiled when a .pxd beside it declares its C types. The .py runs as it is without a compiler.
sources = [path for path in sorted(Path("arena").rglob("*.py")) if path.with_suffix(".pxd").exists()]
compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
if os.name == "posix" and subprocess.run(f"{compiler} --version", shell=True, capture_output=True).returncode:
    sources = []  # translating them to C would take half a minute, for nothing
flags = ["-g0"] if "-O" in os.environ.get("CFLAGS", "") else ["-O3", "-g0"]
extensions = cythonize(
    [Extension(".".join(path.with_suffix("").parts), [str(path)], extra_compile_args=flags) for path in sources],
    build_dir="build/cython",
    compiler_directives={"language_level": 3, "annotation_typing": False},
)
for extension in extensions:
    extension.optional = True  # cythonize() drops the flag if it is set earlier


class BuildWithBots(build_py):
    """Puts the house bots and the starters into the wheel as arena/bots."""

    def run(self):
        super().run()
        if not self.editable_mode:
            ignore = shutil.ignore_patterns("submitted", "__pycache__")
            shutil.copytree("bots", Path(self.build_lib, "arena", "bots"), ignore=ignore, dirs_exist_ok=True)


setup(
    packages=find_packages(include=["arena", "arena.*"]),
    package_dir={"": "."},  # makes an editable install a plain path; an import hook slows every bot's start
    ext_modules=extensions,
    options={"build_ext": {"parallel": os.cpu_count()}},
    cmdclass={"build_py": BuildWithBots},
)
