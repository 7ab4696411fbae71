import shutil

import pytest
from click.testing import CliRunner
from stored import store

from arena.cli.main import main


@pytest.fixture(scope="session")
def league(tmp_path_factory):
    """Three rated bots, one of which sometimes forfeits, and a benched one. Tests must not change it."""
    folder = tmp_path_factory.mktemp("league")
    skills = {"strong": 1.0, "fair": 0.85, "weak": 0.6, "broken": 0.0}
    store(folder, skills, pairs=8, faults={"weak": 0.2, "broken": 1}, benched={"broken": "forfeited every match"})
    return folder


@pytest.fixture
def league_copy(league, tmp_path):
    return shutil.copytree(league, tmp_path / "copy")


@pytest.fixture
def arena():
    def run(*arguments, status=0):
        result = CliRunner(env={"COLUMNS": "80"}).invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status == 2 else result.stdout

    return run
