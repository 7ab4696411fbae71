"""Schedulers driven with made-up results, and a director whose field changes while it runs."""

from collections import Counter
from contextlib import closing
from functools import partial
from itertools import combinations, islice
from logging import NullHandler
from types import SimpleNamespace

import pytest
from tables import HELLO, ONE_DEAL, TRIVIAL_BOT

from arena.entrants.sources import find_bot
from arena.entrants.workspace import Workspace
from arena.referee.limits import Limits
from arena.results import Results
from arena.store.records import BotRecord, Settings
from arena.store.writer import Entry, open_writer
from arena.tournament.director import Director
from arena.tournament.schedulers.scheduler import Scheduler
from arena.workers.batches import BatchPlayer
from arena.workers.local import LocalWorkers

# The last two are later versions of the first.
BOTS = [BotRecord(bot, name, str(bot), bot // 5, "", (), True, None) for bot, name in enumerate("abcdaa", 1)]


def scheduler(bots, **settings):
    seeding = tuple(bot.name for bot in bots)
    return Scheduler(Settings(name="", seed="1", protection="none", matches=4, seeding=seeding, **settings), bots)


def play(schedule, most=None):
    """The bot with the lower id always wins."""
    played = []
    for pairing in islice(iter(schedule.next_pairing, None), most):
        is_playable = schedule.is_playable(pairing.lineup)
        schedule.settle(pairing, (2 * (pairing.lineup[0] < pairing.lineup[1]), 0) if is_playable else None)
        played += [pairing] * is_playable
    return played


def meetings(pairings):
    return Counter(tuple(sorted(set(pairing.lineup))) for pairing in pairings)


@pytest.mark.parametrize("after", [0, 3, 12])
def test_a_round_robin_takes_in_new_bots_and_versions_and_plays_nothing_twice(after):
    schedule = scheduler(BOTS[:4])
    early = play(schedule, after)
    schedule.change_field(BOTS[:2] + BOTS[3:])
    late = play(schedule)
    assert not any(3 in pairing.lineup for pairing in late)
    kept = [pairing for pairing in early + late if 3 not in pairing.lineup]
    assert meetings(kept) == dict.fromkeys(combinations((1, 2, 4, 5, 6), 2), 2)
    assert len(set(kept)) == schedule.size()


def test_a_new_version_of_a_challenger_runs_the_gauntlet_too():
    schedule = scheduler(BOTS[:4], format="gauntlet", challengers=("a",))
    play(schedule)
    schedule.change_field(BOTS[:5])
    assert meetings(play(schedule)) == {(2, 5): 2, (3, 5): 2, (4, 5): 2}


def test_mixed_partners_wait_for_four_bots_and_seat_a_late_one():
    schedule = scheduler(BOTS[:3], partners="mixed")
    assert play(schedule) == []
    schedule.change_field(BOTS[:4])
    early = play(schedule, 3)
    schedule.change_field(BOTS[:5])
    played = early + play(schedule)
    assert (len(played), len(set(played)), set(meetings(played).values())) == (30, 30, {6})


def test_a_swiss_waits_for_a_rounds_results_and_takes_new_bots_in_at_the_next():
    schedule = scheduler(BOTS[:4], format="swiss", rounds=2)
    first = list(iter(schedule.next_pairing, None))
    assert [pairing.round for pairing in first] == [1] * 4
    schedule.change_field(BOTS)
    for pairing in first:
        schedule.settle(pairing, (2, 0))
    second = meetings(play(schedule))
    assert (sorted(bot for two in second for bot in two), (1, 2) in second) == ([1, 2, 3, 4, 5, 6], True)
    assert [meeting.winner for meeting in schedule.take_meetings() if meeting.round == 1] == [None, None, 1, 2]


def test_a_bot_that_leaves_a_knockout_gives_a_walkover():
    schedule = scheduler(BOTS[:4], format="knockout")
    play(schedule, 1)
    schedule.change_field(BOTS[1:])
    play(schedule)
    decided = [(meeting.winner, meeting.decided_by) for meeting in schedule.take_meetings() if meeting.decided_by]
    assert decided == [(4, "walkover"), (2, "wins"), (2, "wins")]


def test_a_bot_joins_a_run_whose_workers_have_started(tmp_path):
    settings = Settings(name="t", seed="1", protection="sandbox", matches=10, rules=ONE_DEAL.options)
    entries = [Entry(name, "v", name, ()) for name in "abc"]
    with Workspace(confined=True) as workspace, open_writer(tmp_path) as store:
        program = workspace.prepare(workspace.enter(find_bot(str(TRIVIAL_BOT))), Limits(), HELLO)
        programs = {1: program, 2: program}

        def played(_):
            if 3 not in programs:
                programs[3] = program
                director.change_field(store.begin(settings, entries, new_schedule=False))

        new_player = partial(BatchPlayer, ONE_DEAL, Limits(), {}, confined=True, sharing=1)
        with closing(LocalWorkers(new_player, programs, 1, NullHandler())) as engine:
            observer = SimpleNamespace(progress=lambda *_: None, played=played, settled=lambda _: None)
            director = Director(
                settings, store.begin(settings, entries[:2], new_schedule=True), store, engine, observer
            )
            director.run()
    with Results(tmp_path) as results:
        assert results.standings()[["matches", "faults"]].to_numpy().tolist() == [[20, 0]] * 3
