"""`trusted`, `env` and `limits` for one bot: what they give, to whom, and who can give them."""

import json
import shutil
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from manual import code_in
from model_service import MODEL_AGENT, completion, model_service
from scripts import script, write, write_folder
from small_games import nim

from arena import api
from arena.errors import InputError
from arena.referee import agents
from arena.referee.grants import Grant
from arena.referee.secrets import Secrets
from arena.server.contest import load_contest
from arena.tournament.config import config_for, load_config

KEY, LICENCE = "sk-test/0123456789+abcdef", 'licence "9876543210"'
PROBE = """
import json, os, sys
def can_read():
    try:
        return bool(open(sys.argv[1]).read())
    except OSError:
        return False
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        limits = message["limits"]
        print('{"ready":true}')
    if message["type"] == "turn":
        note = {"variables": " ".join(os.environ), "can_read": int(can_read()), "time_ms": message["time_ms"]}
        note["build"] = open("seen").read() if os.path.exists("seen") else ""
        print(json.dumps(message["legal"][0] | {"note": note | limits | {"parent": os.getppid()}}))
"""
LEAKY = """
import json, os, sys, time
secret, turns = os.environ["LICENCE"], 0
print("banner", secret)
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print('{"ready":true}')
    if message["type"] == "turn":
        os.write(2, f"in two parts: {secret[:12]}".encode())
        time.sleep(0.06)
        os.write(2, f"{secret[12:]}\\n".encode())
        turns += 1
        if turns == 1:
            print(json.dumps(message["legal"][0] | {"note": {"said": secret, "parent": os.getppid()}}))
        elif message["view"]["sticks"] % 2:
            raise KeyError(secret)
        else:
            print("x" * 82 + secret)  # the fault's message is cut off in the middle of it
"""


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    """The example agent, whose service misbehaves in every way, among bots with other grants and with none."""
    root, is_over = tmp_path_factory.mktemp("cup"), threading.Event()
    mishaps = [(429, "slow down"), (401, f"wrong key {KEY}"), "stall", completion("PLAY 99"), (200, "<html>")]
    mishaps += [(500, ""), completion(None), (200, "{}"), completion("Bananas.")]

    def answer():
        mishap = mishaps.pop(0) if mishaps else time.sleep(0.03) or completion(f"Your key is {KEY}.\n**PLAY 1**")
        return (is_over.wait() and (500, "")) if mishap == "stall" else mishap

    canary = write(root / "canary.txt", "the organiser's")
    write(root / "leaky.py", LEAKY)
    manifest = f"run: python bot.py\nbuild: cat {canary} > seen; env >> seen\n"
    write_folder(root / "built", {"bot.py": PROBE, "bot.yaml": manifest})
    with pytest.MonkeyPatch.context() as patch, model_service(answer) as service:
        patch.setenv("OPENAI_API_KEY", KEY)
        patch.setenv("LICENCE", LICENCE)
        patch.setattr(agents, "PAUSES", (0, 0, 0))
        agent = {"bot": MODEL_AGENT, "name": "agent", "args": ["--url", service.url, "--model", "small"]}
        bots = [
            agent | {"trusted": True, "env": ["OPENAI_API_KEY"], "limits": {"move_time": 2}, "at_once": 1},
            {"bot": write(root / "plain.py", PROBE), "args": [canary]},
            {"bot": root / "leaky.py", "env": ["LICENCE"]},
            {"bot": root / "built", "args": [canary], "trusted": True, "env": "LICENCE", "limits": {"memory": 1 << 30}},
        ]
        game = nim(root, '"sticks": 21', '"sticks": 7')
        flags = {"game": game, "opening": 0, "matches": 2, "jobs": 1, "out": root / "out", "progress": False}
        with api.run(bots, chart=False, **flags) as results:
            is_over.set()
            yield SimpleNamespace(root=root, results=results, service=service, bots=bots, flags=flags)


def noted(results, bot, field):
    rows = results.table("notes").rows
    return {row.text or row.number for row in rows if (row.bot, row.field) == (bot, field)}


def test_only_the_trusted_bot_leaves_the_sandbox_and_its_build_does_not(cup):
    assert (noted(cup.results, "built", "can_read"), noted(cup.results, "plain", "can_read")) == ({1}, {0})
    (build,) = noted(cup.results, "built", "build")
    assert "PATH=" in build
    assert "organiser" not in build
    assert "LICENCE" not in build


def test_a_variable_reaches_only_its_own_bot_through_a_supervisor_of_its_own(cup):
    def given(bot):
        return {"OPENAI_API_KEY", "LICENCE"} & set(" ".join(noted(cup.results, bot, "variables")).split())

    assert (given("built"), given("plain")) == ({"LICENCE"}, set())
    assert {request[:2] for request in cup.service.requests} == {("/v1/chat/completions", f"Bearer {KEY}")}
    parents = [noted(cup.results, bot, "parent") for bot in ("built", "plain", "leaky")]
    assert all(parents)
    assert len(set().union(*parents)) == sum(map(len, parents))


def test_a_value_is_stored_and_shown_nowhere(cup, command):
    out = cup.root / "out"
    assert noted(cup.results, "leaky", "said") == {"***"}
    assert "Your key is ***.\n**PLAY 1**" in noted(cup.results, "agent", "reasoning")
    log = (out / "logs" / "leaky.log").read_text()
    assert all(text in log for text in ("banner ***", "in two parts: ***", "KeyError: '***'"))
    assert set(cup.results.faults().kind) == {"crash", "protocol"}
    shown = [command("export", out).output, command("stats", out, "--table", "faults").output]
    shown += [cup.results.notes().to_csv(), *(file.read_text("latin-1") for file in out.rglob("*") if file.is_file())]
    assert [text for text in shown if "0123456" in text or "987654" in text or "licence " in text] == []


def test_each_bot_is_told_its_own_limits(cup):
    assert (noted(cup.results, "built", "memory"), noted(cup.results, "plain", "memory")) == ({1 << 30}, {512 << 20})
    assert noted(cup.results, "plain", "move_time") == {1}
    assert noted(cup.results, "plain", "time_ms") == {1000}


def test_the_example_loses_nothing_to_a_service_that_stalls_refuses_and_talks_nonsense(cup):
    row = cup.results.standings().set_index("bot").loc["agent"]
    assert (row.matches, row.faults) == (6, 0)
    assert noted(cup.results, "agent", "tokens") == {42}
    assert noted(cup.results, "agent", "understood") == {"true", "false"}
    plays = cup.results.plays().query("bot == 'agent'").choice
    assert {json.loads(play)["take"] for play in plays} == {1, 2}


def test_think_times_show_waiting_apart_from_cpu_time(cup, command):
    times = cup.results.think_times().set_index("bot")
    assert times.wait_max_ms["agent"] > 1000 > times.max_ms["agent"]  # the stall, which its own limit allowed
    assert times.wait_max_ms["leaky"] > 0 == times.wait_p50_ms["plain"]
    assert "agent" in command("stats", cup.root / "out", "--table", "think-times").stdout.split("Waiting")[1]


def test_results_say_who_was_trusted_or_had_other_limits(cup, command):
    out = cup.root / "out"
    said = ["without the sandbox: agent, built", "agent: move_time 2 s", "built: memory 1 GB"]
    command("report", out, "--out", "site", "--replays", 0)
    for text in (command("standings", out).stdout, Path("site/index.html").read_text()):
        assert all(each in text for each in said)
    rows = json.loads(command("standings", out, "--format", "json", "--anonymous").stdout)["bots"]
    assert {row["limits"] for row in rows if row["trusted"]} == {"move_time 2 s", "memory 1 GB"}
    matches = map(json.loads, command("export", out).stdout.splitlines())
    match = next(match for match in matches if match["seats"] == ["agent", "plain"])
    assert (match["trusted"], match["limits"]) == ([True, False], [{"move_time": 2}, {}])
    table = cup.results.matches()
    assert set(table.seat0[table.trusted0]) == {"agent", "built"}


def test_a_results_folder_grants_nothing_to_rerun_or_to_a_resumed_run(cup, command, monkeypatch):
    monkeypatch.setenv("LICENCE", LICENCE)
    out, table = Path(shutil.copytree(cup.root / "out", "out")), cup.results.matches()
    game = ("--game", cup.flags["game"])
    leaky = table.query("seat0 == 'leaky'").match.iloc[0]
    assert "KeyError: 'LICENCE'" in command("rerun", out, leaky, "--seat", 0, *game, status=1).output
    reads = write("reads.py", script(f"open({str(cup.root / 'canary.txt')!r})"))
    built = table.query("seat0 == 'built'").match.iloc[0]
    assert "PermissionError" in command("rerun", out, built, "--seat", 0, "--bot", reads, *game, status=1).output
    plainly = [cup.bots[1], {key: cup.bots[3][key] for key in ("bot", "args")}]
    with api.run(plainly, chart=False, **cup.flags | {"out": out}) as results:
        counted = set(results.matches().query("rated").match)
        notes = results.notes().query("bot == 'built' and field == 'can_read'")
        assert len(counted) == 2
        assert set(notes.number[notes.match.isin(counted)]) == {0}
    assert "built (in an earlier run)" in command("standings", out).stdout


@pytest.mark.parametrize("line", ["trusted: true", "env: [LICENCE]", "limits: {move_time: 9}"])
def test_neither_an_entrys_own_file_nor_a_contest_file_grants_anything(command, line):
    write_folder(Path("entry"), {"bot.py": script(), "bot.yaml": f"run: python bot.py\n{line}\n"})
    assert "unknown key" in command("run", "entry", "random", status=2).stderr
    with pytest.raises(InputError, match=r"line 1.*tournament file"):
        load_contest(write("contest.yaml", f"bots: [{{bot: greedy, {line}}}]"))


@pytest.mark.parametrize(
    ("item", "problem"),
    [
        ("env: [NOT_SET_ANYWHERE]", "NOT_SET_ANYWHERE, which is not set"),
        ("env: [KEY=hunter22]", "only the variables' names"),
        ("env: {KEY: hunter22}", "only the variables' names"),
        ("env: [HOME]", "sets HOME"),
        ("trusted: perhaps", "perhaps"),
        ("at_once: 2", "trusted: true"),
        ("limits: {move_tim: 2}", "did you mean 'move_time'"),
    ],
)
def test_a_wrong_grant_stops_the_run_before_anything_is_written(command, item, problem):
    message = command("run", write("cup.yaml", f"bots: [random, {{bot: greedy, {item}}}]"), status=2).stderr
    assert problem in message
    assert "hunter22" not in message
    assert not Path("results").exists()


def test_the_manuals_file_and_a_programs_dictionary_give_the_same_grant(command):
    shutil.copy(MODEL_AGENT, ".")
    in_file = load_config(write("cup.yaml", code_in("agents", "yaml")[0])).bots[1]
    item = {"bot": MODEL_AGENT, "trusted": True, "env": ["OPENAI_API_KEY"], "limits": {"move_time": 60}}
    assert in_file.grant == config_for([item]).bots[0].grant == Grant(True, ("OPENAI_API_KEY",), (("move_time", 60),))


def test_raising_what_is_only_kept_does_not_discard_a_bots_matches():
    grant = Grant(limits=(("move_time", 9),))
    assert grant.plays_like(Grant(limits=(("move_time", 9), ("notes_kept", 1 << 30))))
    assert not grant.plays_like(Grant(limits=(("move_time", 8),)))


def test_a_secret_is_hidden_wherever_the_log_is_cut(monkeypatch):
    monkeypatch.setenv("KEY", KEY)
    log = f"sk-te {KEY}{KEY} key=sk-test%2F0123456789%2Babcdef\n".encode()
    for cut in range(len(log)):
        secrets = Secrets(["KEY"])
        assert secrets.hide_in_log(log[:cut]) + secrets.hide_in_log(log[cut:]) == b"sk-te ****** key=***\n"


def test_hiding_never_spoils_a_play(monkeypatch):
    for name, value in {"KEY": KEY, "STYLE": "defect", "TOKENS": "1000", "DEBUG": "true"}.items():
        monkeypatch.setenv(name, value)
    reply = {"move": "defect", "bid": 1000, "pass": True, "chat": [f"mine is {KEY}"]}
    line = json.dumps(reply).replace("/", "\\/").encode()
    hidden = Secrets(["KEY", "STYLE", "TOKENS", "DEBUG"]).hide_in_reply(line, b'{"legal":[{"move":"defect"}]}')
    assert json.loads(hidden) == reply | {"chat": ["mine is ***"]}
