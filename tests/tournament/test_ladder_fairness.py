"""What an accomplice, a lucky upload or a slow rival can do to a ladder."""

from itertools import combinations

import numpy as np
import pytest
from simulation import finish, table_of

from arena.game.records import GameRecord
from arena.results.ranking import Ranking
from arena.results.versions import every_version
from arena.store.records import Settings
from arena.store.result_table import ResultTable
from arena.store.writer import Entry, open_writer

HONEST = ["house", "ann", "bob", "cy", "dee"]


class Ladder:
    """A stored field with made-up results. `mate` loses every match to `cheat`, and gives it 5 points in each."""

    def __init__(self, store, sides=2, ranked_by=None):
        game = GameRecord(name="g", version="1", sides=tuple(range(sides)), ranked_by=ranked_by)
        house = {"house": ("house",), "anchor": "house"}
        self.settings = Settings(name="", seed="1", protection="none", format="ladder", matches=40, game=game, **house)
        self.store, self.sides, self.random = store, sides, np.random.default_rng(1)
        self.versions, self.elo, self.played = {}, np.zeros(1000), []
        self.upload(**dict.fromkeys(HONEST, 1500))

    def upload(self, **strengths):
        for name, elo in strengths.items():
            self.versions[name] = None if elo is None else self.random.bytes(6).hex()
        entries = [Entry(name, version, "", ()) for name, version in self.versions.items() if version]
        self.ids = {bot.name: bot.id for bot in self.store.begin(self.settings, entries, new_schedule=False)}
        for name in strengths.keys() & self.ids.keys():
            self.elo[self.ids[name]] = strengths[name]

    def play(self, tables, rotations):
        tables = np.array([[self.ids[name] for name in table] for table in tables] * rotations)
        places = finish(self.elo, tables, self.random)
        is_cheat, is_mate = (tables == self.ids.get(name) for name in ("cheat", "mate"))
        is_thrown = is_cheat.any(axis=1) & is_mate.any(axis=1)
        places[is_thrown[:, None] & is_cheat], places[is_thrown[:, None] & is_mate] = 0, self.sides + 1
        places = 1 + (places[:, None] < places[:, :, None]).sum(axis=2)
        scores = self.random.normal(size=tables.shape) + 5 * (is_thrown[:, None] & is_cheat)
        self.played.append(table_of(tables, places)._replace(scores=self.sides * scores))

    def round_robin(self, rotations, having=None):
        tables = combinations(self.ids, self.sides)
        self.play([table for table in tables if having in (*table, None)], rotations)

    def ranking(self):
        return Ranking(self.store.read(), None, ResultTable.joined(self.played))

    def rows(self):
        return {row.bot: row for row in self.ranking().standings}

    def lead(self):
        """The cheat's, over the honest bots."""
        figures = {name: row.elo if row.score is None else row.score for name, row in self.rows().items()}
        return figures["cheat"] - np.mean([figures[name] for name in HONEST])


@pytest.fixture
def store(tmp_path):
    with open_writer(tmp_path) as writer:
        yield writer


KINDS = [(2, None), (4, None), (2, "score"), (4, "score")]


@pytest.mark.parametrize(("sides", "ranked_by"), KINDS)
def test_an_accomplices_earlier_versions_give_nothing_and_nor_does_a_withdrawn_one(store, sides, ranked_by):
    ladder = Ladder(store, sides, ranked_by)
    ladder.upload(cheat=1450)
    ladder.round_robin(20)
    honest = ladder.rows()
    for _ in range(3):
        ladder.upload(mate=1500)
        assert {name: row for name, row in ladder.rows().items() if name != "mate"} == honest
        ladder.round_robin(20, having="mate")
        assert ladder.rows()["cheat"] != honest["cheat"]
    ladder.upload(mate=None)
    assert ladder.rows() == honest
    rows = every_version(store.read(), ladder.ranking()).values()
    assert [(row.elo, row.score) for row in rows if row.bot == "mate"] == [(None, None)] * 3


@pytest.mark.parametrize(("sides", "ranked_by"), KINDS)
def test_meeting_an_accomplice_more_often_gives_little_more_than_a_round_robin(store, sides, ranked_by):
    ladder = Ladder(store, sides, ranked_by)
    ladder.upload(cheat=1450)
    ladder.round_robin(400 // sides**2)
    honest = ladder.lead()
    ladder.upload(mate=1500)
    ladder.round_robin(400 // sides**2, having="mate")
    gain = ladder.lead() - honest
    ladder.play([("cheat", "mate") * (sides // 2)], 2000)
    assert 0 < ladder.lead() - honest < 1.25 * gain
    upset = ladder.ranking().upsets()[0]
    assert (upset.bot, upset.rival, upset.wins) == (ladder.ids["cheat"], ladder.ids["mate"], upset.matches)


def test_an_honest_field_has_no_upset_however_unevenly_it_met(store):
    ladder = Ladder(store)
    ladder.upload(strong=1900, weak=900)
    ladder.round_robin(10)
    ladder.play([("ann", "bob"), ("strong", "house")], 500)
    assert ladder.ranking().upsets() == []
    assert ladder.ranking().ratings() == ladder.ranking().fitted().ratings((ladder.ids["house"], 1500))


def test_uploading_again_until_lucky_does_not_take_the_lead(store):
    ladder = Ladder(store)
    ladder.round_robin(100)
    lucky = 0
    for _ in range(40):
        ladder.upload(cheat=1450)
        ladder.round_robin(4, having="cheat")
        rows = ladder.rows()
        is_lucky = rows["cheat"].elo > max(rows[name].elo for name in HONEST[1:])
        assert (rows["cheat"].matches, rows["cheat"].status) == (40, "provisional" if is_lucky else "rated")
        lucky += is_lucky
    assert lucky


@pytest.mark.parametrize(("elo", "rotations"), [(1900, 4), (1550, 80)])
def test_a_better_bot_leads_once_that_is_clear_or_it_has_played_enough(store, elo, rotations):
    ladder = Ladder(store)
    ladder.round_robin(300)
    ladder.upload(better=elo)
    ladder.round_robin(rotations, having="better")
    assert ladder.rows()["better"].rank == 1


@pytest.mark.parametrize("sides", [2, 4])
def test_earlier_versions_are_rated_against_the_leaderboard_even_through_each_other(store, sides):
    ladder = Ladder(store, sides)
    ladder.upload(ann=1200, bob=1000)
    ladder.play([("ann", "bob") * (sides // 2)], 600)  # this version of bob meets nobody else
    ladder.upload(bob=1400)
    ladder.round_robin(400 // sides**2)
    ladder.upload(ann=1700)
    ladder.round_robin(400 // sides**2, having="ann")
    versions = every_version(store.read(), ladder.ranking())
    earlier = [bot for bot, row in versions.items() if bot not in ladder.ids.values() and row.matches]
    assert [ladder.elo[bot] for bot in earlier] == [1200, 1000]
    for bot in earlier:
        assert versions[bot].low < ladder.elo[bot] < versions[bot].high < versions[bot].low + 150
        assert versions[bot].rank is None
