import pytest

from arena.entrants.workshop import Workshop


@pytest.fixture(scope="module")
def workshop():
    with Workshop(confined=True) as workshop:
        yield workshop
