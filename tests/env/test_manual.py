"""The page on learning and the docstrings, followed as a reader would."""

import doctest
import importlib
import re
from pathlib import Path

import pytest
from manual import PAGES, code_in

import arena.env
from arena.env import FIELDS

EXAMPLES = code_in("encoding", "python") + code_in("learning", "python")
SOURCES = sorted(Path(arena.env.__file__).parent.glob("*.py"))

pytestmark = pytest.mark.usefixtures("command")  # for its empty folder


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_each_example_runs(example, capsys):
    exec(example, {})
    assert re.search(r"\d", capsys.readouterr().out)


def test_the_table_of_fields_is_the_encodings():
    rows = re.findall(r"^\| `(\w+)` \| (\d+) \| (\d+) \|", PAGES["encoding"].read_text(), re.MULTILINE)
    assert {name: slice(int(start), int(start) + int(size)) for name, start, size in rows} == FIELDS


@pytest.mark.parametrize("path", [path for path in SOURCES if ">>>" in path.read_text()], ids=lambda path: path.stem)
def test_each_docstrings_example_runs(path):
    module = importlib.import_module(f"arena.env.{path.stem}".removesuffix(".__init__"))
    # doctest does not look at a constant's docstring, so the text of the file is searched.
    text = path.read_text().replace('"""', "\n")
    test = doctest.DocTestParser().get_doctest(text, dict(vars(module)), path.name, str(path), 0)
    assert tuple(doctest.DocTestRunner().run(test)) == (0, text.count(">>> "))
