"""Imports point one way: see docs/architecture.md."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "arena"
BASICS = {"errors", "text", "units", "yamlfile", "drives", "files", "logs", "__version__", "SCHEMA"}
SCOPA = {"scopa", "sdk", "search", "env"}
# Each may import the basics and those before it.
LAYERS = ["game", "sandbox", "referee", "ratings", "entrants", "store", "workers", "tournament", "tuning", "review"]
LAYERS += ["results", "report", "replay", "api", "classes", "server"]
MAY_IMPORT = {
    **dict.fromkeys(BASICS, BASICS),
    "scopa": set(),
    "sdk": {"scopa"},
    "search": {"scopa"},
    "adapters": BASICS | {"game", "scopa", "search"},
    "env": BASICS | SCOPA | {"adapters", *LAYERS},
    **{layer: BASICS | set(LAYERS[:place]) for place, layer in enumerate(LAYERS)},
    **dict.fromkeys(("sandbox", "ratings"), BASICS),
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


@pytest.fixture(scope="module")
def graph():
    return {module: {name for name in imports(module) if name.startswith("arena.")} for module in MODULES}


def test_each_package_imports_only_from_the_layers_below(graph):
    wrong = [
        f"{module} imports {name}"
        for module, names in graph.items()
        for name in names
        if (package := module.split(".")[1]) not in ("cli", "__main__")
        and name.split(".")[1] not in MAY_IMPORT[package] | {package}
    ]
    assert wrong == []


def test_no_imports_form_a_cycle(graph):
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= MODULES.keys()


def test_nothing_outside_scopas_own_packages_imports_it(graph):
    def is_scopas(module):
        return module.split(".")[1] in SCOPA or module.startswith("arena.adapters.scopa")

    importers = {module for module, names in graph.items() if any(map(is_scopas, names))}
    assert "arena.adapters.scopa.game" in importers
    assert {module for module in importers if not is_scopas(module)} == set()


def test_another_game_is_played_and_reported_without_loading_scopa(tmp_path):
    game = SOURCE.parent / "examples" / "briscola" / "briscola.py"
    code = f"""if True:
        import sys
        from arena import api
        from arena.game.finding import find_game
        from arena.report.web.site import write_report
        game = {str(game)!r}
        write_report(api.run(["random", "random"], game=game, matches=2), "site", 2, (), find_game(game))
        print(*sys.modules)"""
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert [name for name in loaded.split() if "scopa" in name] == []


def test_the_schedulers_reach_neither_the_database_nor_a_file():
    names = {
        name for module in MODULES if module.startswith("arena.tournament.schedulers.") for name in imports(module)
    }
    outside = {
        name.partition(".")[0] if not name.startswith("arena") else name for name in names if "schedulers" not in name
    }
    assert outside == {
        "arena.ratings.dispersion",
        "arena.ratings.fair_shares",
        "arena.store.records",
        "arena.store.result_table",
        "numpy",
        "random",
        "collections",
        "hashlib",
        "itertools",
        "math",
        "msgspec",
        "networkx",
        "typing",
    }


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
    heavy |= {"httpx", "IPython"}
    assert heavy & set(loaded.splitlines()[-1].split()) == allowed
