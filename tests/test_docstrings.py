"""Every public name is described, and the examples in the descriptions run."""

import ast
import doctest
import importlib
from itertools import pairwise
from pathlib import Path

import pytest

import arena

PUBLIC = ["scopa", "sdk", "search", "game", "results", "api"]
ROOT = Path(arena.__file__).parent
SOURCES = sorted(ROOT.rglob("*.py"))


def described(path):
    """The source is read because a constant's docstring, the string after it, is gone at run time."""
    body = ast.parse(path.read_text()).body
    yield from (node.name for node in body if hasattr(node, "name") and ast.get_docstring(node))
    for node, following in pairwise(body):
        if isinstance(node, ast.Assign) and isinstance(following, ast.Expr):
            yield ast.unparse(node.targets[0])


@pytest.mark.parametrize("module", PUBLIC)
def test_every_public_name_has_a_docstring(module):
    homes = {module, "scopa"} if module == "sdk" else {module}
    names = {
        name for path in SOURCES if Path(path.relative_to(ROOT).parts[0]).stem in homes for name in described(path)
    }
    assert set(importlib.import_module(f"arena.{module}").__all__) - names == set()


@pytest.mark.parametrize("path", [path for path in SOURCES if ">>> " in path.read_text()], ids=lambda path: path.stem)
def test_every_example_runs_as_written(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = ".".join(("arena", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__")
    runner, names = doctest.DocTestRunner(), vars(importlib.import_module(name))
    # doctest's own search would miss a constant's docstring, and those of a compiled module.
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            runner.run(doctest.DocTestParser().get_doctest(node.value.value, names, name, str(path), node.lineno))
    assert (runner.failures, runner.tries) == (0, path.read_text().count(">>> "))
