"""The two searches: legal, repeatable, sensible, within the clock, and the same without a compiler."""

import itertools
import math
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from games import any_rules, random_deal
from hypothesis import given, settings
from hypothesis import strategies as st
from manual import code_in
from tools import slow

import arena
from arena.scopa import Play, Rules, View
from arena.sdk import position
from arena.search import COMPILED, best_play, clock, duration, ismcts, rate_plays, worlds

NAMES = ["ismcts", "champion"]
searches = pytest.mark.parametrize("search", [ismcts, best_play], ids=NAMES)


def view_with(cards, time_ms=1000):
    return next(state for state in random_deal(1, Rules()) if state.cards_remaining == cards).view(time_ms)


@searches
@settings(max_examples=12)
@given(st.integers(0, 10**6), any_rules)
def test_plays_are_legal_and_repeat_from_the_seed(search, seed, rules):
    for state in random_deal(seed, rules):
        if not state.is_over:
            view = state.view(10**6)
            play = search(view, iterations=20, seed=seed)
            assert play in view.legal
            assert play == search(view, iterations=20, seed=seed)


@searches
def test_it_makes_a_scopa_with_the_settebello(search):
    view = position(hand="7d 9b 2c", table="3c 4s")
    assert search(view, iterations=2000) == Play.of("7d", "3c 4s")


@searches
@pytest.mark.parametrize("time_ms", [0, 1])
def test_with_no_time_at_all_it_still_plays(search, time_ms):
    view = view_with(30, time_ms)
    assert search(view) in view.legal


@pytest.mark.parametrize(("search", "cards"), [(ismcts, 40), (best_play, 32)], ids=NAMES)
@pytest.mark.parametrize(("time_ms", "think", "allowed_ms"), [(20, 60, 20), (20, None, 20), (1000, 0.005, 7)])
def test_it_stops_by_the_earlier_of_think_and_the_move_limit(search, cards, time_ms, think, allowed_ms, monkeypatch):
    milliseconds = itertools.count()
    monkeypatch.setattr(clock, "process_time", lambda: next(milliseconds) / 1000)
    search(view_with(cards, time_ms), iterations=10**30, think=think)
    assert 3 < next(milliseconds) <= allowed_ms


@searches
@pytest.mark.parametrize("limit", [{"iterations": 0}, {"iterations": 2.5}, {"think": -1}, {"think": math.nan}])
def test_a_bad_limit_is_refused(search, limit):
    with pytest.raises(ValueError, match=next(iter(limit))):
        search(view_with(30), **limit)


def test_a_history_that_does_not_lead_to_the_view_is_refused():
    view = view_with(30)
    history = [played.fields() for played in view.history]
    for wrong in (history[::-1], history[:-1], history * 2):
        with pytest.raises(ValueError, match="history"):
            best_play(View(view.message, view.rules, wrong))


@pytest.mark.parametrize(("text", "seconds"), [("50ms", 0.05), ("0.5s", 0.5), ("1.5 s", 1.5), ("2", 2), (".5", 0.5)])
def test_durations(text, seconds):
    assert duration(text) == seconds


@pytest.mark.parametrize("text", ["", "fast", "-1s", "nan", "5m"])
def test_bad_durations(text):
    with pytest.raises(ValueError, match="not a time"):
        duration(text)


SOME_PLAYS = """
from arena.scopa import ALL_PRESETS, PRESETS, GameState
from arena.scopa.dealing import layouts
from arena.search import COMPILED, best_play, ismcts
print(COMPILED)
for rules in PRESETS["scopa-dassi"], PRESETS["scopone"]:
    state = GameState(rules, *next(layouts(b"both", rules)))
    while not state.is_over:
        view = state.view(10**6)
        state.play(ismcts(view, iterations=40) if state.seat % 2 else best_play(view, iterations=3))
    print(state.moves)
for rules in ALL_PRESETS["scopa-dassi"], ALL_PRESETS["scopone"], ALL_PRESETS["scopa"]:
    state = GameState.of(rules, next(layouts(b"both", rules)))
    while not state.is_over:
        state.play(best_play(state.view(10**7), iterations=4))
    print(state.moves)
for players, hand_size in (2, 3), (4, 3), (2, None):
    rules = ALL_PRESETS["scopa"]._replace(players=players, hand_size=hand_size)
    state = GameState.of(rules, next(layouts(b"both", rules)))
    while not state.is_over:
        state.play(ismcts(state.view(10**6), iterations=15))
    print(state.moves)
"""
A_FEW_POSITIONS = """
from itertools import islice
from arena.scopa import ALL_PRESETS, GameState
from arena.scopa.dealing import layouts
from arena.search import COMPILED, best_play, ismcts, rate_plays, worlds
print(COMPILED)
for rules in ALL_PRESETS["scopa-dassi"], ALL_PRESETS["scopa"]:
    state = GameState.of(rules, next(layouts(b"both", rules)))
    while state.cards_remaining > 8:
        state.play(ismcts(state.view(10**6), iterations=5))
    view = state.view(10**7)
    print(state.moves, best_play(view, iterations=3), rate_plays(view))
    print([(each.hands, each.solve(0), each.policy_playout(0)) for each in islice(worlds(view), 2)])
"""


@pytest.mark.parametrize(("program", "lines"), [(A_FEW_POSITIONS, 5), *slow((SOME_PLAYS, 9))], ids=["few", "many"])
def test_the_source_alone_plays_exactly_as_the_compiled_core(tmp_path, program, lines):
    package = Path(arena.__file__).parent
    for part in ("scopa", "search"):
        shutil.copytree(package / part, tmp_path / "arena" / part, ignore=shutil.ignore_patterns("*.so", "*.pxd"))
    shutil.copy(package / "__init__.py", tmp_path / "arena")

    def output(folder):  # -S hides every installed package, Cython included
        return subprocess.check_output([sys.executable, "-S", "-c", program], cwd=folder, text=True).splitlines()

    plain, installed = output(tmp_path), output(package.parent)
    assert (plain[0], installed[0]) == ("False", str(COMPILED))
    assert len(plain) == lines
    assert plain[1:] == installed[1:]


def test_the_policy_rates_every_legal_play_and_puts_a_scopa_first():
    view = position(hand="7d 9b 2c", table="3c 4s")
    ratings = rate_plays(view)
    assert sorted(ratings, key=view.legal.index) == view.legal
    assert next(iter(ratings.items())) == (Play.of("7d", "3c 4s"), 0)
    assert list(ratings.values()) == sorted(ratings.values())


@pytest.mark.parametrize("rules", ["scopa-dassi", "scopa"])
@pytest.mark.parametrize(
    "call",
    [
        lambda view, **version: best_play(view, iterations=5, **version),
        rate_plays,
        lambda view, **version: next(worlds(view, infer=True, **version)).hands,
        lambda view, **version: next(worlds(view)).policy_playout(0, **version),
    ],
)
def test_the_version_is_todays_champions_and_no_other(call, rules):
    view = position(hand="7d 9b 2c", table="3c 4s", rules=rules)
    assert call(view) == call(view, version=2)
    for version in (1, 3):
        with pytest.raises(ValueError, match="version=2"):
            call(view, version=version)


def test_the_manuals_bot_makes_a_scopa():
    bot = {"__name__": "manual"}
    exec(code_in("search", "python")[0], bot)
    random.seed(0)
    assert bot["play"](position(hand="7d 9b 2c", table="3c 4s")) == Play.of("7d", "3c 4s")
