"""The ladder's scheduler on made-up results, and its standings on stored ones."""

import random
from collections import Counter

import numpy as np
import pytest
import simulation
from stored import store
from tools import slow

from arena.ratings.elo import rate
from arena.ratings.matchups import Outcomes
from arena.referee.usage import Usage
from arena.results import Results
from arena.store.records import BotRecord, Settings
from arena.tournament.ladder_order import _seconds_used
from arena.tournament.schedulers.ladder import Ladder, Turn
from arena.workers.batches import BatchResult


def table_of(turn, wins):
    """In each pair, the first bot wins so many matches."""
    won = np.array([[count > 0, count > 1] for count in wins])
    return simulation.table_of(np.array([each.lineup for each in turn.pairings]), np.stack([2 - won, 1 + won], axis=1))


class Simulation:
    def __init__(self, elo, seconds=None, seed=1, **settings):
        self.elo, self.seconds, self.chance = dict(elo), seconds or {}, random.Random(seed)
        self.bots = {name: self.record(number, name) for number, name in enumerate(elo)}
        self.names = dict(enumerate(elo))
        self.settings = Settings(name="", seed=str(seed), protection="none", format="ladder", matches=40, **settings)
        self.ladder = Ladder(self.settings, self.bots.values())
        self.ladder.change_field(dict.fromkeys(self.bots.values(), 0.01))
        self.outcomes = []
        self.matches, self.used, self.met, self.pairs = Counter(), Counter(), Counter(), []

    @staticmethod
    def record(number, name):
        return BotRecord(number, name, "", 0, "", (), True, None)

    def enter(self, name, elo):
        self.bots[name], self.elo[name] = self.record(len(self.names), name), elo
        self.names[len(self.names)] = name
        self.ladder.change_field(dict.fromkeys(self.bots.values(), 0.01))

    def play(self, turns=10**5, **options):
        for _ in range(turns):
            if not (turn := self.ladder.next_turn(**options)):
                break
            first, second = (self.names[bot] for bot in turn.pairings[0].lineup[:2])
            odds, pairs = 1 / (1 + 10 ** ((self.elo[second] - self.elo[first]) / 400)), len(turn.pairings)
            wins = [sum(self.chance.random() < odds for _ in "ab") for _ in turn.pairings]
            seconds = {bot: pairs * self.seconds.get(self.names[bot], 0.01) for bot in turn.seconds}
            self.ladder.settle(turn, seconds, pairs)
            self.ladder.add(table_of(turn, wins))
            self.matches.update({first: 2 * pairs, second: 2 * pairs})
            self.used.update({self.names[bot]: used for bot, used in seconds.items()})
            self.met[frozenset((first, second))] += 2 * pairs
            self.outcomes += [(each.lineup * 2, 2, won) for each, won in zip(turn.pairings, wins, strict=True)]
            self.pairs += [(each.lineup, each.number) for each in turn.pairings]
        return self


FIELD = {f"bot {number}": 1500 + 30 * number for number in range(10)}


def test_it_goes_idle_never_repeats_a_pair_and_wakes_for_a_new_version():
    played = Simulation(FIELD).play()
    assert played.ladder.is_idle and len(set(played.pairs)) == len(played.pairs)
    before = played.matches.copy()
    played.enter("bot 3", 1700)
    more = played.play().matches - before
    assert played.ladder.is_idle and more["bot 3"] == max(more.values()) > 500
    assert more.total() < 4 * more["bot 3"]  # the others only make up for their matches against its earlier version


def test_only_matches_within_the_field_count_and_they_count_again_when_a_version_returns():
    played = Simulation(FIELD).play(300)
    first, everyone = played.bots["bot 3"], dict.fromkeys(played.bots.values(), 0.01)
    played.enter("bot 3", 1700)
    assert played.ladder.matches(4) == played.matches["bot 4"] - played.met[frozenset(("bot 3", "bot 4"))]
    assert played.ladder.matches(4) < played.matches["bot 4"]
    played.ladder.change_field({bot: 0.01 for bot in everyone if bot != first}, sitting_out=[first])
    assert [played.ladder.matches(bot.id) for bot in everyone] == [played.matches[name] for name in FIELD]


def test_a_quick_bot_plays_on_while_its_turn_against_a_slow_one_lasts():
    played = Simulation({"quick": 1500, "peer": 1500, "slow": 1500})
    ladder = Ladder(played.settings, [])
    ladder.change_field({bot: 60 if name == "slow" else 0.01 for name, bot in played.bots.items()})
    assert ladder.turn(0, [2], 1).is_slow
    played.ladder = ladder
    assert played.play(30, may_be_slow=False).met == {frozenset(("quick", "peer")): played.matches["quick"]}
    assert played.matches["quick"] >= 60


def test_a_bot_is_not_charged_for_its_rivals_sleep():
    turn = Turn(1, [], {1: 0.01, 2: 0.01})
    usage = {1: Usage(0), 2: Usage(0)}
    usage[1].think_times[1_000_000], usage[2].slept_ns = 100, 30 * 10**9
    assert _seconds_used(turn, BatchResult([], [], usage, 30.3)) == pytest.approx({1: 0.2, 2: 30.1})


@pytest.mark.parametrize("spread", [400, *slow(2000)])
def test_intervals_cover_though_the_pairings_follow_the_results(spread):
    covered = []
    for seed in range(6):
        elo = [1500 + spread * (number / 39 - 0.5) for number in range(40)]
        played = Simulation({str(number): each for number, each in enumerate(elo)}, seed=seed).play(400)
        ratings = rate(Outcomes(*map(np.array, zip(*played.outcomes, strict=True))))
        covered += [(r.low or -1e9) <= elo[bot] <= (r.high or 1e9) for bot, r in ratings.items()]
    assert 0.9 < np.mean(covered) < 0.99


def test_a_bot_that_always_loses_does_not_soak_up_the_matches():
    matches = Simulation(FIELD | {"hopeless": -9000}).play().matches
    assert 40 <= matches["hopeless"] < min(matches[name] for name in FIELD) / 4


def test_a_slow_bot_gets_its_share_of_time_and_not_of_matches():
    played = Simulation(FIELD, {"bot 5": 20}, precision=2).play(4000)
    assert played.matches["bot 5"] >= 40 and not played.ladder.is_idle
    assert played.matches["bot 5"] < played.matches["bot 4"] / 100
    before = played.matches.copy()
    more = played.play(100, may_be_slow=False).matches - before
    assert more.total() and not more["bot 5"]


@pytest.mark.slow
def test_a_hundred_newcomers_are_placed_in_turn():
    played = Simulation(FIELD).play()
    for number in range(100):
        played.enter(f"new {number}", 1400 + 3 * number)
    played.play(100)
    assert all(played.matches[f"new {number}"] for number in range(100))
    played.play(2200)
    assert not played.ladder.provisional


@pytest.mark.parametrize("seed", range(5))
def test_a_bad_start_does_not_keep_a_bot_from_its_equals(seed):
    played = Simulation({"good": 1500, "weak": 700, "unlucky": 0}, seed=seed).play(8)
    played.elo["unlucky"] = 1500
    assert played.play().met[frozenset(("good", "unlucky"))] > 200


def test_a_new_version_is_provisional_and_the_earlier_one_keeps_its_rating(tmp_path):
    ladder = {"format": "ladder", "matches": 10, "house": ("house",), "anchor": "house"}
    store(tmp_path, {"house": 0.5, "ann": 0.2, "bob": 0.7}, pairs=6, **ladder)
    with Results(tmp_path) as results:
        before = results.standings().set_index("bot")
    versions = {"versions": {"ann": "new"}, "lineups": [("ann", "house")], "faults": {"house": 1}}
    store(tmp_path, {"house": 0.5, "ann": 1, "bob": 0.7}, pairs=3, **versions, **ladder)
    with Results(tmp_path) as results:
        after = results.standings().set_index("bot")
        earlier = next(row for row in results.versions.values() if row.bot == "ann" and row.version != "new")
        assert results.matches().rated.all()
    assert (after.status["ann"], after.wins["ann"], after.matches["ann"]) == ("provisional", 6, 6)
    assert after.index[-1] == "ann" and sorted(after["rank"].dropna()) == [1, 2]
    assert (after.elo["house"], after.matches["bob"]) == (1500, 12)
    assert (earlier.matches, earlier.wins) == (before.matches["ann"], before.wins["ann"])
    assert earlier.elo < 1500 and before.elo["ann"] < earlier.high


def test_a_ladders_fit_from_tallies_is_a_tournaments_fit(tmp_path):
    tables = []
    for form in ("swiss", "ladder"):
        store(tmp_path / form, {"a": 0.9, "b": 0.5, "c": 0.3}, pairs=6, faults={"b": 0.3}, format=form)
        with Results(tmp_path / form) as results:
            tables.append([results.standings().round(3), results.head_to_head().round(3)])
    assert tables[0][0].faults.sum() > 0
    assert [one.to_csv() for one in tables[0]] == [other.to_csv() for other in tables[1]]
