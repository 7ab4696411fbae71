import pickle
import random
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from games import ORDINARY
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from arena.env import FIELDS, action_of, encode, env
from arena.scopa import ALL_PRESETS, IllegalPlay, Play
from arena.sdk import Bot

every_variant = pytest.mark.parametrize("rules", [*ALL_PRESETS, ORDINARY["four"], ORDINARY["two, whole hands"]])
both_episodes = pytest.mark.parametrize("episode", ["deal", "match"])


def make(**options):
    return gymnasium.make("arena.env:Scopa-v0", **options)


def play_episode(scopa, seed=None):
    """Make the first legal play each time. Returns the observations that were acted on, and the rewards."""
    observation, info = scopa.reset(seed=seed)
    observations, rewards, terminated = [], [], False
    while not terminated:
        assert (scopa.unwrapped.action_masks() == info["action_mask"]).all()
        observations.append(observation)
        observation, reward, terminated, _, info = scopa.step(info["action_mask"].argmax())
        rewards.append(reward)
    assert not info["forfeit"]
    return np.array(observations), rewards


@every_variant
@both_episodes
@pytest.mark.filterwarnings("error", "ignore:Action mask numpy array is all zeros")  # as it is once an episode is over
def test_pettingzoos_own_tests_pass(rules, episode):
    api_test(env(rules=rules, episode=episode), num_cycles=1000)
    seed_test(lambda: env(rules=rules, episode=episode), num_cycles=10)


@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
def test_pettingzoos_own_tests_pass_with_bots_in_some_seats():
    api_test(env(bots={0: "random", 3: lambda view: view.legal[0]}))
    seed_test(lambda: env("scopa", bots={1: "random"}))


@every_variant
@both_episodes
@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_tests_pass(rules, episode):
    check_env(make(rules=rules, episode=episode, partner="greedy", opponents="random").unwrapped)


@every_variant
@both_episodes
def test_an_agent_sees_and_earns_what_a_bot_in_its_seat_is_told(rules, episode):
    """The bots' views come through the protocol, as in a tournament."""
    views, margins, winners = [], [], []

    class Watched(Bot):
        def play(self, view):
            views.append(view)
            return view.legal[-1]

        def deal_end(self, points, score):
            margins.append(points[1].total - points[0].total)

        def match_end(self, winner, score, reason):
            winners.append(winner)

    with_bot, with_agent, rewards = env(rules, episode=episode, bots={1: Watched}), env(rules, episode=episode), []
    for scopa in with_bot, with_agent:
        for seed in (5, None) if episode == "deal" else (5,):
            scopa.reset(seed=seed)
            for agent in scopa.agent_iter():
                seen, reward, terminated, _, _ = scopa.last()
                if terminated:
                    rewards += [reward] * (agent == "player_1")
                    scopa.step(None)
                elif agent == "player_1":
                    view = views.pop(0)
                    np.testing.assert_equal((seen["observation"], seen["action_mask"]), encode(view))
                    scopa.step(action_of(view, view.legal[-1]))
                else:
                    scopa.step(seen["action_mask"].argmax())
    assert views == []
    assert rewards == (margins if episode == "deal" else [1 if winners == [1] else -1])
    assert len(winners) == 1 or episode == "deal"


def test_an_agent_off_turn_sees_its_own_hand_and_has_no_action():
    scopa = env()
    scopa.reset(seed=1)
    seen = {agent: scopa.observe(agent) for agent in scopa.agents}
    assert (sum(each["observation"][FIELDS["hand"]] for each in seen.values()) == 1).all()
    assert [agent for agent, each in seen.items() if each["action_mask"].any()] == [scopa.agent_selection]


@pytest.mark.parametrize(("episode", "cost"), [("deal", 40), ("match", 1)])
def test_a_masked_action_forfeits(episode, cost):
    table = env(episode=episode)
    table.reset(seed=1)
    culprit = table.agent_selection
    table.step(table.last()[0]["action_mask"].argmin())
    team = table.possible_agents.index(culprit) % 2
    assert list(table.rewards.values()) == [-cost if seat % 2 == team else cost for seat in range(4)]
    assert all(table.terminations.values())
    assert [agent for agent, info in table.infos.items() if info["forfeit"]] == [culprit]

    seat = make(episode=episode)
    _, reward, terminated, _, info = seat.step(seat.reset(seed=1)[1]["action_mask"].argmin())
    assert (reward, terminated, info["forfeit"], info["action_mask"].any()) == (-cost, True, True, False)
    with pytest.raises(RuntimeError, match="reset"):
        seat.step(0)
    assert len(play_episode(seat)[1]) >= 10


def test_what_is_no_action_raises_and_the_episode_goes_on():
    scopa = make()
    _, info = scopa.reset(seed=1)
    for action, error in (516, ValueError), (-1, ValueError), (1.5, TypeError), (None, TypeError):
        with pytest.raises(error):
            scopa.unwrapped.step(action)
    assert scopa.step(info["action_mask"].argmax())[1:3] == (0, False)


def test_deals_follow_one_another_in_a_match_and_then_a_new_one_begins():
    scopa, totals = make(rules="scopa"), []
    for seed in (1, *[None] * 7):
        observations, rewards = play_episode(scopa, seed)
        assert len(rewards) == 18
        assert not any(rewards[:-1])
        totals.append((observations[0, FIELDS["score"]] * 11, rewards[-1]))
    (start, margin), ((ours, theirs), _) = totals[:2]
    assert (start.tolist(), ours - theirs) == ([0, 0], pytest.approx(margin))
    assert any(not score.any() for score, _ in totals[2:])


def test_the_partner_and_the_opponents_have_their_own_seats():
    seats = {"partner": set(), "opponents": set()}
    bots = {role: lambda view, role=role: seats[role].add(view.seat) or view.legal[0] for role in seats}
    play_episode(make(**bots), 1)
    assert seats == {"partner": {2}, "opponents": {1, 3}}


def test_each_house_bot_plays_in_its_own_way():
    names = ["random", "greedy", "expert", "ismcts --iterations 5", "ismcts --iterations 50", "champion --iterations 2"]
    assert len({play_episode(make(opponents=name), 1)[0].tobytes() for name in names}) == len(names)


def test_bots_and_the_caller_do_not_share_random_numbers():
    def careless(view):
        return random.choice(view.legal)

    random.seed(1)
    before = random.getstate()
    first = play_episode(make(opponents=careless, partner="random"), 7)
    assert random.getstate() == before
    random.seed(2)
    np.testing.assert_equal(play_episode(make(opponents=careless, partner="random"), 7), first)


def test_a_bots_mistake_is_raised_and_is_no_reward():
    with pytest.raises(IllegalPlay):
        play_episode(make(opponents=lambda view: Play(next(iter(view.unseen)))), 1)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: make(opponents="gredy"), "greedy"),
        (lambda: make(opponents="greedy --fast"), "no arguments"),
        (lambda: make(opponents="ismcts --depth 3"), "--depth"),
        (lambda: make(opponents="champion@1"), "champion@2"),
        (lambda: env(rules="briscola"), "scopone"),
        (lambda: env(episode="hand"), "match"),
        (lambda: env(render_mode="rgb_array"), "ansi"),
        (lambda: env("scopa", bots={2: "greedy"}), "0 to 1"),
        (lambda: env("scopa", bots={0: "greedy", 1: "greedy"}), "not all"),
    ],
)
def test_a_bad_option_is_refused_by_name(call, named):
    with pytest.raises(ValueError, match=named):
        call()


def test_a_pickled_environment_keeps_its_options():
    """Libraries that train in several processes send them one."""
    seat = make(rules="scopa", opponents="expert")
    first = play_episode(seat, 1)
    np.testing.assert_equal(play_episode(pickle.loads(pickle.dumps(seat)), 1), first)
    table = env("scopa", bots={0: "greedy"})
    table.reset(seed=1)
    twin = pickle.loads(pickle.dumps(table))
    twin.reset(seed=1)
    np.testing.assert_equal(twin.last(), table.last())


def test_the_picture_shows_all_forty_cards():
    scopa = env("scopone", render_mode="ansi")
    scopa.reset(seed=1)
    assert len({word for word in scopa.render().split() if word[0].isdigit() and word[-1] in "dcsb"}) == 40


def test_gymnasium_finds_the_environment_even_if_it_is_imported_second():
    code = """if True:
        import importlib.resources, importlib.util
        import arena.env
        assert importlib.util.find_spec("gymnasium").origin
        import gymnasium
        assert importlib.resources.files("gymnasium").joinpath("core.py").is_file()
        print(gymnasium.make("arena.env:Scopa-v0").action_space.n)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "516\n"


def test_a_missing_extra_gives_the_line_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo.utils", None)
    with pytest.raises(ModuleNotFoundError, match=r"pip install 'scopa-arena\[learn\]'"):
        env()
