"""The second champion's networks: what they may see, their arithmetic, and their training."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from games import any_rules, random_deal
from hypothesis import given, settings
from hypothesis import strategies as st

import arena.search
from arena.scopa import Rules
from arena.search.board import Moves
from arena.search.chance import Chance
from arena.search.features import CRITIC_FEATURES, POLICY_FEATURES, Features
from arena.search.loading import replayed
from arena.search.networks import Critic, Network
from arena.search.policy import Policy
from arena.search.weights import unpack

TRAINING = Path(__file__).parents[2] / "training"
SHIPPED = sorted(Path(arena.search.__file__).parent.glob("weights_*"))


def boards(seed, rules):
    return [replayed(state.view())[0] for state in random_deal(seed, rules) if not state.is_over]


def seen_by_the_policy(board):
    features = Features()
    features.read_position(board)
    seen = [features.active[: features.size]]
    for move in board.legal_moves(Moves()):
        features.read_move(board, move)
        seen.append(features.active[: features.size])
    assert features.base == POLICY_FEATURES
    return seen


@settings(max_examples=40)
@given(st.integers(0, 10**6), any_rules)
def test_the_policy_sees_no_hidden_card_and_every_feature_has_weights(seed, rules):
    features = Features()
    for board in boards(seed, rules):
        seen = seen_by_the_policy(board)
        assert all(0 <= feature < POLICY_FEATURES for active in seen for feature in active)
        board.redeal(board.seat, Chance(seed))
        assert seen_by_the_policy(board) == seen
        features.read_world(board)
        assert features.base == CRITIC_FEATURES
        assert all(0 <= feature < CRITIC_FEATURES for feature in features.active[: features.size])


def test_the_shipped_weights_stay_under_two_megabytes():
    assert len(SHIPPED) == 3
    assert sum(path.stat().st_size for path in SHIPPED) < 2_000_000


def test_training_computes_what_the_champion_plays(monkeypatch):
    monkeypatch.syspath_prepend(TRAINING)
    from learning import Learner, Pass

    weights = unpack(next(path for path in SHIPPED if path.name == "weights_2_assi.bin").read_bytes())
    policy, critic = map(Learner.from_weights, weights)
    features = Features()
    for board in boards(1, Rules())[:30]:
        position, *moves = seen_by_the_policy(board)
        ratings = Pass(np.array([policy.rows[position + move].sum(axis=0) for move in moves]), policy.dense).outputs
        losses = [loss for loss, _ in Policy(Network(*weights[0])).ranking(board)]
        assert losses == pytest.approx(sorted(ratings.max() - ratings), abs=0.03)
        features.read_world(board)
        (value,) = Pass(critic.rows[features.active[: features.size]].sum(axis=0)[None], critic.dense).outputs
        lead = board.scope[0] - board.scope[1] + (-value if board.seat % 2 else value)
        assert Critic(Network(*weights[1])).value(board) == pytest.approx(lead, abs=0.05)


@pytest.mark.slow
def test_training_that_is_killed_and_resumed_gives_the_same_weights(tmp_path):
    def command(out):
        return [
            sys.executable,
            TRAINING / "train_champion.py",
            "assi",
            out,
            "--steps",
            "12",
            "--deals",
            "5",
            "--save-every",
            "3",
        ]

    whole, parts = tmp_path / "whole.bin", tmp_path / "parts.bin"
    subprocess.run(command(whole), check=True, capture_output=True)
    with subprocess.Popen(command(parts), stdout=subprocess.PIPE) as first:
        first.stdout.readline()
        first.kill()
    second = subprocess.run(command(parts), check=True, capture_output=True)
    assert len(second.stdout.splitlines()) < 4
    assert parts.read_bytes() == whole.read_bytes()
