from itertools import permutations

import pandas as pd
import pytest
from msgspec.structs import replace
from stored import store

from arena.errors import InputError
from arena.results import Results
from arena.store.records import Fixture
from arena.store.writer import open_writer

TABLES = ["standings", "history", "head_to_head", "points", "think_times", "faults", "fault_counts"]
TABLES += ["matches", "deals", "plays"]
ITEMS = ["scope", "cards", "coins", "settebello", "primiera", "napula", "total"]


@pytest.fixture(scope="module")
def results(league):
    with Results(league) as results:
        yield results


def standings(folder):
    with Results(folder) as results:
        return results.standings().set_index("bot")


def test_the_standings_count_the_rated_matches(results):
    table, matches = results.standings().set_index("bot"), results.matches().query("rated")
    assert list(table.index) == ["strong", "fair", "weak", "broken"]
    assert table.elo.mean() == pytest.approx(1500)
    assert list(table.matches[:3]) == [32] * 3
    winners = matches.seat0.where(matches.winner == 0, matches.seat1)
    assert table.wins[:3].to_dict() == winners.value_counts().to_dict()
    assert table.faults["weak"] == matches.fault_kind.count() > 0


def test_a_benched_bot_has_its_reason_and_faults_but_no_rating(results):
    row = results.standings().iloc[-1]
    assert (row.status, row.reason, row.matches) == ("benched", "forfeited every match", 48)
    assert row[["elo", "low", "high", "rank", "group", "margin"]].isna().all()
    assert "broken" not in {*results.points().bot, *results.head_to_head().opponent, *results.history().bot}
    faults = results.standings().query("faults > 0").set_index("bot").faults.to_dict()
    assert results.faults().bot.value_counts().to_dict() == faults
    assert results.fault_counts().groupby("bot").faults.sum().to_dict() == faults


def test_points_and_margins_agree_with_the_deals(results):
    deals = results.deals().query("rated").merge(results.matches()[["match", "winner", "score0", "score1"]])
    deals["lead"] = (2 * deals.total - deals.groupby(["match", "deal"]).total.transform("sum")).astype(float)
    cut_short, won = deals.total.isna(), deals.team == deals.winner
    assert cut_short.any()
    to_30 = 30 - deals.score0.where(deals.winner == 0, deals.score1)
    deals.loc[cut_short, "lead"] = (to_30 + 4 + 19 + 10).where(won, -to_30 - 33)
    deals.loc[cut_short, ITEMS], every_play = 0, results.plays()
    for row in deals[cut_short & won].itertuples():
        plays = every_play.query(f"match == '{row.match}' and deal == {row.deal} and bot == '{row.bot}'")
        pile = {card for play in plays.itertuples() if play.take for card in (play.card, *play.take.split())}
        run = next(rank for rank in range(11) if f"{rank + 1}d" not in pile)
        items = [plays.scopa.sum(), 1, 1, 1, 1, run * (run >= 3)]
        deals.loc[row.Index, ITEMS] = [*items, sum(items)]
    points, margins = results.points().set_index("bot"), results.standings().set_index("bot").margin
    assert len(points) == 3
    for bot, own in deals.groupby("bot"):
        dealing, leading = own.lead[own.dealer % 2 == own.team], own.lead[own.dealer % 2 != own.team]
        expected = [len(own), *own[ITEMS].mean(), (own.napula == 10).sum()]
        expected += [dealing.mean(), leading.mean(), (dealing > 0).mean(), (leading > 0).mean()]
        assert list(points.loc[bot]) == pytest.approx(expected)
        assert margins[bot] == pytest.approx(own.lead[~(cut_short & won)].mean())  # a rival's forfeit adds nothing


def test_the_plays_hold_the_scope_that_were_scored(results):
    plays = results.plays()
    swept = plays.groupby(["match", "deal", "bot"]).scopa.sum()
    scored = results.deals().dropna(subset="scope").set_index(["match", "deal", "bot"]).scope
    assert scored.sum() > 0
    assert list(swept[scored.index]) == list(scored)


def test_head_to_head_runs_both_ways_and_adds_up_to_the_standings(results):
    table = results.head_to_head().set_index(["bot", "opponent"])
    assert set(table.index) == set(permutations(["strong", "fair", "weak"], 2))
    for (bot, opponent), row in table.iterrows():
        other = table.loc[opponent, bot]
        assert (row.wins + other.wins, row.margin + other.margin, row.win_rate) == (16, 0, row.wins / 16)
    assert table.groupby("bot").wins.sum().to_dict() == results.standings().set_index("bot").wins[:3].to_dict()


def test_the_history_follows_the_schedule_and_ends_at_the_standings(tmp_path):
    skills, columns = {"a": 1.0, "b": 0.9, "c": 0.8}, ["elo", "low", "high"]
    store(tmp_path, skills, pairs=2)
    early = standings(tmp_path)
    store(tmp_path, skills, pairs=30)
    with Results(tmp_path) as results:
        history = results.history().set_index(["matches", "bot"])
    assert len(history.index.unique("matches")) == 60
    assert history.loc[180, columns].equals(standings(tmp_path)[columns])
    assert history.loc[12, columns].sort_index().equals(early[columns].sort_index())


@pytest.mark.parametrize("name", ["history", "head_to_head"])
def test_a_game_that_is_ranked_by_elo_has_no_empty_column_of_scores(results, arena, league, name):
    table = getattr(results, name)()
    assert len(table.dropna()) > len(table) / 2
    printed = arena("stats", league, "--table", name.replace("_", "-"), "--format", "csv")
    assert printed.splitlines()[0].split(",") == list(table.columns)


def test_think_time_percentiles(tmp_path):
    bots = store(tmp_path, {"a": 0, "b": 0}, pairs=0)
    with open_writer(tmp_path) as writer:
        writer.add(
            [], {bots["a"].id: {10**6: 50, 2 * 10**6: 40, 5 * 10**6: 9, 10**9: 1}}, {bots["a"].id: {7 * 10**6: 20}}
        )
    with Results(tmp_path) as results:
        assert results.think_times().to_numpy().tolist() == [["a", 100, 1, 2, 5, 1000, 0, 7, 7, 7]]


@pytest.mark.parametrize("name", TABLES)
def test_an_empty_tournament_has_the_same_columns(name, results, tmp_path):
    store(tmp_path, {"a": 0, "b": 0}, pairs=0)
    with Results(tmp_path) as empty:
        table, full = getattr(empty, name)(), getattr(results, name)()
    assert len(table) == (2 if name == "standings" else 0) < len(full)
    assert list(table.columns) == list(full.columns)
    assert table.select_dtypes("number").dtypes.equals(full.select_dtypes("number").dtypes)


def test_replaced_and_removed_bots_are_stored_but_never_counted(tmp_path):
    store(tmp_path, {"a": 0, "b": 1, "c": 1, "gone": 1}, pairs=2, faults={"a": 1})
    store(tmp_path, {"a": 1, "b": 1, "c": 1}, pairs=2, versions={"a": "new"}, lineups=[("b", "c")])
    table = standings(tmp_path)
    assert table.matches.to_dict() == {"b": 4, "c": 4, "a": 0}
    assert list(table.loc["a", ["version", "status", "faults"]]) == ["new", "unplayed", 0]
    with Results(tmp_path) as results:
        assert results.matches().rated.value_counts().to_dict() == {False: 20, True: 4}
        assert results.faults().empty
        assert set(results.points().bot) == {"b", "c"}


def test_a_partner_who_forfeits_is_the_worst_partner_and_is_ranked_last(tmp_path):
    tables = [lineup for lineup in permutations("abcd") if lineup[0] == "a" and lineup[1] < lineup[3]]
    store(tmp_path, dict.fromkeys("abcd", 0), pairs=3, lineups=tables, partners="mixed", faults={"a": 1})
    table = standings(tmp_path)
    assert list(table.loc["a", ["matches", "wins", "faults", "rank"]]) == [18, 0, 18, 4]
    assert table.loc[list("bcd"), ["matches", "wins", "faults", "rank"]].to_numpy().tolist() == [[18, 12, 0, 1]] * 3
    with Results(tmp_path) as results:
        assert results.partners().query("bot == 'b'").set_index("partner").win_rate.to_dict() == {
            "a": 0,
            "c": 1,
            "d": 1,
        }
        assert results.points().deals.nunique() == 1


def test_a_running_tournament_is_read_as_one_snapshot(tmp_path):
    store(tmp_path, {"a": 1, "b": 0}, pairs=1)
    with Results(tmp_path) as results:
        store(tmp_path, {"a": 1, "b": 0, "c": 0}, pairs=2)
        assert (list(results.standings().matches), len(results.matches())) == ([2, 2], 2)
    assert list(standings(tmp_path).matches) == [8] * 3


def test_an_anchor_pins_the_standings_and_the_history(league, results):
    with Results(league, anchor=("weak", 1000)) as pinned:
        shift = pinned.standings().elo - results.standings().elo
        assert set(pinned.history().query("bot == 'weak'").elo) == {1000}
    assert list(shift[:3]) == pytest.approx([1000 - results.standings().elo[2]] * 3, abs=0.001)
    assert pd.isna(shift[3])


@pytest.mark.parametrize(("bot", "message"), [("storng", "did you mean 'strong'"), ("broken", "it was benched")])
def test_an_anchor_needs_a_rating(league, bot, message):
    with pytest.raises(InputError, match=message):
        Results(league, anchor=(bot, 1500))


def test_scores_are_read_back_to_their_last_digit(tmp_path):
    store(tmp_path, {"a": 0, "b": 1}, pairs=1)
    with open_writer(tmp_path) as writer:
        rotation = writer.find((1, 2), 0)
        scores = (1 / 3, -1e300), (12.0, 2**62 + 1)
        matches = tuple(replace(match, score=score) for match, score in zip(rotation.matches, scores, strict=True))
        writer.add([replace(rotation, fixture=Fixture(2, (1, 2), 1, 2), matches=matches)], {})
    with Results(tmp_path) as results:
        assert repr([match.score for match in results.database.matches_of(2)]) == repr([scores[0], (12, 2**62 + 1)])
        assert results.database.result_table().scores[1].tolist() == [1 / 3 + (2**62 + 1), -1e300]
