"""The house bots: the expert's rules, their order of strength, and the search bots as programs."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from games import ORDINARY, any_rules, random_deal
from hypothesis import given, settings
from hypothesis import strategies as st
from tools import slow

from arena.scopa import PRESETS, Play, Rules
from arena.sdk import play_match, position
from arena.search import best_play, ismcts

BOTS = Path(__file__).parents[2] / "bots"
expert, greedy, random_bot = (
    runpy.run_path(BOTS / f"{name}.py")["play"] for name in ("expert", "greedy", "random_bot")
)


def policy_alone(view):
    return best_play(view, think=0)


@settings(max_examples=30)
@given(st.integers(0, 10**6), any_rules)
def test_the_expert_plays_legally_under_any_options(seed, rules):
    for state in random_deal(seed, rules):
        assert state.is_over or expert(state.view()) in state.legal_plays()


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        pytest.param({"hand": "2c 9b", "table": "4s"}, Play.of("9b"), id="leaves no scopa"),
        pytest.param({"hand": "2c 9b", "table": "3s", "theirs": "5d 5c 5s 5b"}, Play.of("2c"), id="counts the cards"),
        pytest.param({"hand": "7c 8c", "table": "9s 10s", "unseen": "7s 7b 8s 8b 4c 4s"}, Play.of("8c"), id="sevens"),
        pytest.param({"hand": "2d 2c", "table": "9s 10s"}, Play.of("2c"), id="low coins"),
        pytest.param({"hand": "1c 8c 8s 8b", "table": "9s"}, Play.of("8c"), id="keeps an ace"),
        pytest.param({"hand": "1c 8c 8s 8b", "table": "7d 9s 3d"}, Play.of("1c", "7d 9s 3d"), id="spends an ace"),
    ],
)
def test_the_experts_rules(setting, expected):
    assert expert(position(**setting)) == expected


@pytest.mark.parametrize("preset", ["scopa-dassi", *slow(*list(PRESETS)[1:])])
@pytest.mark.parametrize(("upper", "lower"), [(greedy, random_bot), (expert, greedy), (policy_alone, expert)])
def test_a_stronger_bot_outscores_a_weaker_one_under_each_preset(upper, lower, preset):
    lead = 0
    for seed in range(4):
        first = play_match(upper, lower, seed=seed, rules=preset).score
        second = play_match(lower, upper, seed=seed, rules=preset).score
        lead += first[0] - first[1] + second[1] - second[0]
    assert lead > 0


def short_search(view):
    return ismcts(view, iterations=200)


@pytest.mark.parametrize("name", [*list(ORDINARY)[:1], *slow(*list(ORDINARY)[1:])])
@pytest.mark.parametrize(
    ("upper", "lower"),
    [(short_search, random_bot), *slow((greedy, random_bot), (expert, greedy), (policy_alone, greedy))],
)
def test_a_stronger_bot_outscores_a_weaker_one_in_ordinary_scopa(upper, lower, name):
    lead, rules = 0, ORDINARY[name]
    for seed in range(12):
        first = play_match(upper, lower, seed=seed, rules=rules).score
        second = play_match(lower, upper, seed=seed, rules=rules).score
        lead += first[0] - first[1] + second[1] - second[0]
    assert lead > 0


def test_the_expert_counts_on_a_hand_that_is_yet_to_be_dealt():
    view = position(hand="7d", table="3c 4s 2b 5b", unseen="7c 7s 1d 1c 8d 8c", rules="scopa")
    chances = expert.__globals__["Position"](view).next_holds
    assert (view.hand_sizes, chances[7], chances[9]) == ([1, 0], pytest.approx(0.8), 0)


def start(name, *arguments, messages=()):
    lines = "".join(json.dumps(message) + "\n" for message in messages)
    command = [sys.executable, BOTS / f"{name}.py", *arguments]
    return subprocess.run(command, input=lines, capture_output=True, text=True, timeout=60, check=False)


@pytest.mark.parametrize("name", ["ismcts", "champion"])
def test_with_iterations_a_search_bot_repeats_itself_from_the_match_seed(name):
    turns = [state.view(10**5).message for state in random_deal(3, Rules()) if state.seat == 0 and not state.is_over]
    match = [{"type": "match_start", "seat": 0, "seed": 5}, *turns]
    hello = {"type": "hello", "protocol": 1, "game": "scopa", "rules": Rules()._asdict()}
    result = start(name, "--iterations", "50", messages=[hello, *match, *match])
    _, *replies = map(json.loads, result.stdout.splitlines())
    assert replies[:10] == replies[10:]
    assert all(reply in turn["legal"] for reply, turn in zip(replies, turns * 2, strict=True))


@pytest.mark.parametrize(
    "command", [("champion", "--think", "soon"), ("champion", "--iterations", "0"), ("ismcts", "--iterations", "-4")]
)
def test_a_bad_flag_gets_a_message_that_names_it(command):
    result = start(*command)
    assert result.returncode == 2
    assert command[1] in result.stderr.splitlines()[-1]
