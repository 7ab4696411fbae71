"""Messages that do not fit into a pipe at once."""

import json
import time

import pytest
from scripts import script, write
from small_games import nim
from tables import batch_player, unlabelled
from tools import need_tools_for, slow

from arena.entrants.sources import find_bot
from arena.entrants.starters import starters_for
from arena.game.finding import find_game
from arena.game.messages import MAX_MESSAGE
from arena.store.reader import Database
from arena.store.records import Fixture
from arena.workers.batches import Batch

pytestmark = pytest.mark.usefixtures("workspaces")

KB, MB = 1 << 10, 1 << 20
VIEW = '{"sticks": self.sticks}'
OUTCOME = '"last_wins"]])'
NEARLY_THE_LIMIT = MAX_MESSAGE - KB
CHECKS_THE_MAP = "assert view['map'] == '.' * {}"
GREETS = "import os, sys, time\nsys.stdin.readline()\nprint('{\"ready\":true}')\n"


def wide_nim(folder, size, *changes):
    """Three sticks, and a view of this many bytes."""
    return nim(folder, '"sticks": 21', '"sticks": 3', VIEW, f'{{"map": "." * {size}}}', *changes)


def play(game, bot, **limits):
    """The faults of a pair in which `bot`, a file or a bot's text, meets a plain bot. And its log."""
    bot = write(game.with_name("mine.py"), bot) if isinstance(bot, str) else bot
    bots = find_bot(str(bot)), find_bot(str(write(game.with_name("plain.py"))))
    with batch_player(*bots, game=find_game(str(game)), **limits) as player:
        result = player.play(Batch([Fixture(1, (1, 2, 1, 2), 1, 1)], [b"key"], 600))
        assert result.failure is None
        log = "".join(str(usage[1].log) for usage in (result.usage, player.finish()) if 1 in usage)
    return [match.fault for match in result.rotations[0].matches if match.fault], unlabelled(log)


@pytest.mark.parametrize("size", [64 * KB - 200, NEARLY_THE_LIMIT, *slow(70 * KB)])
def test_a_long_turn_arrives_whole(tmp_path, size):
    assert play(wide_nim(tmp_path, size), script(CHECKS_THE_MAP.format(size)))[0] == []


def test_hello_and_the_last_notices_arrive_whole(tmp_path):
    options, reason = '"last_wins": True, "map": "." * 2**20', '"last_wins"]], reason="." * 2**21)'
    game = wide_nim(tmp_path, 1, '"last_wins": True', options, OUTCOME, reason)
    tells = "    print(message['type'], len(line) >> 20, file=sys.stderr)\n"
    faults, log = play(game, script() + tells)
    assert (faults, log.count("hello 1\n"), log.count("match_end 2\n")) == ([], 2, 2)


def test_lines_that_two_processes_log_at_once_as_they_leave_stay_whole(tmp_path):
    farewell = """import time
for piece in ("fare", "well\\n", "bye"):
    print(piece, end="", file=sys.stderr, flush=True)
    time.sleep(0.01)
"""
    log = play(wide_nim(tmp_path, 1), script() + farewell)[1]
    assert [line for line in log.splitlines() if line != "bye"] == ["farewell"] * 2
    assert log.count("bye") == 2


def test_a_bot_may_log_and_answer_before_it_has_read_the_whole_turn(tmp_path):
    bot = """
while start := sys.stdin.readline(100):
    if '"turn"' in start:
        print("x" * 200_000, file=sys.stderr)
        print('{"take":1}')
        assert len(start + sys.stdin.readline()) > 2**20
"""
    assert play(wide_nim(tmp_path, MB), GREETS + bot)[0] == []


@pytest.mark.parametrize(
    "habit", ["time.sleep(600)", "while True: print('{\"take\":1}')"], ids=["sleeps", "answers blindly"]
)
def test_a_bot_that_stops_reading_forfeits(tmp_path, habit):
    faults, _ = play(wide_nim(tmp_path, MB), GREETS + habit, move_time=0.2)
    assert [(fault.seat, fault.kind, "stdin" in fault.message) for fault in faults] == [
        (0, "timeout", True),
        (1, "timeout", True),
    ]


def test_a_bot_that_dies_in_the_middle_of_a_turn_has_crashed(tmp_path):
    faults, _ = play(wide_nim(tmp_path, MB), GREETS + "sys.stdin.read(100_000)\nsys.exit(3)")
    assert [fault.kind for fault in faults] == ["crash", "crash"]


def test_a_bot_that_does_not_read_its_last_notices_is_dismissed_all_the_same(tmp_path):
    game = wide_nim(tmp_path, 1, OUTCOME, '"last_wins"]], reason="." * 100_000)')
    assert play(game, script("print(json.dumps(legal[-1])); __import__('time').sleep(600)"))[0] == []


def test_waiting_for_a_slow_referee_costs_a_bot_nothing(tmp_path, monkeypatch):
    """The referee is held up each time that it has looked at the bot, which meanwhile empties its pipe."""
    monkeypatch.setattr("arena.referee.clock.SleepWatch.is_due", lambda _: time.sleep(0.02) or True)
    game = wide_nim(tmp_path, 2 * MB, '"sticks": 3', '"sticks": 1')
    assert play(game, script(), move_time=0.1)[0] == []


def test_a_legal_play_is_never_too_long_a_reply(tmp_path):
    game = wide_nim(tmp_path, 1, '{"take": take}', '{"take": take, "words": "è" * 40_000}')
    assert play(game, script())[0] == []
    faults, _ = play(game, script("reply['more'] = 'x' * 40_000"))
    assert [fault.kind for fault in faults] == ["protocol", "protocol"]


@pytest.mark.parametrize("language", ["python", *slow("c", "javascript", "java", "rust", "go")])
def test_the_starters_take_the_longest_turn(tmp_path, language):
    game = wide_nim(tmp_path, NEARLY_THE_LIMIT, '"sticks": 3', '"sticks": 2')
    starter = starters_for(find_game(str(game)))[language]
    need_tools_for(starter)
    assert play(game, starter)[0] == []


@pytest.mark.parametrize(
    "changes",
    [
        ('"." * 1}', f'"." * {MAX_MESSAGE} * (self.sticks < 3)}}'),
        ('"last_wins": True', f'"last_wins": True, "map": "." * {MAX_MESSAGE}'),
        (OUTCOME, f'"last_wins"]], reason="." * {MAX_MESSAGE})'),
    ],
    ids=["turn", "hello", "match_end"],
)
def test_a_message_past_the_limit_is_the_games_error(tmp_path, command, changes):
    game = wide_nim(tmp_path, 1, *changes)
    flags = ["--game", game, "--opening", 0, "--matches", 2, "--jobs", 1]
    assert "8 MB" in command("run", "random", write("plain.py"), *flags, status=1).stderr
    assert "8 MB" in command("games", game, status=1).stderr


def test_a_fault_on_a_long_turn_is_stored_briefly_and_can_be_rerun(tmp_path, command):
    game = wide_nim(tmp_path, MB, '"sticks": 3', '"sticks": 9')
    bot = write("late.py", "turns = []\n" + script(f"{CHECKS_THE_MAP.format(MB)}; turns += [1]; 1 / (len(turns) < 2)"))
    assert '{"map":"....' in command("check", bot, "--game", game, status=1).stdout
    command("run", bot, write("plain.py"), "--game", game, "--opening", 0, "--matches", 2, "--jobs", 1, "--out", "out")
    with Database.open(tmp_path / "out") as database:
        assert [len(match.fault.turn) < 4 * KB for match in database.matches()] == [True, True]
    again = command("rerun", "out", "1a", "--game", game, status=1).stdout
    assert ("reproduced" in again, "ZeroDivisionError" in again) == (True, True)
    sent = command("rerun", "out", "1a", "--game", game, "--messages").stdout.splitlines()
    assert [len(json.loads(line)["view"]["map"]) for line in sent[2:]] == [MB, MB]
