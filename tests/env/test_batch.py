import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from games import any_rules
from hypothesis import example, given, settings
from hypothesis import strategies as st

import arena
from arena.env import ACTIONS, FIELDS, Batch, encode, play_of
from arena.scopa import ALL_PRESETS, CardSet, IllegalPlay, Layout, Match, Rules
from arena.scopa.cards import CARDS


def random_actions(mask, generator):
    return (mask * generator.integers(1, 256, mask.shape, np.uint8)).argmax(axis=1)


def cards(observation, field):
    return CardSet([CARDS[number] for number in observation[FIELDS[field]].nonzero()[0]])


def layouts_seen(observations, seats, rules):
    """The deals at one table, pieced together from the hands that its seats were shown."""
    for start in range(0, len(seats), rules.plays_per_deal):
        hands = [
            tuple(
                cards(observations[at + (seat - seats[start]) % rules.players], "hand") for seat in range(rules.players)
            )
            for at in range(start, start + rules.plays_per_deal, rules.players * rules.cards_per_hand)
        ]
        dealer = int(seats[start] - 1) % rules.players
        yield Layout(dealer, hands[0], cards(observations[start], "table")).with_redeals(hands[1:])


def play(batch, deals, choose):
    """Each step's observation, mask and seat, the action, and the reward and done that followed."""
    seen, steps = batch.reset(), []
    for _ in range(deals * batch.rules.plays_per_deal):
        actions = choose(*seen)
        *after, reward, done = batch.step(actions)
        steps.append((*seen, actions, reward, done))
        seen = after
    return [np.array(column) for column in zip(*steps, strict=True)]


def follow_with_the_referee(columns, table, rules, episode):
    """Returns how each match ended. The last deal is left, since the referee deals it as soon as it can."""
    observations, masks, seats, actions, rewards, dones = (column[:, table] for column in columns)
    deals, endings = layouts_seen(observations, seats, rules), []
    match = Match(rules, deals)
    for step in range(len(seats) - rules.plays_per_deal):
        state, lead, is_done = match.state, 0, False
        view = state.view()
        observation, mask = encode(view)
        assert (view.seat, observation.tobytes()) == (seats[step], observations[step].tobytes())
        assert (mask == masks[step]).all()
        state.play(play_of(view, actions[step]))
        if state.is_over:
            first, second = match.end_deal()
            is_done = episode == "deal" or match.winner is not None
            lead = first.total - second.total if episode == "deal" else {0: 1, 1: -1, None: 0}[match.winner]
            if match.winner is None:
                assert match.state.dealer == (state.dealer + 1) % rules.players
            else:
                endings.append(match.reason)
                match = Match(rules, deals)
        assert (rewards[step].tolist(), dones[step]) == ([lead, -lead] * (rules.players // 2), is_done)
    return endings


@settings(max_examples=10)
@given(st.integers(0, 10**6), any_rules, st.sampled_from(["deal", "match"]))
@example(1, ALL_PRESETS["scopa"], "match")
def test_a_batch_plays_the_referees_game(seed, rules, episode):
    generator = np.random.default_rng(seed)
    columns = play(Batch(3, rules, episode=episode, seed=seed), 6, lambda _, mask, __: random_actions(mask, generator))
    endings = follow_with_the_referee(columns, seed % 3, rules, episode)
    assert endings or rules.target > 1


def test_a_napoleone_ends_the_match_whatever_the_score():
    rules, takes = Rules(target=1000), np.array([choice > 0 for _, choice in ACTIONS])

    def only_team_1_captures(_, mask, seat):
        return (mask * (1 + (takes == seat[:, None] % 2))).argmax(axis=1)

    columns = play(Batch(64, rules, episode="match", seed=1), 3, only_team_1_captures)
    table = columns[-1][:80].any(axis=0).argmax()
    assert "napoleone" in follow_with_the_referee(columns, table, rules, "match")


def test_a_tie_at_the_target_plays_on():
    rules, generator = ALL_PRESETS["scopa"]._replace(target=1), np.random.default_rng(1)
    columns = play(Batch(64, rules, episode="match", seed=1), 4, lambda _, mask, __: random_actions(mask, generator))
    tied = (~columns[-1][35]).nonzero()[0]
    assert follow_with_the_referee(columns, tied[0], rules, "match")


def test_the_deals_are_fair():
    observation, _, seat = Batch(12_000, "scopone", seed=1).reset()
    assert observation[:, FIELDS["table_ranks"]][:, 9].max() == 2 / 4  # three kings are dealt again
    for field, share in ("hand", 9 / 40), ("table", 4 / 40):
        assert observation[:, FIELDS[field]].mean(axis=0) == pytest.approx(share, abs=0.017)
    assert np.bincount(seat) / len(seat) == pytest.approx(1 / 4, abs=0.017)
    assert len({row.tobytes() for row in observation}) == len(observation)


def test_a_seed_repeats_the_deals_and_a_second_reset_gives_new_ones():
    batch = Batch(5, seed=3)
    first, second = batch.reset()[0], batch.reset()[0]
    assert (first == Batch(5, seed=3).reset()[0]).all()
    assert (first == batch.reset(seed=3)[0]).all()
    assert (first != second).any()
    assert (Batch(5).reset()[0] != Batch(5).reset()[0]).any()


def test_bad_actions_change_no_table():
    batch, twin = Batch(4, seed=1), Batch(4, seed=1)
    _, mask, _ = batch.reset()
    good, masked = mask.argmax(axis=1), mask[3].argmin()
    mask[:] = True  # the caller's own copy
    for last in (masked, -1, 516, 2**40 + good[3]):
        with pytest.raises(IllegalPlay, match="table 3"):
            batch.step([*good[:3], last])
    for actions, error in (good[:3], ValueError), (good[:, None], ValueError), (good / 1, TypeError):
        with pytest.raises(error):
            batch.step(actions)
    twin.reset()
    np.testing.assert_equal(batch.step(good.astype(np.uint16).repeat(2)[::2]), twin.step(good.tolist()))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: Batch(0), ValueError),
        (lambda: Batch(2.5), TypeError),
        (lambda: Batch(1, "briscola"), ValueError),
        (lambda: Batch(1, Rules(players=3)), ValueError),
        (lambda: Batch(1, episode="hand"), ValueError),
        (lambda: Batch(1).step([0]), RuntimeError),
    ],
)
def test_bad_use_is_refused(call, error):
    with pytest.raises(error):
        call()


SOME_STEPS = """
import hashlib, sys
from arena.env import Batch, action_of, deal, encode, play_of
from arena.sdk import position
print(deal.__file__.endswith(".py"), sorted({"gymnasium", "pettingzoo", "msgspec", "arena.errors"} & set(sys.modules)))
digest = hashlib.sha256()
for rules, episode in ("scopa-dassi", "deal"), ("scopa", "match"):
    batch = Batch(2, rules, episode=episode, seed=1)
    arrays = batch.reset()
    for _ in range(200):
        arrays = batch.step(515 - arrays[1][:, ::-1].argmax(axis=1))
        digest.update(b"".join(array.tobytes() for array in arrays))
view = position(hand="7d", table="1c 3c 4s 6b")
print(digest.hexdigest(), encode(view)[0].tolist(), action_of(view, view.legal[1]), play_of(view, 104))
"""


def test_the_source_alone_gives_the_same_numbers_and_neither_loads_more_than_a_bot_has(tmp_path, monkeypatch):
    monkeypatch.setenv("SCOPA_ARENA_BOT", "1")  # as the arena starts a bot, whose prints then go to stderr
    package = Path(arena.__file__).parent
    for part in ("scopa", "sdk", "search", "env"):
        shutil.copytree(package / part, tmp_path / "arena" / part, ignore=shutil.ignore_patterns("*.so", "*.pxd"))
    shutil.copy(package / "__init__.py", tmp_path / "arena")
    command = [sys.executable, "-c", SOME_STEPS]
    plain, installed = (
        subprocess.check_output(command, cwd=folder, stderr=subprocess.STDOUT, text=True).splitlines()
        for folder in (tmp_path, package.parent)
    )
    assert plain[0] == "True []"
    assert installed[0].endswith(" []")
    assert plain[1] == installed[1]
