import random
from collections import Counter
from itertools import combinations, islice
from math import comb

import pytest
from msgspec.structs import replace
from tables import misbehaving, scopa

from arena.entrants.sources import find_bot
from arena.errors import InputError
from arena.store.reader import Database
from arena.store.records import BotRecord, History, Meeting, Settings
from arena.tournament.schedulers.scheduler import Scheduler
from arena.tournament.schedulers.swiss import default_rounds, draw_round
from tournaments import field, named, run


def schedule(partners, size, matches=2, earlier=()):
    bots = [BotRecord(bot, f"bot{bot:02}", "", 0, "", (), True, None) for bot in range(1, size + 1)]
    settings = Settings(name="", seed="7", protection="none", matches=matches, partners=partners)
    scheduler = Scheduler(settings, bots, History(earlier_lineups=earlier))
    pairings = list(iter(scheduler.next_pairing, None))
    assert len(pairings) == len(set(pairings)) == scheduler.size()
    return pairings


def stored_meetings(folder):
    with Database.open(folder) as database:
        names = {None: None} | {bot.id: bot.name for bot in database.bots.values()}
        return [
            (tie.round, names[tie.first], names[tie.second], names[tie.winner], tie.decided_by)
            for tie in database.meetings()
        ]


@pytest.mark.parametrize("size", [2, 3, 8, 13, 60])
def test_a_round_robin_goes_in_rounds_and_reaches_everyone_early(size):
    pairings = schedule("same", size, matches=6)
    everyone = sorted(combinations(range(1, size + 1), 2))
    for number in range(3):
        one_round = pairings[number * len(everyone) : (number + 1) * len(everyone)]
        assert sorted((*pairing.lineup[:2], pairing.number) for pairing in one_round) == [
            (*two, number) for two in everyone
        ]
    linked = {1}
    for _ in range(size):
        linked = linked.union(
            *(pairing.lineup for pairing in islice(pairings, 2 * size) if linked & set(pairing.lineup))
        )
    assert len(linked) == size


@pytest.mark.parametrize("size", [4, 5, 6, 7, 10, 15, 60])
def test_mixed_tables_are_balanced(size):
    tables = [pairing.lineup for pairing in schedule("mixed", size)]
    seatings = [pairing.lineup for pairing in schedule("mixed", size, matches=4)]
    follows = Counter((table[seat - 1], table[seat]) for table in seatings for seat in range(4))
    assert (seatings[::2], follows) == (tables, {(other, one): times for (one, other), times in follows.items()})
    assert all(len(set(table)) == 4 for table in tables)
    partnerships = Counter(frozenset(table[side::2]) for table in tables for side in (0, 1))
    assert len(partnerships) == comb(size, 2)
    assert max(partnerships.values()) - min(partnerships.values()) <= (size > 6) + (6 < size < 60)
    seats = Counter(bot for table in tables for bot in table)
    assert max(seats.values()) <= 1.1 * min(seats.values())
    assert min(seats.values()) >= min(30, 3 * comb(size - 1, 3))


def test_a_late_entry_keeps_the_mixed_tables_and_adds_its_own():
    before = [pairing.lineup for pairing in schedule("mixed", 40)]
    after = [pairing.lineup for pairing in schedule("mixed", 41, earlier=before)]
    assert after[: len(before)] == before
    assert all(41 in table for table in after[len(before) :])
    assert len(after) - len(before) == 40


def test_mixed_partners_play_and_grow(tmp_path):
    first = run(tmp_path, field(4), partners="mixed")
    assert [len(set(match["seats"])) for match in first] == [4] * 6
    more = run(tmp_path, field(5), partners="mixed", matches=4)
    assert (more[:6], len(more)) == (first, 15 * 4)


def test_a_gauntlet_sets_challengers_against_the_field_only(tmp_path):
    matches = run(tmp_path, field(5), format="gauntlet", challengers=("bot01", "bot04"))
    met = Counter(tuple(sorted({"bot01", "bot04"} & set(match["seats"]))) for match in matches)
    assert met == {("bot01",): 6, ("bot04",): 6}
    with pytest.raises(InputError, match="'bot1' is not among the bots; did you mean 'bot01'"):
        run(tmp_path, field(2), format="gauntlet", challengers=("bot1",))


@pytest.mark.parametrize("size", [4, 7, 9, 16, 33])
def test_a_swiss_has_no_rematch_and_no_second_bye(size):
    chance, played = random.Random(size), []
    for round_number in range(default_rounds(size)):
        meetings = draw_round(range(1, size + 1), played)
        assert sorted(bot for meeting in meetings for bot in meeting if bot) == list(range(1, size + 1))
        played += [
            Meeting(round_number, 0, one, other, winner=chance.choice([one, other, None]) if other else one)
            for one, other in meetings
        ]
    assert len({frozenset((tie.first, tie.second)) for tie in played}) == len(played)


def test_a_swiss_sets_top_half_against_bottom_then_like_scores_together():
    first = draw_round(range(1, 10), [])
    assert first == [(1, 5), (2, 6), (3, 7), (4, 8), (9, None)]
    second = draw_round(range(1, 9), [Meeting(1, 0, one, other, winner=one) for one, other in first[:4]])
    assert second == [(1, 3), (2, 4), (5, 7), (6, 8)]


@pytest.mark.slow
def test_a_swiss_is_reproducible_takes_more_rounds_and_deals_anew_for_a_rematch(tmp_path):
    bots = [find_bot("random"), find_bot("greedy"), named("first")]
    run(tmp_path / "grown", bots, format="swiss", rounds=2, jobs=1)
    grown = run(tmp_path / "grown", bots, format="swiss", rounds=5, jobs=1)
    assert grown == run(tmp_path / "straight", bots, format="swiss", rounds=5, jobs=3)
    assert stored_meetings(tmp_path / "grown") == stored_meetings(tmp_path / "straight")
    assert len({str(match["deals"][0]["hands"]) for match in grown}) == 5


def test_a_knockout_gives_byes_to_the_best_seeds_and_ends_between_identical_bots(tmp_path):
    assert len(run(tmp_path, field(5), format="knockout")) == 8
    assert stored_meetings(tmp_path) == [
        (1, "bot00", None, "bot00", "bye"),
        (1, "bot03", "bot04", "bot03", "seeding"),
        (1, "bot01", None, "bot01", "bye"),
        (1, "bot02", None, "bot02", "bye"),
        (2, "bot00", "bot03", "bot00", "seeding"),
        (2, "bot01", "bot02", "bot01", "seeding"),
        (3, "bot00", "bot01", "bot00", "seeding"),
    ]


def test_a_knockout_is_won_by_wins_or_walkover_and_resumes_unchanged(tmp_path):
    bots = [replace(misbehaving("fails_to_import"), name="broken"), named("weak"), find_bot("greedy"), named("a")]
    options = {"format": "knockout", "matches": 10, "game": scopa()}
    matches = run(tmp_path, bots, **options)
    expected = [
        (1, "broken", "a", "a", "walkover"),
        (1, "weak", "greedy", "greedy", "wins"),
        (2, "a", "greedy", "greedy", "wins"),
    ]
    assert stored_meetings(tmp_path) == expected
    assert (run(tmp_path, bots, **options), stored_meetings(tmp_path)) == (matches, expected)


@pytest.mark.parametrize("kind", ["swiss", "knockout"])
def test_a_format_that_follows_results_says_that_it_cannot_change(tmp_path, kind):
    run(tmp_path, field(2), format=kind)
    with pytest.raises(InputError, match=f"a {kind} tournament cannot change.*bot02 is new; matches was 2, not 4"):
        run(tmp_path, field(3), format=kind, matches=4)
