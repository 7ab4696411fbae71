import json
import os
import re
from collections import defaultdict
from itertools import pairwise

import psutil
import pytest
from commands import descendants
from stored import deals_of
from tables import PLAIN_BOT, batch, batch_player, fault_of, misbehaving, play
from tools import slow

from arena.entrants.sources import find_bot
from arena.referee import pool
from arena.referee.usage import CappedLog

pytestmark = pytest.mark.usefixtures("workspaces")

MB = 1 << 20


@pytest.mark.parametrize("name", ["never_flushes", "replies_in_pieces", "ignores_end_of_input"])
def test_untidy_bots_play(name):
    assert play(misbehaving(name)).faults == []


@pytest.mark.parametrize(
    ("bot", "limits", "kind", "message"),
    [
        (["prints_on_stdout"], {}, "protocol", "sent `thinking...`.*log to stderr"),
        (["plays_a_card_it_lacks"], {}, "illegal", "played (1d|10b)"),
        (["raises"], {}, "crash", "exited with status 1: RuntimeError: no idea what to play"),
        (["closes_its_stdout"], {}, "crash", "closed its stdout"),
        (["fails_to_import"], {}, "start", "No module named.*give their folder"),
        (["buffers_its_output"], {"start_time": 0.2}, "start", "must flush stdout"),
        (["forgets_the_newline"], {"move_time": 0.1}, "timeout", "no newline"),
        (["sends_an_endless_line"], {"reply_length": 4096}, "protocol", "reply_length limit of 4 KB"),
        (["logs_a_lot", 3 * MB], {"log_size": 2 * MB}, "limit", "log_size limit of 2 MB"),
        (["hides_memory"], {"memory": 64 * MB}, "limit", "memory limit of 64 MB: it held"),
        (["starts_many_threads", 9], {"threads": 8}, "limit", "threads limit of 8"),
        (["starts_many_threads", 200], {"threads": 500}, "limit", "could not start a thread.*memory limit of 512 MB"),
        *slow(
            (["aborts"], {}, "crash", r"signal 6 \(Abort"),
            (["never_gets_ready"], {"start_time": 0.3}, "start", "start_time limit of 300 ms"),
            (["stops_reading"], {"move_time": 0.1}, "timeout", "asleep or blocked"),
            (["hoards_memory"], {"memory": 64 * MB}, "limit", "memory limit of 64 MB"),
        ),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_fault_has_its_kind_and_a_precise_message(bot, limits, kind, message):
    fault = fault_of(misbehaving(*bot), **limits)
    assert fault.kind == kind, fault
    assert re.search(message, fault.message)


def test_a_fault_keeps_the_traceback_and_the_view():
    fault = fault_of(misbehaving("raises"))
    assert 'File "raises.py", line 6, in play' in fault.stderr
    view = json.loads(fault.turn)["view"]
    assert (view["seat"], len(view["hand"])) == (fault.seat, 9)


def test_a_bot_is_restarted_after_a_fault():
    played = play(misbehaving("exits_after_a_match"), pairs=3)
    assert [match.reason for match in played.matches[:2]] == ["target", "target"]
    assert "must go on reading" in played.matches[2].fault.message
    assert {fault.kind for fault in played.faults} == {"crash"}
    played = play(misbehaving("raises_sometimes"), pairs=12)
    reasons = [match.reason for match in played.matches]
    assert "target" in reasons[reasons.index("forfeit") + 2 :]


def test_escapes_and_invalid_utf8_become_harmless_text():
    played = play(misbehaving("sends_escapes"))
    fault = played.faults[0]
    assert r"\x1b[2J\xff\u202e" in fault.message
    assert fault.stderr == "\\x1b]0;title\\x07 \\xff\\xfe\n"
    assert played.log == 2 * fault.stderr


def test_a_megabyte_of_log_a_move_is_capped_with_its_start_and_end_kept():
    played = play(misbehaving("logs_a_lot", MB), log_kept=2048)
    assert played.faults == []
    assert re.fullmatch(r"play \d begins x+\n\[… [\d.]+ MB left out …\]\nx+ play \d+ ends\n", played.log)
    assert len(played.log) < 2100


def test_joined_logs_equal_one_log():
    whole, joined = CappedLog(20), CappedLog(20)
    for chunk in (b"abc", bytes(range(65, 91)) * 2, b"", b"0123456789012", b"z"):
        part = CappedLog(20)
        part.add(chunk)
        whole.add(chunk)
        joined.extend(part)
        assert str(joined) == str(whole)


def test_partners_and_halves_never_share_a_process_and_the_last_messages_arrive():
    played = play(misbehaving("tells_what_it_sees"), pairs=3, log_kept=10 * MB)
    heard = defaultdict(list)
    for line in played.log.splitlines():
        pid, message = line.split(" ", 1)
        heard[pid].append(json.loads(message))
    seats = [{message["seat"] for message in messages if "seat" in message} for messages in heard.values()]
    assert sorted(map(sorted, seats)) == [[0], [1], [2], [3]]
    for messages in heard.values():
        kinds = [message["type"] for message in messages]
        assert (kinds.count("hello"), kinds.count("match_start"), kinds[-1]) == (1, 3, "match_end")
    seeds = [message["seed"] for messages in heard.values() for message in messages if "seed" in message]
    assert len(set(seeds)) == 12


def test_the_halves_of_a_pair_have_the_same_deals():
    first, second = play(find_bot("random"), find_bot("greedy")).matches
    assert deals_of(first)[0].layout == deals_of(second)[0].layout
    assert deals_of(first)[0].moves != deals_of(second)[0].moves


@pytest.mark.slow
def test_open_files_stay_flat_over_crashes():
    with batch_player(misbehaving("aborts"), find_bot(str(PLAIN_BOT))) as player:
        (supervisor,) = [
            each for each in descendants(os.getpid(), "supervisor.py") if each.cmdline()[-1].endswith(".py")
        ]
        counts = []
        for _ in range(6):
            assert all(match.fault for match in player.play(batch((1, 2, 1, 2))).rotations[0].matches)
            counts.append(psutil.Process().num_fds() + supervisor.num_fds() + len(supervisor.children()))
    assert max(counts[3:]) <= max(counts[:3])


def test_the_pool_keeps_processes_between_pairings_up_to_its_capacity(monkeypatch):
    monkeypatch.setattr(pool, "CAPACITY", 8)
    with batch_player(*[find_bot(str(PLAIN_BOT))] * 4) as player:
        running = []
        for opponent in (2, 3, 4):
            player.play(batch((1, opponent, 1, opponent)))
            running.append({process.pid for process in descendants(os.getpid(), PLAIN_BOT.name)})
    assert [(len(after), len(before & after)) for before, after in pairwise(running)] == [(8, 4), (8, 4)]
