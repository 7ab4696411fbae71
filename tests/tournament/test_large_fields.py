"""Hundreds of bots, and the cores and memory that a run uses."""

import os
import random
import re
import subprocess
from collections import Counter
from itertools import combinations, islice
from pathlib import Path

import pytest
from commands import ARENA, descendants, started, wait_for
from scripts import script, write
from tables import TRIVIAL_BOT, batch, batch_player
from tools import slow

from arena.entrants.sources import find_bot
from arena.errors import InputError
from arena.referee import pool
from arena.store.records import BotRecord, Fixture, Meeting, Settings
from arena.tournament.config import MAX_BOTS, load_config
from arena.tournament.lookahead import Lookahead
from arena.tournament.schedulers.scheduler import Scheduler
from arena.tournament.schedulers.swiss import draw_round
from tournaments import exported, field, named, run


@pytest.mark.parametrize(("size", "rounds"), [(65, 30), *slow((601, 14))])
def test_a_large_swiss_has_no_rematch_and_no_second_bye_and_pairs_like_scores(size, rounds):
    chance, played, points, gaps = random.Random(size), [], Counter(), []
    for number in range(rounds):
        drawn = draw_round(range(1, size + 1), played)
        assert sorted(bot for meeting in drawn for bot in meeting if bot) == list(range(1, size + 1))
        gaps += [abs(points[one] - points[other]) for one, other in drawn if other]
        for one, other in drawn:
            winner = min(one, other, key=lambda bot: bot + chance.gauss(0, size / 8)) if other else one
            points[winner] += 1
            played.append(Meeting(number, 0, one, other, winner=winner))
    assert len({frozenset((meeting.first, meeting.second)) for meeting in played}) == len(played)
    assert sum(gaps) / len(gaps) < (0.1 if size > 100 else 1.5)


def test_a_large_swiss_looks_as_far_as_it_must_to_avoid_a_rematch():
    met = [(1, other) for other in range(2, 70)] + [(70, other) for other in range(2, 4)]
    assert (1, 70) in draw_round(range(1, 71), [Meeting(1, 0, *two, winner=two[0] == 1 or two[1]) for two in met])


def test_a_file_may_list_the_most_bots_and_more_are_refused_before_any_is_entered(tmp_path):
    file = write(tmp_path / "t.yaml", "bots:\n" + "".join(f"- random --n {n}\n" for n in range(MAX_BOTS)))
    assert len(load_config(file).bots) == MAX_BOTS
    with pytest.raises(InputError, match=f"{MAX_BOTS:,}"):
        load_config(write(file, file.read_text() + "- greedy\n"))
    with pytest.raises(InputError, match=f"{MAX_BOTS:,}"):
        run(tmp_path / "out", [named("one")] * (MAX_BOTS + 1))
    assert not (tmp_path / "out").exists()


def test_a_lone_pair_is_played_on_two_cores_and_stored_as_on_one(tmp_path):
    assert run(tmp_path / "two", field(2), jobs=2) == run(tmp_path / "one", field(2), jobs=1)
    halves = re.findall(r"(\d+) INFO played match 1([ab])", (tmp_path / "two" / "arena.log").read_text())
    assert [len(set(column)) for column in zip(*halves, strict=True)] == [2, 2]


def test_a_half_whose_worker_dies_is_played_again_alone(tmp_path):
    write(tmp_path / "slow.py", script("import time; time.sleep(0.05)"))
    command = ("run", "slow.py", TRIVIAL_BOT, "--matches", 2, "--target", 1, "--jobs", 2, "--out", "out")
    with started(*command, cwd=tmp_path) as director:
        wait_for(lambda: len(descendants(director.pid, "slow.py")) >= 2 + 4)  # the workers bear its name too
        next(each for each in descendants(director.pid, "slow.py") if each.ppid() == director.pid).kill()
        assert director.wait(60) == 0
    assert [match["match"] for match in exported(tmp_path / "out")] == ["1a", "1b"]
    assert sorted(re.findall("played match (1.)", (tmp_path / "out" / "arena.log").read_text())) == ["1a", "1b"]


def test_warm_processes_are_bounded_by_memory_but_the_last_pairs_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "WARM_MEMORY", 100 << 20)
    bot = write(tmp_path / "holds_40_mb.py", "held = b'x' * (40 << 20)\n" + script())
    with batch_player(*[find_bot(str(bot))] * 3) as player:
        for one, other in combinations((1, 2, 3), 2):
            player.play(batch((one, other, one, other)))
        assert len(descendants(os.getpid(), bot.name)) == 8 + 2


def test_a_field_that_comes_round_again_finds_most_of_its_processes_running(monkeypatch):
    monkeypatch.setattr(pool, "_RECENT", 8)
    monkeypatch.setattr(pool, "CAPACITY", 20)
    with batch_player(*[find_bot(str(TRIVIAL_BOT))] * 6) as player:
        seen, counts = set(), []
        for visitor in 2 * [2, 3, 4, 5, 6]:
            player.play(batch((1, visitor)))
            seen |= {each.pid for each in descendants(os.getpid(), "")}
            counts.append(len(seen))
    assert counts[9] - counts[4] <= 8  # letting go of the oldest would have started all twenty again


def test_a_process_that_is_no_longer_wanted_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(pool, "_RECENT", 8)
    with batch_player(*[find_bot(str(TRIVIAL_BOT))] * 4) as player:
        player.play(batch((1, 2), (3, 4)))
        before = len(descendants(os.getpid()))
        monkeypatch.setattr(pool, "_LONGEST_WAIT_SECONDS", 0)
        player.play(batch((3, 4)))
        assert len(descendants(os.getpid())) == before - 8


def test_sixteen_sides_keep_within_a_low_limit_of_open_files(tmp_path):
    counting = Path(__file__).parents[2] / "benchmarks" / "counting.py"
    words = ("run", TRIVIAL_BOT, "random", "--game", counting, "--option", "players=16", "--matches", 16, "--jobs", 1)
    command = ["sh", "-c", 'ulimit -n 300 && exec "$@"', "-", *ARENA, *map(str, words), "--out", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Replaying" not in done.stderr, done.stderr


def test_memory_that_forked_bots_share_is_not_counted_for_each(monkeypatch):
    with batch_player(*[find_bot("greedy")] * 4) as player:
        player.play(batch((1, 2)))
        memory = descendants(os.getpid(), "greedy")[-1].memory_info()
        monkeypatch.setattr(pool, "WARM_MEMORY", 6 * (memory.rss - memory.shared))
        player.play(batch((3, 4)))
        assert len(descendants(os.getpid(), "greedy")) == 16


def round_robin(size, matches):
    bots = [BotRecord(number, f"bot{number:02}", "", 0, "", (), True, None) for number in range(size)]
    scheduler = Scheduler(Settings(name="", seed="1", protection="none", matches=matches), bots)
    return [Fixture(number, *pairing) for number, pairing in enumerate(iter(scheduler.next_pairing, None))]


def starts_in(fixtures):
    running, starts = [], 0
    for fixture in fixtures:
        starts += len(set(fixture.lineup).difference(running))
        running = [*(bot for bot in running if bot not in fixture.lineup), *fixture.lineup][-12:]
    return starts


def test_looking_ahead_starts_each_bot_about_once_for_the_opening_rounds():
    schedule = round_robin(60, 2)
    opening = islice(Lookahead(60).reordered(iter(schedule), is_quick=True), 90)
    assert starts_in(opening) < 70 < 170 < starts_in(schedule[:90])


@pytest.mark.parametrize(("size", "is_quick"), [(60, False), (32, True)])
def test_slow_bots_and_small_fields_play_in_the_order_of_the_schedule(size, is_quick):
    schedule = round_robin(size, 2)
    assert list(Lookahead(size).reordered(iter(schedule), is_quick=is_quick)) == schedule


@pytest.mark.parametrize("size", [2, 33, 60])
def test_looking_ahead_plays_each_rotation_once_and_none_far_from_its_turn(size):
    schedule, lookahead, order = round_robin(size, 6), Lookahead(size), []
    rest = iter(schedule)
    while some := list(islice(lookahead.reordered(rest, is_quick=len(order) % 35 != 0), 5)):
        order += some
    assert sorted(fixture.id for fixture in order) == list(range(len(schedule)))
    assert [fixture.round for fixture in order] == [fixture.round for fixture in schedule]
    assert all(abs(fixture.id - turn) < 2 * size for turn, fixture in enumerate(order))
