"""Real tournaments and duels of games that do not have two sides, or are ranked by score."""

import json
from collections import Counter
from itertools import combinations, pairwise
from statistics import fmean

import pytest
from commands import standings
from small_games import bot, race

from arena.game.finding import find_game
from arena.game.records import GameRecord
from arena.referee.faults import Fault
from arena.results import Results
from arena.store.records import BotRecord, Fixture, History, MatchRecord, Rotation, Settings
from arena.store.result_table import ResultTable
from arena.tournament.schedulers.scheduler import Scheduler
from tournaments import exported

CHOICES = {"fast": "legal[2]", "steady": "legal[1]", "slow": "legal[0]", "quitter": "legal[2 + view['steps']]"}
BY_SCORE = "\n    ranked_by = 'score'\n"


@pytest.fixture
def run(command, tmp_path):
    def play(*names, game=(), more="", flags=(), out="out", verb="run", status=0):
        files = [bot(tmp_path, name, CHOICES.get(name.rstrip("0123456789"), name)) for name in names]
        if "dead" in names:
            files[names.index("dead")].write_text("raise SystemExit(3)")
        file = race(tmp_path, *game, more=more)
        return command(verb, *files, "--game", file, "--out", out, "--seed", 1, "--jobs", 1, *flags, status=status)

    return play


def schedule(sides, bots, matches, earlier=(), **settings):
    game = GameRecord(name="g", version="1", sides=tuple(range(sides)))
    field = [BotRecord(number, f"bot{number:02}", "", 0, "", (), True, None) for number in range(bots)]
    scheduler = Scheduler(
        Settings(name="", seed="s", protection="none", game=game, matches=matches, **settings),
        field,
        History(earlier_lineups=earlier),
    )
    pairings = list(iter(scheduler.next_pairing, None))
    assert len(pairings) == scheduler.size() == len({pairing[:2] for pairing in pairings})
    return [pairing.lineup for pairing in pairings]


def test_a_small_field_plays_every_table_and_everyone_follows_everyone_equally():
    lineups = schedule(4, 6, 24)
    assert Counter(map(frozenset, lineups)) == dict.fromkeys(map(frozenset, combinations(range(6), 4)), 6)
    follows = Counter(two for lineup in lineups for two in pairwise((*lineup, lineup[0])))
    assert (len(follows), len(set(follows.values()))) == (30, 1)


@pytest.mark.parametrize(("sides", "bots"), [(3, 10), (3, 20), (4, 60), (8, 60), (16, 19)])
def test_a_large_field_plays_a_balanced_sample(sides, bots):
    lineups = schedule(sides, bots, sides)
    sittings = Counter(bot for lineup in lineups for bot in lineup)
    met = Counter(two for lineup in lineups for two in combinations(sorted(lineup), 2))
    assert all(len(set(lineup)) == sides for lineup in lineups)
    assert (len(sittings), min(sittings.values())) == (bots, 30) and max(sittings.values()) <= 31
    assert max(met.values()) <= fmean(met.values()) + 3


def test_a_late_entry_to_a_sample_plays_its_own_tables_and_no_others():
    before = schedule(4, 30, 8)
    new = set(schedule(4, 31, 8, before)) - set(before)
    assert len(new) == 60 and all(30 in lineup for lineup in new)


def test_copies_fill_a_table_evenly():
    assert Counter(bot for lineup in schedule(4, 3, 4) for bot in lineup) == dict.fromkeys(range(3), 4)
    assert schedule(1, 2, 2) == [(0,), (1,), (0,), (1,)]
    tables = schedule(3, 3, 3, format="gauntlet", challengers=("bot00",))
    assert sorted(map(sorted, tables)) == [[0, 1, 1], [0, 2, 2]]


def test_four_sides_from_the_first_match_to_the_standings(run, command, tmp_path):
    run("fast", "steady", "slow", "quitter", flags=["--matches", 7, "--option", "dice=1"])
    matches, table = exported(tmp_path / "out"), standings(tmp_path / "out")
    assert [match["match"] for match in matches] == [f"{number}{leg}" for number in (1, 2) for leg in "abcd"]
    assert {match["seats"].index("fast") for match in matches[:4]} == {0, 1, 2, 3}
    for match in matches:
        assert dict(zip(match["seats"], match["places"], strict=True)) == {
            "fast": 1,
            "steady": 2,
            "slow": 3,
            "quitter": 4,
        }
        assert (match["winner"], match["sides"]) == (match["seats"].index("fast"), [0, 1, 2, 3])
        assert match["faults"] == [match["fault"]] and match["score"][match["fault"]["seat"]] == 0
    assert [(name, row["rank"], row["mean_place"], row["wins"], row["faults"]) for name, row in table.items()] == [
        ("fast", 1, 1, 8, 0),
        ("steady", 2, 2, 0, 0),
        ("slow", 3, 3, 0, 0),
        ("quitter", 4, 4, 0, 8),
    ]
    own = [match["score"][match["seats"].index("fast")] for match in matches]
    assert table["fast"]["mean_score"] == pytest.approx(fmean(own))
    command("verify", "out", "--game", "race.py")
    with Results("out", anonymous=True) as results:
        assert len(results.matches()) == results.completion.planned == 8
        assert all(results.database.match(each).id == each for each in results.matches().match)
        assert set(results.head_to_head().win_rate) == {0, 1}


def test_a_benched_bots_tables_still_count_for_the_others_whatever_the_jobs(run, tmp_path):
    for jobs in (1, 2):
        run("fast", "slow", "dead", flags=["--matches", 12, "--option", "players=3", "--jobs", jobs], out=f"by{jobs}")
    table = standings(tmp_path / "by1")
    assert [(row["status"], row["matches"]) for row in table.values()] == [("rated", 12)] * 2 + [("benched", 12)]
    assert exported(tmp_path / "by1") == exported(tmp_path / "by2")


def test_identical_bots_are_not_ranked_apart_by_a_seat_or_by_whom_they_follow(run, tmp_path):
    after_the_slow = 'self.totals[seat] += 4 * (plays[(seat - 1) % 3]["run"] == 0) + play'
    flags = ["--matches", 18, "--option", "players=3", "--option", "first_seat=4"]
    run("fast1", "fast2", "fast3", "slow", game=("self.totals[seat] += play", after_the_slow), flags=flags)
    assert [(row["rank_low"], row["rank_high"]) for row in standings(tmp_path / "out").values()][:3] == [(1, 3)] * 3


def test_a_solo_task_is_ranked_by_score_and_a_forfeit_gets_the_worst(run, tmp_path):
    run("fast", "slow", "quitter", game=("+= play", "+= -20 + play"), flags=["--matches", 6, "--option", "players=1"])
    table, matches = standings(tmp_path / "out"), exported(tmp_path / "out")
    assert list(table) == ["fast", "slow", "quitter"] and {row["elo"] for row in table.values()} == {None}
    scores = [match["score"][0] for match in matches if match["seats"] == ["fast"]]
    assert table["fast"]["score_low"] < table["fast"]["score"] == pytest.approx(fmean(scores))
    assert table["quitter"]["score"] == min(match["score"][0] for match in matches if match["score"])
    assert table["quitter"]["wins"] == 0


def test_one_bots_forfeits_widen_no_other_bots_interval(run, tmp_path):
    flags, more = ["--matches", 6, "--option", "players=1"], "\n    min_score = -10_000\n"
    run("fast", "slow", "quitter", more=more, flags=flags)
    assert [(row["rank_low"], row["rank_high"]) for row in standings(tmp_path / "out").values()][-1] == (3, 3)
    assert standings(tmp_path / "out")["fast"]["score_low"] > 0


def test_the_score_ranks_and_decides_a_duel_though_the_other_bot_wins_more_often(run, tmp_path):
    gamble = 'self.totals[seat] += 30 * (self.random.random() < 0.1) if play["run"] else 1  #'
    game, flags = ("self.totals[seat] += ", gamble), ["--option", "players=2"]
    verdict = json.loads(
        run("fast", "slow", game=game, more=BY_SCORE, flags=[*flags, "--format", "json"], verb="duel").stdout
    )
    assert (verdict["verdict"], verdict["ranked_by"]) == ("stronger", "score")
    assert verdict["elo"] < 0 < verdict["lead_low"] < 6 < verdict["lead_high"]
    table = standings(tmp_path / "out")
    assert (table["fast"]["rank"], table["fast"]["matches"]) == (1, verdict["matches"])


@pytest.mark.parametrize("players", [1, 3])
def test_a_duel_needs_no_two_sides(run, players):
    flags = ["--option", f"players={players}", "--format", "json"]
    assert json.loads(run("slow", "fast", flags=flags, verb="duel").stdout)["verdict"] == "weaker"


def test_a_swiss_says_that_it_needs_two_sides(command, tmp_path):
    (tmp_path / "cup.yaml").write_text(f"game: {race(tmp_path)}\nformat: swiss\nbots: [random, {bot(tmp_path, 'a')}]")
    assert "two sides" in command("run", "cup.yaml", status=2).stderr


def test_an_entrant_that_breaks_check_play_stops_nothing(run, tmp_path):
    more = '\n    def check_play(self, seat, reply):\n        return {"run": reply["run"] % 3}\n'
    done = run("fast", "{'run':None}", more=more, flags=["--matches", 3, "--option", "players=3"])
    assert done.stderr.count("TypeError") == 1
    assert [match["faults"] for match in exported(tmp_path / "out")] == [[]] * 6


def test_a_game_that_does_not_repeat_is_replayed_from_its_stored_pictures(run, command, tmp_path):
    game = 'self.random.randrange(self.options["dice"])', "__import__('random').randrange(10**6)"
    run("fast", "slow", game=game, flags=["--matches", 3, "--option", "players=3"])
    first = exported(tmp_path / "out")[0]
    assert str(first["score"]) in command("replay", "out", "1a", "--game", "race.py").stdout
    assert "Verified 0 matches" in command("verify", "out", "--game", "race.py").stdout
    assert "stored_frames" not in first


def test_a_match_without_a_score_neither_helps_nor_hurts_the_rival(tmp_path):
    """Release 1.1 ended a match at a forfeit, whatever its stakes."""
    file = race(tmp_path, more="\n    stakes_vary = True\n    max_lead = 30\n")
    game = find_game(str(file)).configured(None, {"players": "2"})
    played, cut_short = (
        MatchRecord((1, 2), (110, 90), "", b"", ()),
        MatchRecord((2, 1), None, "forfeit", b"", (Fault(0, "crash", "", "", "{}"),)),
    )
    table = ResultTable.of([Rotation(Fixture(1, (1, 2), 0, 1), (played, cut_short), 1)], game)
    assert table.scores[0, 0] == 220 and table.scores[0, 1] <= 180


def test_where_stakes_vary_a_game_may_name_only_the_winner(run, command, tmp_path):
    game = "Outcome.by_score(*self.totals)", "Outcome(winner=int(self.totals[1] > self.totals[0]))"
    flags = ["--matches", 4, "--option", "players=2", "--option", "dice=1"]
    run("fast", "slow", game=game, more="\n    stakes_vary = True\n", flags=flags)
    assert [(name, row["score"]) for name, row in standings(tmp_path / "out").items()] == [("fast", 1), ("slow", -1)]
    command("verify", "out", "--game", "race.py")
