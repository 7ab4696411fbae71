import pytest

from arena.entrants.workspace import Workspace


@pytest.fixture(scope="module")
def workspace():
    with Workspace(confined=True) as workspace:
        yield workspace
