import pytest
from tables import sharing_workspaces


@pytest.fixture(scope="module")
def workspaces():
    with sharing_workspaces() as workspaces:
        yield workspaces
