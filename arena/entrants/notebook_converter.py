"""Turns a notebook's code cells into plain Python, as the build of a bot. It imports nothing of the arena's.

Usage: NOTEBOOK OUTPUT. The output is a JSON object of each cell's name and source, for `notebook_runner.py`.
"""

import ast
import json
import re
import sys
from pathlib import Path

_CELL_MAGICS_AROUND_PYTHON = ("%%time", "%%capture", "%%writefile", "%%file")
_BARE_PIP = re.compile(r"^([ \t]*)(?=pip3? install )", re.MULTILINE)
_IPYTHON_CALL = re.compile(r"get_ipython\(\)(?=\.(?:run_line_magic|system|getoutput)\()")


def cells_of(notebook: Path) -> dict[str, str]:
    """Each code cell's source by its name. Cells are numbered from the top, text cells included."""
    cells = {}
    for number, cell in enumerate(json.loads(notebook.read_bytes())["cells"], 1):
        if cell["cell_type"] == "code":
            cells[f"{notebook.name}, cell {number}"] = "".join(cell["source"])
    return cells


def as_python(source: str) -> str:
    """A cell's magics become calls on `_jupyter`, which the runner provides."""
    if source.lstrip().startswith(_CELL_MAGICS_AROUND_PYTHON):
        source = f"#{source.lstrip()}"
    elif source.lstrip().startswith("%%"):
        return ""
    if _is_python(source):
        return source
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import, and many notebooks have no magics

    source = _BARE_PIP.sub(r"\1%", source)  # Jupyter lets a magic go without its %
    transformed = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
    # `get_ipython` itself stays undefined, since bots try it to tell whether they are in Jupyter.
    return _IPYTHON_CALL.sub("_jupyter", transformed)


def _is_python(source: str) -> bool:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):
        return False
    return True


def main(notebook: Path, output: Path) -> None:
    try:
        cells = cells_of(notebook)
    except (ValueError, LookupError, TypeError) as error:
        sys.exit(f"{notebook.name} cannot be read as a notebook ({error!r}): open it in Jupyter and save it again")
    output.write_text(json.dumps({name: as_python(source) for name, source in cells.items()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
