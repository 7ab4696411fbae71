"""Runs a Jupyter notebook's code cells as one script. Bots get a copy, so it imports nothing of the arena's."""

import ast
import importlib
import json
import linecache
import re
import sys
import traceback
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%writefile", "%%file")
# What only Jupyter understands, and the Python that stands for it.
_LINE_MAGICS = {
    r"%time +(.*)": r"\1\2",
    r"(\w+ *= *)[!%].*": r"\1\2[]",
    r"(?:%[a-z]|! *[\w./]|pip3? install |\?).*|[\w.]+\?+": r"\1pass",
}


def cells_of(notebook: Path) -> Iterator[tuple[str, str]]:
    """Each code cell's name and source. Cells are numbered from the top, text cells included."""
    for number, cell in enumerate(json.loads(notebook.read_bytes())["cells"], 1):
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and source.startswith(_PYTHON_CELL_MAGICS):
            yield f"{notebook.name}, cell {number}", f"#{source}"
        elif cell["cell_type"] == "code" and not source.startswith("%%"):
            yield f"{notebook.name}, cell {number}", source


def compiled(name: str, source: str) -> Any:
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    try:
        code = compile(source, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError:
        for magic, python in _LINE_MAGICS.items():
            source = re.sub(rf"(?m)^([ \t]*)(?:{magic})$", python, source)
        code = compile(source, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    return code


def run_cell(name: str, source: str, everything: str) -> None:
    """A cell that writes a file which another one imports becomes that module. Any other is part of the script."""
    module = sys.modules["__main__"]
    written = re.match(r"#%%(?:write)?file +(\w+)\.py", source)
    if written and re.search(rf"(?:from|import) {written[1]}\b", everything):
        module = sys.modules[written[1]] = types.ModuleType(written[1])
    if awaited := eval(compiled(name, source), vars(module)):
        importlib.import_module("asyncio").run(awaited)


def main(notebook: Path) -> None:
    try:
        cells = dict(cells_of(notebook))
    except (ValueError, LookupError, TypeError) as error:
        sys.exit(f"{notebook.name} cannot be read as a notebook ({error!r}): open it in Jupyter and save it again")
    if any("arena.sdk" in source for source in cells.values()):
        importlib.import_module("arena.sdk")  # so that what earlier cells print goes to the log
    sys.path.insert(0, str(notebook.absolute().parent))
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(module)["display"] = lambda *values: print(*values, file=sys.stderr)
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
    main(Path(sys.argv[0]))
