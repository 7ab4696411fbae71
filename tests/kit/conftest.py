import logging
from functools import cache

import pytest
from click.testing import CliRunner

from arena.cli.main import main
from arena.sandbox.selftest import self_test

_self_test_once = cache(self_test)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run `arena ARGS` in this process, in an empty folder, and require the exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("arena"), "handlers", [])
    monkeypatch.setattr("arena.entrants.workshop.self_test", _self_test_once)

    def run(*args, status=0, input=None):
        done = CliRunner().invoke(main, list(map(str, args)), input=input, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run
