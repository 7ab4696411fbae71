"""Runs a Jupyter notebook's code cells as one script. Bots get a copy, so it imports nothing of the arena's."""

import importlib
import json
import linecache
import re
import sys
import traceback
import types
from collections.abc import Iterator
from pathlib import Path

_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%writefile", "%%file")
_LINE_MAGIC = re.compile(r"^([ \t]*)(?:%[a-z]|![\w./]|pip3? install ).*$", re.MULTILINE)


def cells_of(notebook: Path) -> Iterator[tuple[str, str]]:
    """Each code cell's name and source. Cells are numbered from the top, text cells included."""
    for number, cell in enumerate(json.loads(notebook.read_bytes())["cells"], 1):
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and source.startswith(_PYTHON_CELL_MAGICS):
            yield f"{notebook.name}, cell {number}", f"#{source}"
        elif cell["cell_type"] == "code" and not source.startswith("%%"):
            yield f"{notebook.name}, cell {number}", source


def compiled(name: str, source: str) -> types.CodeType:
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    try:
        return compile(source, name, "exec")
    except SyntaxError:  # such as `%matplotlib inline` or `!pip install`, which only Jupyter understands
        return compile(_LINE_MAGIC.sub(r"\1pass", source), name, "exec")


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
            exec(compiled(name, source), vars(module))
        except Exception as error:
            frames = error.__traceback__ and error.__traceback__.tb_next
            traceback.print_exception(type(error), error, None if isinstance(error, SyntaxError) else frames)
            places = [name, *(frame.filename for frame in traceback.extract_tb(frames) if frame.filename in cells)]
            message = error.msg if isinstance(error, SyntaxError) else " ".join(str(error).split())
            sys.exit(f"{type(error).__name__} in {places[-1]}: {message}")


if __name__ == "__main__":
    del sys.argv[0]
    main(Path(sys.argv[0]))
