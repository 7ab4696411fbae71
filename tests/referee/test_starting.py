"""What a bot prints before it answers hello, and what it is told if it never does."""

import socket

import pytest
from scripts import write
from tables import HELLO

from arena.entrants.sources import path_source
from arena.entrants.workspace import Workspace
from arena.referee.bot_process import BotProcess
from arena.referee.faults import BotError
from arena.referee.greeting import split_banner
from arena.referee.limits import Limits
from arena.referee.match import failure_to_start
from arena.referee.usage import Usage
from arena.sandbox.launcher import Launcher

READY = b'{"ready": true}\n'


@pytest.fixture(scope="module")
def workspace():
    with Workspace(confined=True) as workspace:
        yield workspace


@pytest.fixture
def program_of(workspace, tmp_path):
    def program_of(code):
        return workspace.prepare(workspace.enter(path_source(write(tmp_path / "bot.py", code))), Limits(), HELLO)

    return program_of


@pytest.mark.parametrize(
    ("banner", "rest"),
    [
        (b"", READY),
        (b"engine 2.6\r\n\n\xff is ready\n", READY + b"next\n"),
        (b"loading {1} of 3... ", READY),
        (b'{"level": "info", "model": {"ready": true}}\n["ready"]\n', b'{"about": {}, "ready": true}\n'),
        (b"done\n", b'{"rea'),
        (b"." * 101, b""),
        (b"", b"{'ready': True}\n"),
        (b"", b'{"ready": false}\n'),
    ],
)
def test_the_answer_is_found_among_other_output(banner, rest):
    assert split_banner(banner + rest, 100) == (banner, rest)


@pytest.mark.parametrize(
    "ending", ["input(); print('{\"ready\": true}'); input()", "import arena.sdk; arena.sdk.run(min)"]
)
def test_a_banner_goes_to_the_log(ending, workspace, program_of):
    program = program_of(f"print('engine 2.6', '.' * 70_000, 'loaded'); print('and on', end='')\n{ending}")
    bot = BotProcess(workspace.launcher, program, Limits(), usage := Usage(1 << 20))
    try:
        assert b"ready" in bot.greet(HELLO)
    finally:
        bot.kill()
    assert str(usage.log) == f"engine 2.6 {'.' * 70_000} loaded\nand on"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import time; input(); print('ok'); time.sleep(9)", "`ok`, but the answer to hello is"),
        ("input(); print({'ready': True}); input()", "sent `{'ready': True}`, but"),
        ("while True: print('x' * 9999)", "log_size limit"),
        ("import time\nwhile True: print('loading'); time.sleep(0.005)", "start_time limit"),
    ],
)
def test_printing_is_no_answer(code, reason, workspace, program_of):
    limits = Limits(start_time=0.4, log_size=1 << 20)
    assert reason in failure_to_start(workspace.launcher, program_of(code), limits, HELLO).reason


def test_a_wrong_answer_is_a_fault_as_soon_as_the_bot_waits_for_more(workspace, program_of):
    program = program_of("""input(); print('{"status": "ok"}'); input()""")
    bot = BotProcess(workspace.launcher, program, Limits(), Usage(1000))
    with pytest.raises(BotError, match='"ok"}`, but the answer') as fault:
        bot.greet(HELLO)
    bot.kill()
    assert fault.value.kind == "protocol"


@pytest.mark.parametrize("answer", ["answer()", "threading.Thread(target=answer).start()"])
def test_a_bot_may_print_and_wait_between_hello_and_its_answer(answer, workspace, program_of):
    code = f"""import threading, time
def answer(): time.sleep(0.1), print('{{"ready": true}}')
input(); print('{{"status": "loading"}}'); {answer}; input()"""
    assert failure_to_start(workspace.launcher, program_of(code), Limits(), HELLO) is None


@pytest.mark.parametrize("quick_moves", [0, 1])
def test_only_a_slow_first_move_is_told_to_warm_up(quick_moves, workspace, program_of):
    code = f"for _ in range({1 + quick_moves}): input(); print('{{\"ready\": true}}')\ninput()\nwhile True: pass"
    bot = BotProcess(workspace.launcher, program_of(code), Limits(move_time=0.05), Usage(1000))
    bot.greet(HELLO)
    for _ in range(quick_moves):
        bot.ask(b"\n", ())
    with pytest.raises(BotError) as fault:
        bot.ask(b"\n", ())
    bot.kill()
    assert ("before it answers hello" in str(fault.value)) == (quick_moves == 0)


@pytest.mark.parametrize("confined", [True, False])
def test_a_bot_that_waits_on_the_network_is_not_told_to_flush(confined, program_of):
    with socket.create_server(("127.0.0.1", 0)) as silent, Launcher(confined=confined) as launcher:
        code = f"""import _socket, time
while True:
    try: (server := _socket.socket()).connect({silent.getsockname()}), server.recv(1)
    except OSError: time.sleep(1)"""
        reason = failure_to_start(launcher, program_of(code), Limits(start_time=0.4), HELLO).reason
    assert "network" in reason
    assert "flush" not in reason
