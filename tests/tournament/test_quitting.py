"""Forfeiting never pays at a table of many sides, or on a ladder. The tests of the results have the other formats."""

import random
from collections import Counter, defaultdict
from itertools import combinations

import pytest
from results.test_forfeits import given_up
from small_games import bot, race
from stored import play_pair, store

from arena.game.finding import find_game
from arena.results import Results
from arena.scopa import Rules
from arena.store.records import Fixture
from arena.store.writer import open_writer
from tournaments import named, run

IS_BEHIND = "view['steps'] == 2 and view['totals'][view['seat']] < max(view['totals'])"


def standing(folder, name):
    with Results(folder) as results:
        return next(row for row in results.ranking.standings if row.bot == name)


@pytest.mark.parametrize("form", [{}, {"format": "gauntlet"}], ids=["round robin", "gauntlet"])
def test_quitting_when_behind_gains_nothing_at_a_table_of_three(tmp_path, form):
    game = find_game(str(race(tmp_path, '"players": 4', '"players": 3')))
    rivals = [named(name, bot(tmp_path, name, "legal[1]")) for name in ("b", "c")]
    for habit, choice in {"honest": "legal[1]", "quitter": f"{{}} if {IS_BEHIND} else legal[1]"}.items():
        run(tmp_path / habit, [named("a", bot(tmp_path, habit, choice)), *rivals], game=game, matches=6, **form)
    honest, quitter = standing(tmp_path / "honest", "a"), standing(tmp_path / "quitter", "a")
    assert 0 == honest.faults < quitter.faults < quitter.matches == honest.matches
    assert quitter.elo < honest.elo
    assert (quitter.rank >= honest.rank, quitter.mean_place > honest.mean_place) == (True, True)


def test_giving_up_lost_matches_gains_nothing_on_a_ladder(tmp_path):
    skills, chance = {"a": 0.5, "b": 0.5, "c": 1}, random.Random(1)
    for habit in ("honest", "quitter"):
        bots = store(tmp_path / habit, skills, pairs=0, format="ladder", matches=4, house=("c",), anchor="c")
        with open_writer(tmp_path / habit) as writer:
            for number, lineup in enumerate(4 * list(combinations(bots.values(), 2)), 1):
                fixture = Fixture(number, (lineup[0].id, lineup[1].id), number, 1)
                pair = play_pair(writer.settings, fixture, lineup, skills, {}, defaultdict(Counter))
                for half in (0, 1):  # it is also the first team's seat in that match
                    if (habit, lineup[0].name) == ("quitter", "a") and pair.matches[half].winner != half:
                        pair = given_up(pair, half, half, chance.random(), Rules())
                writer.add([pair], {})
    honest, quitter = standing(tmp_path / "honest", "a"), standing(tmp_path / "quitter", "a")
    assert (quitter.faults > 0, quitter.elo, quitter.rank) == (True, honest.elo, honest.rank)
    assert quitter.margin <= honest.margin
