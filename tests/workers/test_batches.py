import pytest
from msgspec.structs import replace
from scripts import script, write
from small_games import race
from tables import batch, batch_player

from arena.game.finding import find_game
from arena.store.records import Fixture
from arena.workers.batches import natural_size
from tournaments import named


def waiting(meetings):
    return [Fixture(number, (one, other, one, other), 0, 1) for number, (one, other) in enumerate(meetings)]


@pytest.mark.parametrize(("wanted", "size"), [(5, 8), (8, 8), (11, 8), (13, 16), (4, 4), (1, 1)])
def test_a_batch_keeps_a_bots_run_of_pairs_together_unless_that_doubles_it(wanted, size):
    visits = waiting((host, visitor) for visitor in (10, 11, 12) for host in range(8))
    assert natural_size(visits, wanted) == size


@pytest.mark.parametrize("meetings", [[(1, 2)] * 9, [(2 * bot, 2 * bot + 1) for bot in range(9)]])
def test_a_batch_has_the_wanted_size_when_no_cut_is_better_than_another(meetings):
    assert [natural_size(waiting(meetings), wanted) for wanted in range(1, 10)] == list(range(1, 10))


def test_a_rotation_that_is_played_again_without_a_benched_bot_gets_new_processes(tmp_path):
    tells = named("tells", write(tmp_path / "tells.py", script('reply = reply | {"note": __import__("os").getpid()}')))
    game = find_game(str(race(tmp_path, '"players": 4', '"players": 3')))
    with batch_player(tells, named("b"), named("c"), game=game) as player:
        first = replace(batch((1, 2, 3)), leg=0)
        played = [player.play(each).leg.played for each in (first, first, replace(first, absent=frozenset([3])))]
    assert played[0].notes == played[1].notes != played[2].notes
