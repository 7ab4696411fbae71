"""Runs a file that imports from the packages around it. Bots get a copy, so it imports nothing of the arena's.

Usage: FILE NAME[,NAME...] [ARGUMENT...]. One NAME may be what the code calls its top folder, whose name was not kept.
"""

import importlib.util
import runpy
import sys
from pathlib import Path


def main(file: Path, names: list[str]) -> None:
    # `from torch import nn` means the installed package, even beside an nn.py.
    name = next((name for name in names if importlib.util.find_spec(name) is None), None)
    if name is None:
        sys.path.insert(0, str(file.parent.absolute()))
        runpy.run_path(str(file.absolute()), run_name="__main__")
        return
    sys.path[:0] = [str(parent.absolute()) for parent in file.parents]
    root = next((parent for parent in file.parents if not (parent / "__init__.py").exists()), None)
    if root is None or not file.parent.parts:
        init = Path("__init__.py").absolute()
        spec = importlib.util.spec_from_file_location(name, init, submodule_search_locations=[str(init.parent)])
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        if init.exists():
            spec.loader.exec_module(sys.modules[name])
        module = Path(name, file)
    else:
        module = file.relative_to(root.parent if root == file.parent else root)
    runpy.run_module(".".join(module.with_suffix("").parts), run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main(Path(sys.argv.pop(1)), sys.argv.pop(1).split(","))
