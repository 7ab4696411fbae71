"""Kaggle's games, compared with Kaggle's own runner."""

import copy
import json
import random
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from manual import follow
from tools import slow

from arena import api
from arena.adapters.kaggle.episode import game_module
from arena.adapters.kaggle.kinds import KINDS
from arena.adapters.kaggle.library import library
from arena.entrants.names import distinct_names
from arena.entrants.sources import find_bot
from arena.errors import InputError
from arena.game import Game, GameError, IllegalPlay, check_game
from arena.game.finding import find_game
from arena.game.hosting import hosted
from arena.game.json_session import JsonSession
from arena.game.session import line_of
from arena.referee.limits import Limits
from arena.results import Results
from arena.tournament.config import config_for, config_from_flags

CORE = ["connectx", "hungry_geese", "halite", "kore_fleets", "rps"]


def kaggle_run(game, seed, agents):
    """The final rewards from `Environment.run`, with the seed given as the manual says."""
    module = game_module(game.rules.short_name)
    parts = {name: getattr(module, name) for name in ("interpreter", "renderer", "html_renderer", "agents")}
    settings = {name: value for name, value in game.options.items() if name != "players"}
    settings |= {name: seed for name in ("seed", "randomSeed") if name in module.specification["configuration"]}
    environment = library("core").make(parts | {"specification": copy.deepcopy(module.specification)}, settings)
    random.seed(seed)
    return [agent.reward for agent in environment.run(agents)[-1]]


def play_built_in(game, agent, forfeit_at=None):
    """Each seat's views and actions, with the session. Seat 0 forfeits on its turn number `forfeit_at`."""
    act = game_module(game.rules.short_name).agents[agent]
    views, actions = [[] for _ in game.sides], [[] for _ in game.sides]
    session = JsonSession(game.rules, b"key")
    random.seed(1)
    while (seat := session.seat) >= 0:
        view = json.loads(session.turn(0, 0).splitlines()[-1])["view"]
        views[seat].append(view)
        if seat == 0 and len(actions[0]) == forfeit_at:
            session.forfeit(0)
            continue
        arguments = library("utils").structify([view["observation"], view["configuration"]])
        actions[seat].append(act(*arguments[: act.__code__.co_argcount]))
        session.reply(line_of({"action": actions[seat][-1]}))
    return views, actions, session


@pytest.mark.parametrize(
    ("name", "agent", "forfeit_at"),
    [
        ("connectx(rows=4, inarow=3)", "random", None),
        ("hungry_geese(episodeSteps=15)", "greedy", 3),
        ("halite(episodeSteps=12, size=8)", "random", 5),
        ("kore_fleets(episodeSteps=15, size=8)", "miner", None),
        ("rps(episodeSteps=12, tieRewardThreshold=1)", "reactionary", None),
        ("crawl(episodeSteps=5)", "random", None),
        *slow(
            ("hungry_geese(players=8)", "greedy", None),
            ("hungry_geese(players=1)", "greedy", None),
            ("halite", "random", None),
            ("halite(players=2)", "random", None),
            ("kore_fleets(players=4, episodeSteps=100)", "balanced", 40),
            ("kore_fleets", "attacker", None),
            ("rps", "statistical", None),
            ("crawl", "random", None),
            ("kaggriculture", "starter", None),
            ("kaggriculture_beginner", "starter", None),
            ("mab(episodeSteps=200, players=3)", "random", None),
            ("orbit_wars(episodeSteps=160)", "starter", None),
            ("orbit_wars(players=4, episodeSteps=60)", "random", 9),
            ("planet_wars", "nearest_enemy", None),
        ),
    ],
)
def test_agents_get_what_kaggles_runner_gives_them_and_earn_the_same(name, agent, forfeit_at, monkeypatch):
    game = find_game(f"kaggle:{name}")
    views, actions, session = play_built_in(game, agent, forfeit_at)
    on_kaggle = [[] for _ in game.sides]

    def repeating(seat):
        def act(observation, configuration):
            on_kaggle[seat].append(json.loads(json.dumps({"observation": observation, "configuration": configuration})))
            return actions[seat][len(on_kaggle[seat]) - 1]  # after a forfeit there is none, so it crashes

        return act

    if name.startswith("mab"):  # its chance cannot be seeded
        monkeypatch.setattr(game_module("mab"), "random", random)
    rewards = kaggle_run(game, session.match.episode.seed, list(map(repeating, game.sides)))
    assert views == on_kaggle
    assert len(views[-1]) > 1 or len(game.sides) == 1
    assert (rewards[0] is None) == (forfeit_at is not None) or name.startswith("orbit_wars")  # it rewards every agent
    assert list(session.finish.score) == [game.rules.min_score if each is None else each for each in rewards]


@pytest.mark.parametrize("name", ["crawl", *slow("kaggriculture", "mab", "orbit_wars", "hungry_geese")])
def test_no_message_holds_a_hidden_field_or_a_seed_that_tells_what_is_to_come(name):
    game = find_game(f"kaggle:{name}")
    session = JsonSession(game.rules, b"key")
    sent = (session.hello() + session.turn(0, 0)).decode() + session.match.picture(0)
    hidden = [
        field for field, schema in game.rules.environment.specification.observation.items() if schema.get("hidden")
    ]
    assert session.match.episode.seed > 1 << 40
    assert [secret for secret in (str(session.match.episode.seed), *hidden) if secret in sent] == []
    with pytest.raises(InputError, match="no option 'seed'"):
        find_game(f"kaggle:{name}(seed=1)")


@pytest.mark.parametrize("name", ["connectx", "rps(episodeSteps=3)", "halite(episodeSteps=3, size=8, randomSeed=7)"])
def test_without_chance_the_same_plays_are_stored_as_the_same_match(name):
    """That is how a repeat is known, which must count only once."""
    game, stored = find_game(f"kaggle:{name}"), set()
    for key in (b"one", b"another"):
        session = JsonSession(game.rules, key)
        while session.seat >= 0:
            session.play_listed(0)
        stored.add(session.result())
    assert len(stored) == 1 and not game.has_chance


def test_matches_share_no_chance_with_each_other_or_with_the_program():
    rules = find_game("kaggle:hungry_geese(episodeSteps=4, min_food=40)").rules
    random.seed(5)
    before, sessions = random.getstate(), [JsonSession(rules, key) for key in (b"a", b"b", b"a")]
    for _ in range(8):
        for session in sessions:
            session.play_listed(0)
    first, other, again = (session.match.episode.steps for session in sessions)
    assert first == again != other
    assert random.getstate() == before


@pytest.mark.parametrize(
    ("name", "action"),
    [
        ("connectx", 7),
        ("connectx", 1.0),
        ("connectx", True),
        ("connectx", "3"),
        ("rps", 3),
        ("hungry_geese", "UP"),
        ("halite", {"0-1": "UP"}),
        ("kore_fleets", {"0-1": "LAUNCH_0_N"}),
        ("kore_fleets", {"0-1": "SPAWN"}),
        ("kore_fleets", {"0-1": 5}),
        ("planet_wars", [[0, 0, 1]]),
        ("orbit_wars", [5]),
    ],
)
def test_an_action_that_kaggle_refuses_or_fails_on_is_the_bots_fault(name, action):
    session = JsonSession(find_game(f"kaggle:{name}").rules, b"key")
    with pytest.raises(IllegalPlay):
        session.reply(line_of({"action": action}))
    session.play_listed(0)
    assert (session.seat, session.game_errors) == (1, [])


@pytest.mark.parametrize(
    "name",
    [
        "",
        "conectx",
        "lux_ai_s3",
        "halite(",
        "halite(players=3)",
        "halite(sise=5)",
        "rps(signs=x)",
        "rps(actTimeout=inf)",
    ],
)
def test_a_wrong_name_or_option_is_bad_input(name):
    with pytest.raises(InputError):
        find_game(f"kaggle:{name}")


def test_the_games_limits_are_defaults_that_a_file_or_a_flag_overrides(tmp_path):
    kaggles = Limits(move_time=2, time_bank=60, memory=2 << 30)
    assert config_from_flags(game="kaggle:connectx").limits == kaggles
    assert config_from_flags(game="kaggle:connectx", option="actTimeout=5").limits.move_time == 5
    file = tmp_path / "cup.yaml"
    file.write_text("game: kaggle:connectx\nbots: [random, random]\nlimits: {time_bank: 0}\n")
    assert config_for([str(file)], memory="512MB").limits == Limits(move_time=2)
    assert config_for([str(file)], game="scopa").limits == Limits()


def test_a_built_in_agent_keeps_its_name_beside_a_copy_or_an_entry_of_that_name(tmp_path):
    game = find_game("kaggle:connectx")
    (tmp_path / "negamax.py").write_text("def agent(observation):\n    return 0\n")
    sources = [find_bot(name, tmp_path, game) for name in ("negamax.py", "negamax", "random", "random")]
    names = distinct_names(sources, ["negamax", "negamax", "random", "random"], {})
    assert names[1:] == ["negamax", "random", "random-2"]


@pytest.mark.parametrize("limits", [{"move_time": "2s"}, {"time": 2}, {"memory": 1e9}, {"time_bank": -1}])
def test_a_game_with_wrong_default_limits_is_told(limits):
    with pytest.raises(GameError, match="default_limits"):
        hosted(type("Hasty", (Game,), {"default_limits": limits}), "hasty.py")


@pytest.mark.slow
def test_a_replay_with_an_opening_has_a_step_for_each_play(command):
    command(
        "run",
        "random",
        "random",
        "--game",
        "kaggle:connectx",
        "--opening",
        4,
        "--matches",
        2,
        "--jobs",
        1,
        "--out",
        "o",
    )
    with Results("o") as results:
        match, game = results.database.match("1a"), results.database.settings.game_with_rules(None)
        replay, steps = game.viewer.replay_of(match, results.database.key_of(match.fixture))
    plays = json.loads(game.storage.export_json(match.packed))["plays"]
    assert steps == list(range(len(plays) + 1))
    assert sum(map(bool, replay["steps"][-1][0]["observation"]["board"])) == len(plays)


GOOSE = """
import os
from kaggle_environments.envs.hungry_geese.hungry_geese import Action, Observation, translate
from parts import memory

print("loading")
os.write(1, b"not a reply\\n")
folder = memory.__file__.removesuffix("parts/memory.py")


def helper():
    raise RuntimeError("only the last function is the agent")


def act(observation, configuration):
    print("step", observation.step, "with", observation.remainingOverageTime, "and", configuration.actTimeout)
    assert len(memory.moves) == observation["step"], "a module has lived through another match"
    head = Observation(observation).geese[observation.index][0]
    taken = {cell for goose in observation.geese for cell in goose}
    moves = [Action[name] for name in open(os.path.join(folder, "order.txt")).read().split()]
    cells = {move: translate(head, move, configuration.columns, configuration.rows) for move in moves}
    memory.moves.append(max(moves, key=lambda move: (cells[move] not in taken, cells[move] in observation.food)))
    return memory.moves[-1].name


if __name__ == "__main__":
    raise RuntimeError("Kaggle never runs this")
"""


@pytest.fixture
def geese(tmp_path):
    """An archive with a helper and data, and a lone file whose function takes only the observation."""
    folder = tmp_path / "goose"
    (folder / "parts").mkdir(parents=True)
    files = {
        "main.py": GOOSE,
        "parts/memory.py": "moves = []\n",
        "order.txt": "NORTH EAST",
        "bot.py": "raise SystemExit\n",
    }
    with tarfile.open(tmp_path / "goose.tar.gz", "w:gz") as archive:
        for name, text in files.items():
            (folder / name).write_text(text)
            archive.add(folder / name, name)
    (tmp_path / "stairs.py").write_text('def agent(obs):\n    return ["SOUTH", "WEST"][obs.step % 2]\n')
    return tmp_path


def test_submissions_play_unchanged_and_earn_what_they_do_on_kaggle(geese, command):
    name = "kaggle:hungry_geese(players=2, episodeSteps=12, min_food=25)"
    api.run(["goose.tar.gz", "stairs.py"], game=name, matches=4, jobs=1, out="out", chart=False, progress=False).close()
    matches = list(map(json.loads, command("export", "out").stdout.splitlines()))
    files = {"goose": str(geese / "goose" / "main.py"), "stairs": str(geese / "stairs.py")}
    assert len(matches) == 4 and len({tuple(match["score"]) for match in matches}) > 1
    for match in matches:
        assert match["faults"] == []
        assert match["score"] == kaggle_run(
            find_game(name), match["episode_seed"], [files[bot] for bot in match["seats"]]
        )
        del sys.modules["parts"], sys.modules["parts.memory"]
    log = Path("out/logs/goose.log").read_text()
    assert "loading" in log and "not a reply" in log and "step 1 with 60 and 1" in log
    command("verify", "out")


SPENDER = """
import os
import time

if os.path.exists("/kaggle_simulations"):
    import weights


def agent(observation, configuration):
    assert weights.column == 3 and configuration.actTimeout == 0.01
    print("left", observation.remainingOverageTime)
    began = time.process_time()
    while time.process_time() < began + 0.08:
        pass
    return weights.column
"""


def test_an_agent_finds_its_data_where_it_does_on_kaggle_and_can_spend_its_overage_time(command):
    Path("spender").mkdir()
    Path("spender/main.py").write_text(SPENDER)
    Path("spender/weights.py").write_text('column = int(open("/kaggle_simulations/agent/column.txt").read())\n')
    Path("spender/column.txt").write_text("3")
    limits = {"move_time": "10ms", "time_bank": "200ms"}
    with api.run(
        ["spender", "random"],
        game="kaggle:connectx",
        matches=2,
        jobs=1,
        out="out",
        chart=False,
        progress=False,
        **limits,
    ) as results:
        kinds = [fault.kind for match in results.database.matches() for fault in match.faults]
    left = [float(line.split()[-1]) for line in Path("out/logs/spender.log").read_text().splitlines() if "left" in line]
    assert kinds == ["timeout", "timeout"]
    assert left[0] == 0.2 and 0 < left[1] <= 0.13


def test_the_list_of_games_names_kaggles_without_importing_the_package():
    code = "from arena.report.games import *; print_games(*games_at_hand()); import sys; print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert all(name in said for name in CORE)
    assert "kaggle_environments" not in said


@pytest.mark.parametrize("name", ["rps", *slow(*sorted(KINDS.keys() - {"rps"}))])
def test_a_game_keeps_to_the_interface_and_its_starter_plays(name, command):
    game = f"kaggle:{name}(episodeSteps=8)"
    check_game(game, matches=1)
    command("new", "mine", "--game", game)
    assert "repeats itself" in command("check", "mine.py", "--game", game).output


@pytest.mark.parametrize("name", ["rps", *slow(*sorted(KINDS.keys() - {"rps"}))])
def test_the_house_bots_play_and_the_number_of_jobs_changes_nothing(name, command):
    game = f"kaggle:{name}(episodeSteps=20)"
    bots, exports = ["random", list(find_game(game).parts.house_bots)[-1]], []
    for jobs in (1, 2):
        command("run", *bots, "--game", game, "--matches", 8, "--seed", 1, "--jobs", jobs, "--out", jobs)
        exports.append(command("export", jobs).stdout)
    assert all(json.loads(line)["faults"] == [] for line in exports[0].splitlines())
    assert exports[0] == exports[1] or name.startswith("kaggriculture")  # their agents have generators of their own


@pytest.mark.slow
def test_an_agent_may_use_the_whole_package_and_a_bot_may_speak_the_protocol(command):
    Path("whole.py").write_text(
        "from kaggle_environments import make, utils\n"
        "env = make('connectx')\n"
        "def agent(obs):\n"
        "    ready = True\n"
        "    return obs.board[:env.configuration.columns].index(0)\n"
    )
    command("check", "whole.py", "--game", "kaggle:connectx")
    command("new", "plain", "--game", "openspiel:tic_tac_toe")
    command("check", "plain.py", "--game", "kaggle:connectx")


@pytest.mark.slow
def test_the_manuals_page_can_be_followed(command):
    follow("kaggle", command)
    assert Path("results/geese/report/assets/own-viewer.html").exists()
