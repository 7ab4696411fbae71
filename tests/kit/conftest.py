import logging

import pytest
from click.testing import CliRunner

from arena.cli.main import main


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run `arena ARGS` in this process, in an empty folder, and require the exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("arena"), "handlers", [])

    def run(*args, status=0, input=None):
        done = CliRunner().invoke(main, list(map(str, args)), input=input, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run
