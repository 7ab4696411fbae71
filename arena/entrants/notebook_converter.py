"""Turns Jupyter's habits into plain Python, as the build of a bot. It imports nothing of the arena's.

Usage: [NOTEBOOK OUTPUT]. The output is a JSON object of each cell's name and source, for `notebook_runner.py`. The
scripts below the present folder that were exported from a notebook are converted where they lie.
"""

import ast
import json
import re
import sys
from pathlib import Path

# Only at the left margin, where nothing guards it. A bot that tries the line to tell where it runs must see it fail.
_COLAB = re.compile(r"^(?=(?:from|import) google\.colab\b|from google import colab\b)", re.MULTILINE)
_DISPLAY = re.compile(r"^(?=(?:from|import) IPython\.display\b|from IPython import display\b)", re.MULTILINE)
_MAGIC_CALL = r"get_ipython\(\)(?=\.(?:run_line_magic|run_cell_magic|magic|system|getoutput)\()"
EXPORTED = re.compile(rf"^(?:\w+ = )?{_MAGIC_CALL}|^[!%] ?[a-z]|{_COLAB.pattern}|{_DISPLAY.pattern}", re.MULTILINE)
"""What shows that a script came from a notebook."""
_CELL_MAGIC_CALL = re.compile(r"^get_ipython\(\)\.run_cell_magic(\(.*\))$", re.MULTILINE)
_CELL_MAGICS_AROUND_PYTHON = ("%%time", "%%capture", "%%writefile", "%%file")
_BARE_PIP = re.compile(r"^([ \t]*)(?=pip3? install )", re.MULTILINE)
_STAND_IN = "__import__('arena_jupyter')"


def cells_of(notebook: Path) -> dict[str, str]:
    """Each code cell's source by its name. Cells are numbered from the top, text cells included."""
    cells = {}
    for number, cell in enumerate(json.loads(notebook.read_bytes())["cells"], 1):
        if cell["cell_type"] == "code":
            cells[f"{notebook.name}, cell {number}"] = "".join(cell["source"])
    return cells


def as_python(source: str) -> str:
    """A cell's magics become calls of `jupyter_stand_in.py`."""
    if source.lstrip().startswith(_CELL_MAGICS_AROUND_PYTHON):
        source = f"#{source.lstrip()}"
    elif source.lstrip().startswith("%%"):
        return ""
    if not _is_python(source):
        from IPython.core.inputtransformer2 import TransformerManager  # slow to import, and often not needed

        source = _BARE_PIP.sub(r"\1%", source)  # Jupyter lets a magic go without its %
        source = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
    source = _CELL_MAGIC_CALL.sub(_exported_cell, source)
    source = _COLAB.sub(f"{_STAND_IN}.provide_colab(); ", source)
    source = _DISPLAY.sub(f"{_STAND_IN}.quieten_display(); ", source)
    # `get_ipython` itself stays undefined, since bots try it to tell whether they are in Jupyter.
    return re.sub(_MAGIC_CALL, _STAND_IN, source)


def _exported_cell(call: re.Match[str]) -> str:
    """Jupyter exports a cell that has a cell magic as one call, with the cell's own text in it."""
    try:
        name, line, cell = ast.literal_eval(call[1])
    except (SyntaxError, ValueError):
        return call[0]
    code = as_python(f"%%{name} {line}\n{cell}")
    return f"exec({code!r})"


def _is_python(source: str) -> bool:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):
        return False
    return True


def convert_notebook(notebook: Path, output: Path) -> None:
    try:
        cells = cells_of(notebook)
    except (ValueError, LookupError, TypeError) as error:
        sys.exit(f"{notebook.name} cannot be read as a notebook ({error!r}): open it in Jupyter and save it again")
    output.write_text(json.dumps({name: as_python(source) for name, source in cells.items()}))


def convert_scripts() -> None:
    for script in filter(Path.is_file, Path().rglob("*.py")):
        source = script.read_text("utf-8-sig", errors="surrogateescape")
        if EXPORTED.search(source):
            script.write_text(as_python(source), "utf-8", errors="surrogateescape")


if __name__ == "__main__":
    if sys.argv[1:]:
        convert_notebook(Path(sys.argv[1]), Path(sys.argv[2]))
    convert_scripts()
