"""Runs a Jupyter notebook's code cells as one script. Bots get a copy, so it imports nothing of the arena's.

Usage: CELLS NOTEBOOK [ARGUMENT...], where CELLS is what `notebook_converter.py` made of the notebook.
"""

import ast
import importlib
import json
import linecache
import re
import sys
import traceback
import types
from pathlib import Path
from typing import Any


def compiled(name: str, source: str) -> Any:
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    return compile(source, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)


def run_cell(name: str, source: str, everything: str) -> None:
    """Run a cell as part of the script or, if it writes a file that another cell imports, as that module."""
    module = sys.modules["__main__"]
    written = re.match(r"#%%(?:write)?file +(\w+)\.py", source)
    if written and re.search(rf"(?:from|import) {written[1]}\b", everything):
        module = sys.modules[written[1]] = types.ModuleType(written[1])
    if awaited := eval(compiled(name, source), vars(module)):
        importlib.import_module("asyncio").run(awaited)


def main(cells: dict[str, str], notebook: Path) -> None:
    if any("arena.sdk" in source for source in cells.values()):
        importlib.import_module("arena.sdk")  # so that what earlier cells print goes to the log
    sys.path.insert(0, str(notebook.absolute().parent))
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(module)["display"] = importlib.import_module("arena_jupyter").display
    for name, source in cells.items():
        try:
            run_cell(name, source, "\n".join(cells.values()))
        except Exception as error:
            frames = error.__traceback__ and error.__traceback__.tb_next
            traceback.print_exception(type(error), error, None if isinstance(error, SyntaxError) else frames)
            places = [name, *(frame.filename for frame in traceback.extract_tb(frames) if frame.filename in cells)]
            message = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())
            sys.exit(f"{type(error).__name__} in {places[-1]}: {message}")


if __name__ == "__main__":
    del sys.argv[0]
    converted = Path(sys.argv.pop(0))
    main(json.loads(converted.read_bytes()), Path(sys.argv[0]))
