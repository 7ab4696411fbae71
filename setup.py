"""The parts of the build that pyproject.toml cannot state: the compiled modules and where bots/ goes."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

# A module is compiled when a .pxd beside it declares its C types. The .py runs as it is without a compiler.
sources = [declarations.with_suffix(".py") for declarations in sorted(Path("arena").rglob("*.pxd"))]
extensions = cythonize(
    [
        Extension(".".join(path.with_suffix("").parts), [str(path)], extra_compile_args=["-O3", "-g0"])
        for path in sources
    ],
    build_dir="build/cython",
    compiler_directives={"language_level": 3, "annotation_typing": False},
)
for extension in extensions:
    extension.optional = True  # cythonize() drops the flag if it is set earlier

setup(
    packages=[*find_packages(include=["arena", "arena.*"]), "arena.bots"],
    package_dir={"arena": "arena", "arena.bots": "bots"},
    ext_modules=extensions,
)
