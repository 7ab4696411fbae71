"""Imports point one way: see docs/architecture.md."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "arena"
BASICS = {"errors", "text", "units", "yamlfile", "drives", "__version__"}
ABOVE = {"games", "entrants", "store", "engines", "tournament", "results", "report", "replay"}
MAY_IMPORT = {
    **dict.fromkeys(BASICS, BASICS),
    "scopa": set(),
    "sdk": {"scopa"},
    "search": {"scopa"},
    "sandbox": BASICS,
    "ratings": BASICS,
    "referee": BASICS | {"sandbox"},
    **dict.fromkeys(ABOVE, BASICS | ABOVE | {"scopa", "sdk", "search", "sandbox", "ratings", "referee"}),
}


def module_name(path):
    return ".".join(("arena", *path.relative_to(SOURCE).with_suffix("").parts)).removesuffix(".__init__")


MODULES = {module_name(path): path for path in SOURCE.rglob("*.py")}


def imports(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in MODULES or node.module == "arena" else node.module for name in names)


GRAPH = {module: {name for name in imports(module) if name.startswith("arena.")} for module in MODULES}


def test_each_package_imports_only_from_the_layers_below():
    wrong = [
        f"{module} imports {name}"
        for module, names in GRAPH.items()
        for name in names
        if (package := module.split(".")[1]) not in ("cli", "__main__")
        and name.split(".")[1] not in MAY_IMPORT[package] | {package}
    ]
    assert wrong == []


def test_no_imports_form_a_cycle():
    assert set(graphlib.TopologicalSorter(GRAPH).static_order()) >= MODULES.keys()


def test_the_schedules_know_nothing_about_cards():
    names = {name for module in GRAPH if module.startswith("arena.tournament.schedulers") for name in GRAPH[module]}
    assert "arena.store.records" in names
    assert not any(name.startswith("arena.scopa") for name in names)


@pytest.mark.parametrize(
    ("code", "allowed"),
    [
        ("import arena.sdk, arena.search", set()),
        ("from arena.cli.main import main; main(['--help'], standalone_mode=False)", {"click"}),
    ],
)
def test_what_must_start_quickly_loads_no_heavy_library(code, allowed):
    listing = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, check=True).stdout
    heavy = {"click", "rich", "yaml", "msgspec", "numpy", "pandas", "scipy", "matplotlib", "psutil", "jinja2"}
    assert heavy & set(loaded.splitlines()[-1].split()) == allowed
