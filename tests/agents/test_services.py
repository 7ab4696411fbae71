"""Agents that wait for a service, and services that fail."""

import random
import threading
from collections import Counter

import pytest
from model_service import MODEL_AGENT, completion, model_service
from msgspec.structs import replace
from scripts import script, write
from small_games import race

from arena.errors import HostError
from arena.game.finding import find_game
from arena.referee import agents
from arena.referee.grants import Grant
from arena.results import Results
from arena.store.records import BotRecord, Fixture
from arena.tournament import agent_queue
from arena.tournament.agent_queue import AgentQueue, Job
from arena.workers.batches import BatchResult, Leg
from tournaments import exported, named, run

FLAKY = """
import json, os, pathlib, sys
folder = pathlib.Path(sys.argv[1])
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}')
    if message["type"] == "match_start":
        seed = message["seed"]
        with open(folder / "begun", "a") as begun:
            print(seed, os.getpid(), file=begun)
    if message["type"] == "turn":
        tries = (folder / "begun").read_text().split().count(str(seed))
        fails = message["view"]["steps"] == 1 and tries <= int((folder / "failures").read_text())
        print(json.dumps({"service_failed": "HTTP 503"} if fails else message["legal"][-1]))
"""


@pytest.fixture(autouse=True)
def _without_pauses(monkeypatch):
    monkeypatch.setattr(agents, "PAUSES", (0, 0, 0))
    monkeypatch.setattr(agent_queue, "PAUSES", (0, 0, 0))


def trusted(source, at_once=None):
    return replace(source, grant=Grant(trusted=True), at_once=at_once)


def race_of_two(folder):
    return find_game(str(race(folder, '"players": 4', '"players": 2', more="    max_lead = 100\n")))


def test_a_failed_service_changes_no_result_and_is_nobodys_loss_even_when_it_never_recovers(tmp_path):
    game = race_of_two(tmp_path)
    bots = [trusted(named("agent", write(tmp_path / "flaky.py", FLAKY), str(tmp_path)))]
    bots += [named(name, write(tmp_path / "first.py")) for name in ("b", "c")]

    def play(folder, failures):
        write(tmp_path / "failures", str(failures))
        write(tmp_path / "begun", "")
        return run(tmp_path / folder, bots, game=game)

    def begun():
        return Counter((tmp_path / "begun").read_text().splitlines())

    undisturbed = play("undisturbed", 0)
    with pytest.raises(HostError, match=r"agent \(HTTP 503\) kept failing, which left 4 matches unplayed"):
        play("disturbed", 99)
    assert exported(tmp_path / "disturbed") == [match for match in undisturbed if "agent" not in match["seats"]]
    assert begun().total() == 4
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(agent_queue, "PAUSES", (0,) * 4)  # each of the four matches fails once before any is finished
        assert play("disturbed", 1) == undisturbed
    assert list(begun().values()) == [1] * 8  # no process began a match twice


@pytest.mark.parametrize("trust_bots", [False, True])
def test_a_bot_that_was_not_granted_trust_gains_nothing_by_the_report(tmp_path, trust_bots):
    quitter = named("quitter", write(tmp_path / "quitter.py", script('reply = {"service_failed": "I am losing"}')))
    matches = run(tmp_path / "out", [quitter, named("rival")], trust_bots=trust_bots)
    assert [match["seats"][match["fault"]["seat"]] for match in matches] == ["quitter"] * 2


def test_more_matches_wait_at_once_than_there_are_jobs_and_no_more_than_at_once(tmp_path):
    together, lock, open_now, most = threading.Barrier(3, timeout=60), threading.Lock(), Counter(), Counter()

    def answer():
        with lock:
            open_now["requests"] += 1
            most.update([open_now["requests"]])
        together.wait()
        with lock:
            open_now["requests"] -= 1
        return completion("PLAY 0")

    game = find_game(str(race(tmp_path, '"players": 4', '"players": 1', "self.steps == 3", "self.steps == 1")))
    with model_service(answer) as service:
        agent = named("agent", MODEL_AGENT, "--url", service.url, "--model", "small")
        agent = replace(agent, grant=Grant(trusted=True, limits=(("move_time", 100),)), at_once=3)
        matches = run(tmp_path / "out", [agent], game=game, matches=6, jobs=1)
    assert (len(matches), most.total(), max(most)) == (6, 6, 3)


def test_bots_of_matches_that_share_a_core_never_think_at_the_same_time(tmp_path):
    thinks = "import time\nbegan = time.monotonic()\nwhile time.monotonic() < began + 0.03: pass\n"
    thinks += 'reply = reply | {"note": {"began": began, "ended": time.monotonic()}}'
    agent = trusted(named("agent", write(tmp_path / "agent.py")), at_once=3)
    game = race_of_two(tmp_path)
    run(
        tmp_path / "out",
        [agent, named("thinker", write(tmp_path / "thinker.py", script(thinks)))],
        game=game,
        matches=4,
    )
    with Results(tmp_path / "out") as results:
        notes = sorted((row.number, row.field) for row in results.table("notes").rows)
    assert [field for _, field in notes] == ["began", "ended"] * 12


@pytest.mark.slow
def test_at_two_percent_of_errors_every_long_match_is_finished(tmp_path):
    chance = random.Random(1)
    with model_service(lambda: (503, "") if chance.random() < 0.02 else completion("PLAY 0")) as service:
        agent = named("agent", MODEL_AGENT, "--url", service.url, "--model", "small")
        agent = replace(agent, grant=Grant(trusted=True, limits=(("move_time", 60),)))
        matches = run(tmp_path / "out", [agent, named("rival")], game=find_game(), matches=12, jobs=None)
    assert [match["fault"] for match in matches] == [None] * 12
    assert len(service.requests) > 12 * 50


def queue_of(*fixtures, at_once=1):
    bots = {bot: BotRecord(bot, f"bot{bot}", "", 0, "", (), True, None) for bot in (1, 2, 3)}
    queue = AgentQueue(bots, {1: at_once, 2: at_once}, lambda _: True)
    for number, lineup in enumerate(fixtures, 1):
        queue.add(Job(Fixture(number, lineup, number, 1)))
    return queue


def next_job(queue):
    return queue.next_job([0], frozenset())


def give_back(queue, job, failed_agent=None):
    unplayed = [job.fixture] if failed_agent else []
    leg = Leg(job.fixture, job.leg, None)
    queue.take_back(
        BatchResult([], unplayed, {}, 1, "down" if failed_agent else None, leg=leg, failed_agent=failed_agent)
    )


def test_an_agent_rests_after_a_failure_while_the_others_play_on(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(agent_queue.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(agent_queue, "PAUSES", (5, 15))
    queue = queue_of((1, 3), (1, 3), (1, 2), (2, 3), at_once=2)
    for job in [next_job(queue), next_job(queue)]:  # these fail together, which is one failure of the service
        give_back(queue, job, failed_agent=1)
    assert (next_job(queue).fixture.lineup, next_job(queue)) == ((2, 3), None)
    now[0] += 5
    give_back(queue, next_job(queue), failed_agent=1)
    now[0] += 14
    assert next_job(queue) is None
    now[0] += 1
    assert next_job(queue)


def test_a_match_that_always_fails_is_begun_three_times_and_holds_up_no_other():
    queue, begun = queue_of(*[(1, 3)] * 5), Counter()
    while job := next_job(queue):
        begun[job.fixture.id] += 1
        give_back(queue, job, failed_agent=1 if job.fixture.id == 1 else None)
    assert begun == {1: 3, 2: 1, 3: 1, 4: 1, 5: 1}
    assert "2 matches" in queue.shortfall(2)


@pytest.mark.slow
@pytest.mark.parametrize(("players", "form"), [(2, "swiss"), (2, "round-robin"), (3, "round-robin")])
def test_trusting_bots_changes_no_result_even_where_one_is_benched(tmp_path, monkeypatch, players, form):
    monkeypatch.setattr(agent_queue, "_MOST_WAITING", players - 1)
    game = find_game(str(race(tmp_path, '"players": 4', f'"players": {players}', more="    max_lead = 100\n")))
    bots = [named(name, write(tmp_path / "first.py")) for name in "abc"]
    bots.append(named("broken", write(tmp_path / "broken.py", "import sys; sys.stdin.readline(); sys.exit(3)")))
    agents = [trusted(bot, at_once=3) if bot.name in ("a", "broken") else bot for bot in bots]
    plain, waiting = (
        run(tmp_path / name, each, game=game, format=form, matches=6) for name, each in (("x", bots), ("y", agents))
    )
    ungranted = {"trusted": None, "limits": None}
    assert [match | ungranted for match in waiting] == [match | ungranted for match in plain]
