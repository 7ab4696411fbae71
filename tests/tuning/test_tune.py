"""`arena tune`: its search on made-up results, and the command on a real bot whose best values are known."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from scripts import write
from simulation import win_chance

from arena.entrants.sources import find_bot
from arena.errors import InputError
from arena.store.reader import Database
from arena.tournament.config import config_from_flags
from arena.tuning.parameters import parse_parameters, show_value
from arena.tuning.playing import Tuning
from arena.tuning.search import Plan, Search

GAME = """
from arena.game import Game, Outcome

class Highest(Game):
    \"""Each side names a number, and the highest wins.\"""
    sides = %r

    def set_up(self, random): self.named = []
    def seat_on_turn(self): return len(self.named)
    def view(self, seat): return {}
    def legal_plays(self): return [{"n": n} for n in range(30)]
    def apply(self, play): self.named.append(play["n"])
    def picture(self, seat): return ""
    def outcome(self): return Outcome.by_score(*self.named) if len(self.named) == len(self.sides) else None
"""
BOT = """import sys
size = int(sys.argv[sys.argv.index("--size") + 1])
assert size < 8 and sys.argv.count("--size") == 1
for line in sys.stdin:
    if '"hello"' in line:
        print('{"ready":true}', flush=True)
    elif '"turn"' in line:
        print('{"n":%d}' % max(25 - (size - 6) ** 2, 0), flush=True)
"""


@pytest.mark.parametrize("seed", range(2))
def test_three_thousand_matches_bring_three_parameters_from_300_elo_away_to_within_20(seed):
    def loss(values):
        return 300 * (((values["a"] - 7) / 6) ** 2 + ((values["b"] + 1) / 4) ** 2) / 2

    random, plan = np.random.default_rng(seed), Plan.within(3000, 3, 2, 1)
    search = Search(parse_parameters(["a=0:10", "b=-4:4", "useless=1:100:log"]), plan.trials, seed)
    guess = {"a": 1, "b": 3}
    assert loss(guess) == 300
    for number in range(plan.rounds):
        chances = win_chance(np.array([[loss(guess) - loss(values)] for values in search.next_trials]))
        shares = random.binomial(2, chances, (plan.trials, plan.rotations)) / 2
        guess = search.add(shares.mean(axis=1), shares.var(axis=1, ddof=1) / plan.rotations, number).best
    assert loss(guess) < 20


@pytest.mark.parametrize(("sides", "rivals"), [(1, 1), (2, 1), (2, 3), (4, 2)])
@pytest.mark.parametrize("parameters", [1, 3, 20])
def test_a_search_keeps_to_its_budget_and_uses_most_of_it(sides, rivals, parameters):
    for matches in (1000, 4000, 99_999):
        plan = Plan.within(matches, parameters, sides, rivals)
        assert 0.85 * matches < plan.rounds * plan.trials * plan.rotations * sides * rivals <= matches


def test_values_stay_in_their_ranges_and_read_as_plain_numbers():
    for parameter in parse_parameters(["a=-1e-6:1e-6", "--b = 1 : 6 : INT", "c=.001:1e9:log", "d=0.12345:0.12346"]):
        values = [parameter.value_at(position) for position in np.linspace(-1, 1, 61).tolist()]
        assert (min(values), max(values), len(set(values)) > 5) == (parameter.low, parameter.high, True)
        assert all("e" not in show_value(value) and float(show_value(value)) == value for value in values)


@pytest.mark.parametrize("texts", [[], ["a"], ["a=3:1"], ["a=0:1:log"], ["a=0.5:3:int"], ["a=0:inf"], ["a=0:1"] * 2])
def test_a_range_that_makes_no_sense_is_refused(texts):
    with pytest.raises(InputError):
        parse_parameters(texts)


@pytest.fixture
def tune(command):
    def run(sides, *flags, bot="bot.py --size 2", status=0):
        write("bot.py", BOT)
        flags = ("--game", write("game.py", GAME % (sides,)), "--opening", 0, "--jobs", 1, "--out", "out", *flags)
        return command("tune", bot, "--param", "size=1:9:int", "--matches", 16 * len(sides), *flags, status=status)

    return run


@pytest.mark.parametrize("sides", [(0,), pytest.param((0, 1, 2), marks=pytest.mark.slow)])
def test_it_finds_the_best_value_survives_one_that_crashes_and_resumes(tune, command, sides):
    found = json.loads(tune(sides, "--format", "json", "--seed", 1).stdout)
    assert found["best"]["size"] in (5, 6) and found["duel"]["verdict"] == "stronger"
    assert Path(found["chart"]).read_bytes().startswith(b"\x89PNG")
    with Database.open("out/round-1") as tried, Database.open("out/duel") as duel:
        assert tried.settings.seed != duel.settings.seed
        assert any(bot.benched for bot in tried.bots.values())
        assert [bot.args for bot in duel.bots.values()] == [("--size", str(found["best"]["size"])), ("--size", "2")]
    assert json.loads(tune(sides, "--format", "json", "--seed", 1).stdout) == found
    assert "another --out" in tune(sides, "--seed", 2, status=2).stderr
    assert shlex.split(found["command"])[:3] == ["arena", "submit", f"bot.py --size {found['best']['size']}"]


def test_a_rival_that_cannot_play_stops_the_search_and_is_named(tune):
    assert "bot.py --size 9" in tune((0, 1), "--against", "bot.py --size 9", status=2).stderr


def test_an_edit_during_a_search_changes_nothing_and_the_bot_gets_none_of_the_results(command):
    def edit(done, total):
        write("mine/bot.py", BOT.replace("size - 6", "size - 1"))

    Path("mine").mkdir()
    write("mine/bot.py", BOT)
    config = config_from_flags(game=write("game.py", GAME % ((0,),)), matches=32, jobs=1, seed=1)
    config = replace(config, bots=(find_bot("mine --size 2"),))
    tuning = Tuning(config, parse_parameters(["size=1:7:int"]), Path("mine/out"), trust_bots=False)
    steps = tuning.search(cluster=None, progress=edit)
    assert (len(steps), steps[-1].guess.best["size"] > 4) == (2, True)
    for bot in tuning.duel(steps[-1].guess.best).bots:
        assert {path.name: path.read_text() for path in bot.path.iterdir()} == {"bot.py": BOT}
