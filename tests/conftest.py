import gc
import logging
import os
import signal
from functools import cache

import pytest
from click.testing import CliRunner
from hypothesis import settings

from arena.cli.main import main
from arena.sandbox.selftest import self_test

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job and its children would ignore it
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would spin in every process that imports NumPy


def pytest_collection_finish():
    gc.freeze()  # or every collection, and every forked worker, would walk through all the libraries' objects


@pytest.fixture(autouse=True, scope="session")
def _private_build_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("UV_OFFLINE", "1")  # only a test with an index of its own may install an entry's packages
        yield


@pytest.fixture(autouse=True, scope="session")
def _self_test_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.entrants.workspace.self_test", cache(self_test))
        yield


@pytest.fixture(autouse=True, scope="session")
def _judge_without_search():
    """Every duel and grading looks for mistakes, and the search for them would be most of a small one's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.search.judging.SEARCHES", False)
        yield


@pytest.fixture
def command(tmp_path, monkeypatch, request):
    """Run `arena ARGS` in this process, in an empty folder, and require the exit status.

    A small run spends a third of its time on its chart, so it draws one only in a test that is marked `chart`.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("arena"), "handlers", [])

    def run(*args, status=0, input=None):
        with pytest.MonkeyPatch.context() as patch:
            if args[:1] == ("run",) and not request.node.get_closest_marker("chart"):
                patch.setattr("arena.report.charts.save_chart", lambda *_: None)
            done = CliRunner().invoke(main, list(map(str, args)), input=input, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run
